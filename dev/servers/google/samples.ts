import { DateTime } from 'luxon';
import type { SampleCalendar, SampleEvent } from './calendar-store.ts';
import type { SampleFile } from './drive-files.ts';
import { sampleFiles } from './drive-samples.ts';
import type { SampleMail } from './gmail-mailbox.ts';

/** The first is the usual one. The second is there to switch to. */
export const GOOGLE_ACCOUNTS = ['testuser@gmail.com', 'work@example.com'] as const;
const [PERSONAL, WORK] = GOOGLE_ACCOUNTS;

const KIM = { email: 'kim@example.com', displayName: 'Kim Sample', responseStatus: 'accepted' };
const NOOR = { email: 'noor@example.com', displayName: 'Noor Sample', responseStatus: 'tentative' };

/** `day` counts from today, and times are this machine's. */
const SAMPLE_EVENTS = [
  { account: PERSONAL, day: 0, hour: 12, minutes: 60, summary: 'Sample: lunch in the park' },
  { account: PERSONAL, day: 0, hour: 17, minutes: 30, summary: 'Sample: pick up the bicycle' },
  { account: PERSONAL, day: 1, hour: 9, minutes: 30, summary: 'Sample: team stand-up', recurrence: ['RRULE:FREQ=WEEKLY'] },
  {
    account: PERSONAL,
    day: 1,
    hour: 11,
    minutes: 60,
    summary: 'Sample: design review',
    location: 'Room 2',
    attendees: [KIM, NOOR],
    description: 'Pick one of the two layouts.',
  },
  { account: PERSONAL, day: 1, hour: 15, minutes: 45, summary: 'Sample: dentist' },
  { account: PERSONAL, day: 2, hour: 10, minutes: 120, summary: 'Sample: pottery class' },
  {
    account: PERSONAL,
    day: 2,
    hour: 15,
    minutes: 60,
    summary: 'Sample: launch planning',
    organizer: KIM,
    attendees: [KIM, NOOR, { email: PERSONAL }],
  },
  { account: WORK, day: 0, hour: 14, minutes: 30, summary: 'Sample: budget check-in' },
  { account: WORK, day: 1, hour: 13, minutes: 90, summary: 'Sample: quarterly planning' },
];

const NOTES = { name: 'review-notes.txt', type: 'text/plain', bytes: Buffer.from('This attachment is sample data.\n') };

/** `hours` counts back from now. */
const SAMPLE_MAIL = [
  { hours: 1, from: 'sender@example.com', subject: 'Sample: your parcel is on its way', text: 'This message is sample data.' },
  {
    hours: 2,
    from: 'Kim Sample <kim@example.com>',
    cc: 'Noor Sample <noor@example.com>',
    subject: 'Re: Sample: notes from the design review',
    text: 'My notes are attached. Shall we go with the second layout?\n\nOn Monday, Noor Sample wrote:\n> Who has the notes?',
    thread: 'review',
    attachments: [NOTES],
  },
  {
    hours: 26,
    from: 'Noor Sample <noor@example.com>',
    cc: 'Kim Sample <kim@example.com>',
    subject: 'Sample: notes from the design review',
    text: 'Who has the notes?',
    thread: 'review',
    labels: ['INBOX'],
  },
];

export interface GoogleSeed {
  calendars: SampleCalendar[];
  events: SampleEvent[];
  mail: SampleMail[];
  files: SampleFile[];
}

export function googleSamples(): GoogleSeed {
  const now = DateTime.now();
  return {
    calendars: [],
    events: SAMPLE_EVENTS.map(({ day, hour, minutes, ...event }) => {
      const start = now.plus({ days: day }).set({ hour }).startOf('hour');
      const [from, to] = [start, start.plus({ minutes })].map((time) => ({ dateTime: time.toISO(), timeZone: now.zoneName }));
      return { ...event, start: from ?? {}, end: to ?? {} };
    }),
    mail: GOOGLE_ACCOUNTS.flatMap((account) =>
      SAMPLE_MAIL.map(({ hours, ...mail }) => ({ ...mail, account, date: now.minus({ hours }).toISO() })),
    ),
    files: GOOGLE_ACCOUNTS.flatMap((account) => sampleFiles(account, now)),
  };
}
