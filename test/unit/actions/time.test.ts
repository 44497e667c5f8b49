import fc from 'fast-check';
import { DateTime } from 'luxon';
import type { Tense } from '../../../actions/time/days.ts';
import { readTime } from '../../../actions/time/pieces.ts';
import { resolveTime, type SaidTime } from '../../../actions/time/resolve.ts';
import { isUnclear, nowOf, type Span, spanLabel } from '../../../actions/time/span.ts';

// Wednesday 24 March 2027, 10:00. Berlin's clocks go forward on Sunday the 28th, and back on 31 October.
const BERLIN = { sentAt: Date.parse('2027-03-24T10:00+01:00'), timezone: 'Europe/Berlin' };

function read(said: string | SaidTime, tense: Tense, moment = BERLIN) {
  const found = resolveTime(typeof said === 'string' ? { text: said } : said, moment, tense);
  if (isUnclear(found)) return [found.question, ...found.options.map(({ label }) => label)].join(' | ');
  return [found.start, found.end].map((time) => time.toISO()?.replace(/^2027-|:00\.000|:00$/g, '')).join(' ');
}

test.each([
  ['today', '03-24T00:00+01 03-25T00:00+01'],
  ["Tomorrow's", '03-25T00:00+01 03-26T00:00+01'],
  ['tomorow', '03-25T00:00+01 03-26T00:00+01'],
  ['yesterday', '03-23T00:00+01 03-24T00:00+01'],
  ['the day after tomorrow', '03-26T00:00+01 03-27T00:00+01'],
  ['on Sunday', '03-28T00:00+01 03-29T00:00+02'],
  ['monday', '03-29T00:00+02 03-30T00:00+02'],
  ['wednesday', '03-24T00:00+01 03-25T00:00+01'],
  ['next friday', '04-02T00:00+02 04-03T00:00+02'],
  ['thursday next week', '04-01T00:00+02 04-02T00:00+02'],
  ['two weeks from friday', '04-09T00:00+02 04-10T00:00+02'],
  ['monday morning', '03-29T00:00+02 03-29T12:00+02'],
  ['last friday', '03-19T00:00+01 03-20T00:00+01'],
  ['this week', '03-22T00:00+01 03-29T00:00+02'],
  ['wednesday at 6am', '03-31T06:00+02 03-31T07:00+02'],
  ['the rest of the week', '03-24T10:00+01 03-29T00:00+02'],
  ['for next week', '03-29T00:00+02 04-05T00:00+02'],
  ['the weekend', '03-27T00:00+01 03-29T00:00+02'],
  ['the next 3 days', '03-24T00:00+01 03-27T00:00+01'],
  ['last month', '02-01T00:00+01 03-01T00:00+01'],
  ['in April', '04-01T00:00+02 05-01T00:00+02'],
  ['3 March', '03-03T00:00+01 03-04T00:00+01'],
  ['april the twenty-second', '04-22T00:00+02 04-23T00:00+02'],
  ['on the 2nd', '04-02T00:00+02 04-03T00:00+02'],
  ['13/4', '04-13T00:00+02 04-14T00:00+02'],
  ['2027-07-01', '07-01T00:00+02 07-02T00:00+02'],
  ['in 5 days', '03-29T00:00+02 03-30T00:00+02'],
  ['from friday to tuesday', '03-26T00:00+01 03-31T00:00+02'],
  ['tomorrow afternoon', '03-25T12:00+01 03-25T18:00+01'],
  ['tonight', '03-24T17:00+01 03-25T00:00+01'],
  ['tomorrow after 4', '03-25T16:00+01 03-26T00:00+01'],
  ['before 10:30 on friday', '03-26T00:00+01 03-26T10:30+01'],
  ['until 2', '03-24T10:00+01 03-24T14:00+01'],
  ['between 1 and 3', '03-24T13:00+01 03-24T15:00+01'],
  ['after 2 before 5 tomorrow', '03-25T14:00+01 03-25T17:00+01'],
  ['before saturday', '03-24T00:00+01 03-27T00:00+01'],
  ['until saturday', '03-24T00:00+01 03-28T00:00+01'],
  ['in the next 2 hours', '03-24T10:00+01 03-24T12:00+01'],
  ['monday and friday', 'I take one stretch of days at a time. Which first? | Mon 29 Mar | Fri 2 Apr'],
  ['next week at 3pm', 'On which one day?'],
  ['Monday 6 April', 'That date is Tue 6 Apr. Which day do you mean?'],
])('looking at %j', (text, expected) => expect(read(text, 'coming')).toBe(expected));

test.each([
  ['from monday', '03-22T00:00+01 03-23T00:00+01'],
  ['friday', '03-19T00:00+01 03-20T00:00+01'],
  ['December 5', '2026-12-05T00:00+01 2026-12-06T00:00+01'],
  ['since monday', '03-22T00:00+01 03-25T00:00+01'],
  ['since 6pm', '03-23T18:00+01 03-24T10:01+01'],
  ['the past week', '03-18T00:00+01 03-25T00:00+01'],
  ['in the last hour', '03-24T09:00+01 03-24T10:01+01'],
])('looking back at %j', (text, expected) => expect(read(text, 'past')).toBe(expected));

test.each([
  ['tomorrow at 3', '03-25T15:00+01 03-25T16:00+01'],
  ['at 3', '03-24T15:00+01 03-24T16:00+01'],
  ['tomorrow at 05:30', '03-25T05:30+01 03-25T06:30+01'],
  ['tomorrow at 6 a.m.', '03-25T06:00+01 03-25T07:00+01'],
  ['at 9am', '03-25T09:00+01 03-25T10:00+01'],
  ['wednesday at 9am', '03-31T09:00+02 03-31T10:00+02'],
  ['tomorrow at noon', '03-25T12:00+01 03-25T13:00+01'],
  ['friday at a quarter to four', '03-26T15:45+01 03-26T16:45+01'],
  ['friday at half past ten', '03-26T10:30+01 03-26T11:30+01'],
  ['on Monday at 9 for an hour and a half', '03-29T09:00+02 03-29T10:30+02'],
  ['friday 2-4:30pm', '03-26T14:00+01 03-26T16:30+01'],
  ['friday from 10 to 6', '03-26T10:00+01 03-26T18:00+01'],
  ['friday from 8 to 4', '03-26T08:00+01 03-26T16:00+01'],
  ['saturday from 10pm to 4am', '03-27T22:00+01 03-28T04:00+02'],
  ['tonight at 7', '03-24T19:00+01 03-24T20:00+01'],
  ['tonight at midnight', '03-25T00:00+01 03-25T01:00+01'],
  ['in 2 hours', '03-24T12:00+01 03-24T13:00+01'],
  // New York has changed its clocks by then, and Berlin has not.
  ['tomorrow at 9am EST', '03-25T14:00+01 03-25T15:00+01'],
  ['August 2 at 1pm PST', '08-02T22:00+02 08-02T23:00+02'],
  ['friday at 5pm Tokyo time', '03-26T09:00+01 03-26T10:00+01'],
  ['friday', '03-26T00:00+01 03-27T00:00+01'],
  ['3 March', '2028-03-03T00:00+01 2028-03-04T00:00+01'],
  ['5 to 9 April', '04-05T00:00+02 04-10T00:00+02'],
  ['friday at 7:30', 'Which do you mean? | Fri 26 Mar, 07:30 | Fri 26 Mar, 19:30'],
  ['at 9', 'Which do you mean? | Wed 24 Mar, 21:00 | Thu 25 Mar, 09:00'],
  ['friday at midnight', 'Which do you mean? | Fri 26 Mar, 00:00 | Sat 27 Mar, 00:00'],
  ['on 5/6', 'Which date do you mean? | Sat 5 Jun | Thu 6 May'],
  ['sunday at 2:30am', 'The clocks skip that time on Sun 28 Mar. When shall it be?'],
  ['31 October at 2:30am', 'Which do you mean? | Sun 31 Oct, 02:30 UTC+2 | Sun 31 Oct, 02:30 UTC+1'],
  ['today at 9am', 'Wed 24 Mar, 09:00–10:00 has passed. When shall it be?'],
  ['tomorrow after 3', 'At what time exactly?'],
  ['tomorrow morning', 'At what time?'],
  ['next week', 'On which day?'],
])('planning %j', (text, expected) => expect(read(text, 'planned')).toBe(expected));

test.each(['30 February', 'tomorrow with Bob', 'not tomorrow', 'tomorrow friday', 'at 25', 'Frida', '3'])(
  '%j is no time',
  (text) => expect(readTime(text)).toBeUndefined(),
);

test.each([
  ['friday from 2 to 4', 'saturday', '03-27T14:00+01 03-27T16:00+01'],
  ['friday from 2 to 4', 'at 5pm', '03-26T17:00+01 03-26T19:00+01'],
  ['friday from 2 to 4', 'for 20 minutes', '03-26T14:00+01 03-26T14:20+01'],
  ['friday at 2', 'all day', '03-26T00:00+01 03-27T00:00+01'],
  ['tonight at 8', 'at 9', '03-24T21:00+01 03-24T22:00+01'],
  ['friday at 9am London time', 'at 10am', '03-26T11:00+01 03-26T12:00+01'],
  ['friday at 6am', 'at 7', '03-26T07:00+01 03-26T08:00+01'],
  ['in 2 hours', 'friday at 1', '03-26T13:00+01 03-26T14:00+01'],
])('%j, corrected by %j', (earlier, text, expected) =>
  expect(read({ text, earlier: { text: earlier } }, 'planned')).toBe(expected),
);

test.each([
  ['planned', ['friday at 3', 'an hour later'], '03-26T16:00+01 03-26T17:00+01'],
  ['planned', ['friday 2-4pm', 'half an hour earlier'], '03-26T13:30+01 03-26T15:30+01'],
  ['planned', ['friday at 11pm for 30 minutes', '45 minutes later'], '03-26T23:45+01 03-27T00:15+01'],
  ['planned', ['friday at 3', 'a week later'], '04-02T15:00+02 04-02T16:00+02'],
  // 9am has passed, so it was tomorrow's.
  ['planned', ['at 9am', 'a day later'], '03-26T09:00+01 03-26T10:00+01'],
  ['planned', ['friday at 3', 'an hour later', 'thursday', 'an hour later'], '03-25T17:00+01 03-25T18:00+01'],
  ['planned', ['friday at 3', 'the day before', 'at 5'], '03-25T17:00+01 03-25T18:00+01'],
  ['planned', ['today at 11', '2 hours earlier'], 'Wed 24 Mar, 09:00–10:00 has passed. When shall it be?'],
  ['planned', ['friday', 'an hour later'], 'I can’t read “an hour later” as one time. When do you mean?'],
  ['coming', ['tomorrow', 'the day after', 'the next day'], '03-27T00:00+01 03-28T00:00+01'],
  ['coming', ['tomorrow afternoon', 'the day after that'], '03-26T12:00+01 03-26T18:00+01'],
  ['coming', ['tomorrow after 3', 'the day after'], '03-26T15:00+01 03-27T00:00+01'],
  ['coming', ['next week', 'the week after'], '04-05T00:00+02 04-12T00:00+02'],
  ['coming', ['next week', 'the day after'], 'I can’t read “the day after” as one time. When do you mean?'],
  ['coming', ['monday or tuesday'], '03-29T00:00+02 03-31T00:00+02'],
  ['planned', ['monday or tuesday'], 'On which day? | Mon 29 Mar | Tue 30 Mar'],
  ['planned', ['monday or tuesday at 3', 'on 2027-03-30'], '03-30T15:00+02 03-30T16:00+02'],
  ['past', ['yesterday', 'the day before'], '03-22T00:00+01 03-23T00:00+01'],
] as [Tense, string[], string][])('%s: %j', (tense, texts, expected) => {
  const said = texts.reduce<SaidTime | undefined>((earlier, text) => ({ text, earlier }), undefined) as SaidTime;
  expect(read(said, tense)).toBe(expected);
});

test('a label shows an end on another day', () => {
  const span = resolveTime({ text: 'friday from 10pm to 2am' }, BERLIN, 'planned') as Span;
  expect(spanLabel(span, nowOf(BERLIN))).toBe('Fri 26 Mar, 22:00 to Sat 27 Mar, 02:00');
});

describe('at any hour, in any zone', () => {
  const ZONES = [
    'Europe/Berlin',
    'America/Los_Angeles',
    'Asia/Kolkata',
    'Pacific/Kiritimati',
    'Australia/Lord_Howe',
    'America/Santiago',
    'UTC',
  ];
  const CHANGES = [
    '2027-03-14',
    '2027-03-28',
    '2027-04-04',
    '2027-09-05',
    '2027-10-03',
    '2027-10-31',
    '2027-11-07',
    '2027-12-31',
  ];
  const moments = fc.record({
    timezone: fc.constantFrom(...ZONES),
    sentAt: fc
      .tuple(fc.constantFrom(...CHANGES), fc.integer({ min: -72 * 60, max: 48 * 60 }))
      .map(([day, minutes]) => Date.parse(day) + minutes * 60_000),
  });
  const holds = (property) => fc.assert(property, { seed: 14, numRuns: 300 });
  const span = (text, moment, tense: Tense = 'coming') => resolveTime({ text }, moment, tense) as Span;
  /** Counted without luxon's zones. */
  const dateIn = ({ sentAt, timezone }, days: number) =>
    new Date(Date.parse(new Date(sentAt).toLocaleDateString('en-CA', { timeZone: timezone })) + days * 86_400_000)
      .toISOString()
      .slice(0, 10);

  test('a day that is counted from today is that whole day', () => {
    const days = fc.constantFrom(['today', 0], ['the day after tomorrow', 2], ['the day before yesterday', -2], ['in 9 days', 9]);
    holds(
      fc.property(moments, days, (moment, [text, offset]) => {
        const { start, end } = span(text, moment);
        expect(start.toISODate()).toBe(dateIn(moment, offset));
        expect(start.minus(1).toISODate()).toBe(dateIn(moment, offset - 1));
        expect(end.minus(1).toISODate()).toBe(dateIn(moment, offset));
        expect(end.toISODate()).toBe(dateIn(moment, offset + 1));
      }),
    );
  });

  test('before and after an hour make up its day', () => {
    holds(
      fc.property(moments, fc.integer({ min: 1, max: 11 }), (moment, hour) => {
        const [day, before, after] = ['', `before ${hour}pm`, `after ${hour}pm`].map((text) => span(`tomorrow ${text}`, moment));
        expect([+before.start, +before.end, +after.end]).toEqual([+day.start, +after.start, +day.end]);
        expect(after.start.hour).toBe(hour + 12);
      }),
    );
  });

  test('a plan is never in the past or longer than a day, and each option of a question settles it', () => {
    const hour = fc.integer({ min: 1, max: 12 });
    const clocks = fc.oneof(
      fc.tuple(hour, fc.constantFrom('', ':30', 'am', ':15pm')).map(([at, rest]) => `at ${at}${rest}`),
      fc.tuple(hour, hour).map(([from, to]) => `from ${from} to ${to}`),
      fc.constant('at midnight'),
    );
    holds(
      fc.property(moments, fc.constantFrom('', 'today', 'tomorrow', 'sunday'), clocks, (moment, day, clock) => {
        const said = { text: `${day} ${clock}` };
        const found = resolveTime(said, moment, 'planned');
        if (isUnclear(found) && found.options.length === 0) return void expect(found.question).toMatch(/has passed|clocks skip/);
        const spans = isUnclear(found)
          ? found.options.map(({ text }) => resolveTime({ text, earlier: said }, moment, 'planned'))
          : [found];
        for (const each of spans.filter((one) => !isUnclear(one) || !one.question.includes('has passed'))) {
          expect(each).not.toHaveProperty('question');
          expect(+(each as Span).start).toBeGreaterThanOrEqual(moment.sentAt);
          expect((each as Span).end.diff((each as Span).start).as('hours')).toBeLessThan(24);
        }
      }),
    );
  });

  test('another city’s hour is that hour there', () => {
    holds(
      fc.property(
        moments,
        fc.constantFrom(['PST', 'America/Los_Angeles'], ['London time', 'Europe/London']),
        (moment, [name, zone]) => {
          expect(span(`in 3 days at 4:30pm ${name}`, moment, 'planned').start.setZone(zone).toFormat('yyyy-MM-dd HH:mm')).toBe(
            `${dateIn(moment, 3)} 16:30`,
          );
        },
      ),
    );
  });

  test('a weekday looks back for what has happened, and ahead for what has not', () => {
    holds(
      fc.property(moments, (moment) => {
        const [past, coming] = [span('tuesday', moment, 'past'), span('tuesday', moment)];
        expect([past.start.weekday, coming.start.weekday]).toEqual([2, 2]);
        expect(+past.start).toBeLessThanOrEqual(moment.sentAt);
        expect(+coming.end).toBeGreaterThan(moment.sentAt);
        expect(
          DateTime.fromISO(coming.start.toISODate()!).diff(DateTime.fromISO(past.start.toISODate()!), 'days').days,
        ).toBeLessThanOrEqual(7);
      }),
    );
  });
});
