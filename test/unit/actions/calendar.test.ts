import ICAL from 'ical.js';
import { DateTime } from 'luxon';
import { Entry } from '../../../actions/calendar/caldav/occurrences.ts';
import { Unreadable, zoneComponent } from '../../../actions/calendar/caldav/times.ts';
import { ruleOf } from '../../../actions/calendar/rules.ts';
import { resolveTime, type SaidTime } from '../../../actions/time/resolve.ts';
import { isUnclear } from '../../../actions/time/span.ts';
import { countingTurns } from '../../support/turns.ts';

// Wednesday 24 March 2027, 10:00. Berlin's clocks go forward on Sunday the 28th.
const BERLIN = { sentAt: Date.parse('2027-03-24T10:00+01:00'), timezone: 'Europe/Berlin' };
const short = (time: DateTime) => time.toFormat('MM-dd HH:mm');

test.each([
  [['every Wednesday at 9am'], '03-31 09:00 FREQ=WEEKLY;BYDAY=WE'],
  [['Mondays and Thursdays at 2'], '03-25 14:00 FREQ=WEEKLY;BYDAY=MO,TH'],
  [['every weekday at 11 for 2 weeks'], '03-24 11:00 FREQ=WEEKLY;BYDAY=MO,TU,WE,TH,FR;UNTIL=20270406T215959Z'],
  [['every other week on Friday until June'], '03-26 00:00 FREQ=WEEKLY;INTERVAL=2;UNTIL=20270531'],
  [['weekly on Monday and Friday until the end of June'], '03-26 00:00 FREQ=WEEKLY;BYDAY=MO,FR;UNTIL=20270630'],
  [['every morning at 8 from 1 April to 9 April'], '04-01 08:00 FREQ=DAILY;UNTIL=20270409T215959Z'],
  [['the last Friday of every month at 4, 3 times'], '03-26 16:00 FREQ=MONTHLY;BYDAY=-1FR;COUNT=3'],
  [['every Monday at 9 starting 10 April'], '04-12 09:00 FREQ=WEEKLY;BYDAY=MO'],
  [['every weekday at 11 for the next two weeks'], '03-24 11:00 FREQ=WEEKLY;BYDAY=MO,TU,WE,TH,FR;UNTIL=20270406T215959Z'],
  [['every day next week at 9'], '03-29 09:00 FREQ=DAILY;UNTIL=20270404T215959Z'],
  [['every day at 9 for the rest of the week'], '03-25 09:00 FREQ=DAILY;UNTIL=20270328T215959Z'],
  [['every Monday in May at 9'], '05-03 09:00 FREQ=WEEKLY;BYDAY=MO;UNTIL=20270531T215959Z'],
  [['every Monday in May', 'at 9'], '05-03 09:00 FREQ=WEEKLY;BYDAY=MO;UNTIL=20270531T215959Z'],
  [['every Monday at 9 starting in May'], '05-03 09:00 FREQ=WEEKLY;BYDAY=MO'],
  [['every day at 9 from next week'], '03-29 09:00 FREQ=DAILY'],
  [['every year in June', '3 June'], '06-03 00:00 FREQ=YEARLY'],
  [['every day at 9'], '03-25 09:00 FREQ=DAILY'],
  [['every Wednesday at 9'], '03-31 09:00 FREQ=WEEKLY;BYDAY=WE'],
  [['every day at 8'], 'Which do you mean?'],
  [['every day at 8', '2027-03-24 at 08:00'], '03-25 08:00 FREQ=DAILY'],
  [['every other week until June'], 'On which day is the first one?'],
  [['every other week until June', 'Tuesday at 3'], '03-30 15:00 FREQ=WEEKLY;INTERVAL=2;UNTIL=20270531T215959Z'],
  [['every Monday at 9', 'Friday'], '03-26 09:00 FREQ=WEEKLY;BYDAY=FR'],
  [['every Monday at 9', 'an hour later'], '03-29 10:00 FREQ=WEEKLY;BYDAY=MO'],
  [['every Monday at 9', 'a day later'], '03-30 09:00 FREQ=WEEKLY;BYDAY=TU'],
  [['Monday at 9', 'every week'], '03-29 09:00 FREQ=WEEKLY'],
  [['every hour'], 'How often? An event can repeat by the day, week, month or year.'],
  [['every Monday at 9 until tomorrow'], 'That ends before the first one, Mon 29 Mar, 09:00–10:00. Until when?'],
])('the series %j is %s', (texts: any, expected) => {
  const said: SaidTime = texts.reduce((earlier, text) => ({ text, earlier }), undefined);
  const found = resolveTime(said, BERLIN, 'planned');
  expect(isUnclear(found) ? found.question : `${short(found.start)} ${ruleOf(found.recurrence, found.timed)}`).toBe(expected);
});

async function startsOf(lines: string[], zone = '', [from, to] = ['2027-03-27', '2027-03-30']) {
  const text = ['BEGIN:VCALENDAR', zone, 'BEGIN:VEVENT', ...lines, 'END:VEVENT', 'END:VCALENDAR'].filter(Boolean).join('\r\n');
  const [start, end] = [from, to].map((day) => DateTime.fromISO(day, { zone: BERLIN.timezone }));
  const near = await new Entry(text, BERLIN.timezone).occurrences({ start, end });
  const found = near.filter((each) => each.start >= start && each.start < end);
  return found.map((each) => short(each.start)).join(', ');
}

const WINDOWS = `BEGIN:VTIMEZONE
TZID:GMT Standard Time
BEGIN:STANDARD
DTSTART:16011028T020000
RRULE:FREQ=YEARLY;BYDAY=-1SU;BYMONTH=10
TZOFFSETFROM:+0100
TZOFFSETTO:+0000
END:STANDARD
BEGIN:DAYLIGHT
DTSTART:16010325T010000
RRULE:FREQ=YEARLY;BYDAY=-1SU;BYMONTH=3
TZOFFSETFROM:+0000
TZOFFSETTO:+0100
END:DAYLIGHT
END:VTIMEZONE`;

test.each([
  [['DTSTART;TZID=America/New_York:19800101T090000', 'RRULE:FREQ=DAILY'], '03-27 14:00, 03-28 15:00, 03-29 15:00'],
  [
    ['DTSTART;TZID=/example.org/1/Europe/Berlin:20270301T090000', 'RRULE:FREQ=DAILY;UNTIL=20270328T070000Z'],
    '03-27 09:00, 03-28 09:00',
  ],
  [['DTSTART;TZID=GMT Standard Time:20270301T090000', 'RRULE:FREQ=DAILY;COUNT=28'], '03-27 10:00, 03-28 10:00'],
  [['DTSTART:20270301T090000', 'RRULE:FREQ=DAILY', 'EXDATE;VALUE=DATE:20270327,20270329'], '03-28 09:00'],
  [['DTSTART:20200105T090000Z', 'RRULE:FREQ=WEEKLY;INTERVAL=13;BYDAY=SU', 'RDATE:20270329T120000Z'], '03-29 14:00, 03-28 11:00'],
  [['DTSTART;VALUE=DATE:19700328', 'RRULE:FREQ=YEARLY'], '03-28 00:00'],
])('the entry %j falls on %s', (lines, expected) => expect(startsOf(lines, WINDOWS)).resolves.toBe(expected));

test.each(['BYDAY=SU;BYSETPOS=-1', 'BYDAY=SU;BYMONTHDAY=25,26,27,28,29,30,31'])(
  'a zone may give the last Sunday as %s',
  async (day) => {
    const lines = ['DTSTART;TZID=GMT Standard Time:20270301T090000', 'RRULE:FREQ=DAILY;COUNT=28'];
    expect(await startsOf(lines, WINDOWS.replaceAll('BYDAY=-1SU', day))).toBe('03-27 10:00, 03-28 10:00');
  },
);

test('a yearly 29 February falls only in leap years', async () => {
  expect(await startsOf(['DTSTART;VALUE=DATE:20240229', 'RRULE:FREQ=YEARLY'], '', ['2027-01-01', '2028-12-31'])).toBe(
    '02-29 00:00',
  );
});

test.each([
  [['DTSTART:20270101T090000Z', 'RRULE:FREQ=DAILY;BYMONTH=2;BYMONTHDAY=30']],
  [['DTSTART:20000101T090000Z', 'RRULE:FREQ=SECONDLY']],
  [['DTSTART;TZID=Nowhere:20270327T090000']],
])('the entry %j is refused, and not guessed at', (lines) => expect(startsOf(lines)).rejects.toThrow(Unreadable));

test.each([
  ['changes every day', WINDOWS.replace('BYDAY=-1SU;BYMONTH=3', 'BYDAY=MO,TU,WE,TH,FR,SA,SU'), 2027],
  ['has a hundred rules', WINDOWS.replace(/BEGIN:DAYLIGHT.*END:DAYLIGHT\n/s, (part) => part.repeat(100)), 2027],
  ['is needed for the year 9999', WINDOWS, 9999],
])('an entry whose own zone %s is refused', (_, zone, year) =>
  expect(startsOf([`DTSTART;TZID=GMT Standard Time:${year}0327T090000`], zone)).rejects.toThrow(Unreadable),
);

test('other work goes on while a series with thousands of dates is read', async () => {
  const dates = Array.from({ length: 3000 }, (_, days) =>
    DateTime.utc(2019, 1, 1, 8).plus({ days }).toFormat("yyyyMMdd'T'HHmmss'Z'"),
  );
  const lines = ['DTSTART;TZID=Europe/London:20190101T090000', 'RRULE:FREQ=DAILY', `EXDATE:${dates}`];
  const { result, turns } = await countingTurns(() => startsOf(lines));
  expect(result).toBe('03-27 10:00, 03-28 10:00, 03-29 10:00');
  expect(turns).toBeGreaterThan(3);
});

test.each(['Europe/Berlin', 'Australia/Lord_Howe', 'Asia/Kolkata'])('the description of %s agrees with the zone', (zone) => {
  const start = DateTime.fromISO('2027-03-24T09:00', { zone });
  const described = new ICAL.Timezone(new ICAL.Component(ICAL.parse(zoneComponent(start).toString())));
  const times = Array.from({ length: 200 }, (_, at) => start.plus({ days: 37 * at }));
  expect(times.map((time) => new ICAL.Time(time.toObject(), described).toUnixTime())).toEqual(
    times.map((time) => time.toSeconds()),
  );
});
