import { spanOf } from '../../../../../bot/agents/words/dates.ts';
import { NOW } from './owner.ts';

// Wednesday 24 March 2027. Berlin's clocks go forward on Sunday the 28th.
const read = (text: string, kind: 'period' | 'time') => {
  const span = spanOf(text, kind, { sentAt: NOW, timezone: 'Europe/Berlin' });
  return span && [span.start, span.end].map((time) => time.replace(/^2027-|:00(?=\+)|:00$/g, '')).join(' ');
};

test.each([
  ['today', '03-24T00:00+01 03-25T00:00+01'],
  ["Tomorrow's", '03-25T00:00+01 03-26T00:00+01'],
  ['yesterday', '03-23T00:00+01 03-24T00:00+01'],
  ['the day after tomorrow', '03-26T00:00+01 03-27T00:00+01'],
  ['on Sunday', '03-28T00:00+01 03-29T00:00+02'],
  ['monday', '03-29T00:00+02 03-30T00:00+02'],
  ['wednesday', '03-24T00:00+01 03-25T00:00+01'],
  ['monday morning', '03-29T00:00+02 03-29T12:00+02'],
  ['last friday', '03-19T00:00+01 03-20T00:00+01'],
  ['this week', '03-22T00:00+01 03-29T00:00+02'],
  ['for next week', '03-29T00:00+02 04-05T00:00+02'],
  ['the weekend', '03-27T00:00+01 03-29T00:00+02'],
  ['the next 3 days', '03-24T00:00+01 03-27T00:00+01'],
  ['last month', '02-01T00:00+01 03-01T00:00+01'],
  ['in April', '04-01T00:00+02 05-01T00:00+02'],
  ['3 March', '03-03T00:00+01 03-04T00:00+01'],
  ['2027-07-01', '07-01T00:00+02 07-02T00:00+02'],
  ['in 5 days', '03-29T00:00+02 03-30T00:00+02'],
  ['tomorrow afternoon', '03-25T12:00+01 03-25T18:00+01'],
  ['tonight', '03-24T17:00+01 03-25T00:00+01'],
  ['30 February', undefined],
  ['tomorrow with Bob', undefined],
  ['not tomorrow', undefined],
])('the period %j', (text, expected) => expect(read(text, 'period')).toBe(expected));

test.each([
  ['tomorrow at 3pm', '03-25T15:00+01 03-25T16:00+01'],
  ['tomorrow at 3', '03-25T15:00+01 03-25T16:00+01'],
  ['at 3', '03-24T15:00+01 03-24T16:00+01'],
  ['tomorrow at 05:30', '03-25T05:30+01 03-25T06:30+01'],
  ['tomorrow at 6am', '03-25T06:00+01 03-25T07:00+01'],
  ['at 9am', '03-25T09:00+01 03-25T10:00+01'],
  ['tomorrow at noon', '03-25T12:00+01 03-25T13:00+01'],
  ['on Monday at 9 for 30 minutes', '03-29T09:00+02 03-29T09:30+02'],
  ['friday from 2pm to 4:30pm', '03-26T14:00+01 03-26T16:30+01'],
  ['in 2 hours', '03-24T12:00+01 03-24T13:00+01'],
  ['in 5 days at 9am', '03-29T09:00+02 03-29T10:00+02'],
  ['tomorrow at 9am EST', '03-25T15:00+01 03-25T16:00+01'],
  ['friday', '03-26T00:00+01 03-27T00:00+01'],
  ['3 March', '2028-03-03T00:00+01 2028-03-04T00:00+01'],
  ['next week', undefined],
  ['in April', undefined],
])('the time %j', (text, expected) => expect(read(text, 'time')).toBe(expected));
