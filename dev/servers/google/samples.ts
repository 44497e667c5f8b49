import { DateTime } from 'luxon';
import type { SampleMail } from './gmail-mailbox.ts';

/** The emulator always offers the first. The second is there to switch to. */
export const GOOGLE_ACCOUNTS = ['testuser@gmail.com', 'work@example.com'] as const;
const [PERSONAL, WORK] = GOOGLE_ACCOUNTS;

/** `day` counts from today, and times are this machine's. */
const SAMPLE_EVENTS = [
  { account: PERSONAL, day: 0, hour: 12, minutes: 60, summary: 'Sample: lunch in the park' },
  { account: PERSONAL, day: 0, hour: 17, minutes: 30, summary: 'Sample: pick up the bicycle' },
  { account: PERSONAL, day: 1, hour: 9, minutes: 30, summary: 'Sample: team stand-up' },
  { account: PERSONAL, day: 1, hour: 11, minutes: 60, summary: 'Sample: design review', location: 'Room 2' },
  { account: PERSONAL, day: 1, hour: 15, minutes: 45, summary: 'Sample: dentist' },
  { account: PERSONAL, day: 2, hour: 10, minutes: 120, summary: 'Sample: pottery class' },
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

/** The emulator's seed. A file's `modified_time` is this project's addition, and needs its `id`. */
export interface GoogleSeed {
  [collection: string]: object[];
  mail: SampleMail[];
  drive_items: { id?: string; name: string; modified_time?: string }[];
}

export function googleSamples(): GoogleSeed {
  const now = DateTime.now();
  return {
    users: [{ email: PERSONAL }, { email: WORK, name: 'Test User at work' }],
    calendars: [{ id: 'primary', user_email: WORK, summary: WORK, primary: true }],
    calendar_events: SAMPLE_EVENTS.map(({ account, day, hour, minutes, ...event }) => {
      const start = now.plus({ days: day }).set({ hour }).startOf('hour');
      return { ...event, user_email: account, start_date_time: start.toISO(), end_date_time: start.plus({ minutes }).toISO() };
    }),
    mail: GOOGLE_ACCOUNTS.flatMap((account) =>
      SAMPLE_MAIL.map(({ hours, ...mail }) => ({ ...mail, account, date: now.minus({ hours }).toISO() })),
    ),
    drive_items: GOOGLE_ACCOUNTS.map((account) => ({
      user_email: account,
      name: 'Sample: packing list',
      mime_type: 'text/plain',
      data: 'This file is sample data.',
    })),
  };
}
