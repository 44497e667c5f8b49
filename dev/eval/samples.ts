// The format of sample data, and how it gets into each app.
import { DateTime } from 'luxon';
import * as z from 'zod';
import type { Emulator } from '../servers/emulator.ts';
import type { Gitea } from '../servers/gitea.ts';
import { GOOGLE_ACCOUNTS, type GoogleSeed } from '../servers/google/samples.ts';

const text = z.string();
const copies = z.number().optional();
const listOf = <Shape extends z.ZodRawShape>(shape: Shape) => z.array(z.strictObject(shape)).default([]);

const MIME_TYPES = {
  folder: 'application/vnd.google-apps.folder',
  document: 'application/vnd.google-apps.document',
  spreadsheet: 'application/vnd.google-apps.spreadsheet',
  presentation: 'application/vnd.google-apps.presentation',
  pdf: 'application/pdf',
  image: 'image/png',
};

export const samplesShape = z.strictObject({
  calendars: listOf({ id: text, name: text }),
  events: listOf({
    title: text,
    start: text,
    minutes: z.number().default(60),
    location: text.optional(),
    guests: z.array(text).default([]),
    /** It is their invitation to the owner. */
    organiser: text.optional(),
    copies,
  }),
  mail: listOf({ from: text, subject: text, date: text, body: text, unread: z.boolean().optional(), copies }),
  files: listOf({ name: text, type: z.enum(Object.keys(MIME_TYPES) as (keyof typeof MIME_TYPES)[]), modified: text, copies }),
  repositories: listOf({
    name: text,
    private: z.boolean().optional(),
    issues: listOf({
      title: text,
      body: text.optional(),
      label: text.optional(),
      mine: z.boolean().optional(),
      closed: z.boolean().optional(),
      copies,
    }),
  }),
  channels: listOf({ name: text, messages: z.array(text) }),
});

export type Samples = z.infer<typeof samplesShape>;

/** A thing with `copies` stands for so many, numbered in this field. */
function multiplied<Key extends string, T extends Record<Key, string> & { copies?: number }>(things: T[], key: Key): T[] {
  return things.flatMap((thing) =>
    thing.copies ? Array.from({ length: thing.copies }, (_, at) => ({ ...thing, [key]: `${thing[key]} ${at + 1}` })) : thing,
  );
}

/** An event's id is its title's letters and digits, so that a label can name it. */
export function googleSeedOf({ calendars, events, mail, files }: Samples, zone: string): GoogleSeed {
  const [user_email] = GOOGLE_ACCOUNTS;
  const instant = (time: string, minutes = 0): string => DateTime.fromISO(time, { zone }).plus({ minutes }).toISO() ?? '';
  const ids = new Set<string>();
  const idOf = (title: string): string => {
    const plain = title.toLowerCase().replace(/[^a-z0-9]/g, '');
    const id = ids.has(plain) ? plain + ids.size : plain;
    ids.add(id);
    return id;
  };
  return {
    calendars: calendars.map(({ id, name }) => ({ id, account: user_email, summary: name })),
    events: multiplied(events, 'title').map(({ title, start, minutes, location, guests, organiser }) => ({
      id: idOf(title),
      account: user_email,
      summary: title,
      location,
      organizer: organiser ? { email: organiser } : undefined,
      attendees: [...guests, ...(organiser ? [user_email] : [])].map((email) => ({ email })),
      ...(start.includes('T')
        ? { start: { dateTime: instant(start) }, end: { dateTime: instant(start, minutes) } }
        : { start: { date: start }, end: { date: DateTime.fromISO(start).plus({ days: 1 }).toISODate() ?? '' } }),
    })),
    mail: multiplied(mail, 'subject').map(({ from, subject, date, body, unread }) => ({
      account: user_email,
      from,
      subject,
      text: body,
      date: instant(date),
      labels: unread ? ['INBOX', 'UNREAD'] : ['INBOX'],
    })),
    files: multiplied(files, 'name').map(({ name, type, modified }, at) => ({
      id: `file${at}`,
      account: user_email,
      name,
      type: MIME_TYPES[type],
      content: `The text of ${name}.`,
      modified: instant(modified),
    })),
  };
}

/** The trial's repositories are there already, and one that is named again gets more issues. */
export async function fillGitea({ api, user }: Gitea, { repositories }: Samples): Promise<void> {
  const existing = await api<{ name: string }[]>('GET', '/user/repos');
  for (const { issues, ...repository } of repositories) {
    if (!existing.some(({ name }) => name === repository.name)) await api('POST', '/user/repos', repository);
    const path = `/repos/${user}/${repository.name}`;
    const labels = new Map<string | undefined, number[]>();
    for (const name of new Set(issues.flatMap(({ label }) => label ?? [])))
      labels.set(name, [(await api<{ id: number }>('POST', `${path}/labels`, { name, color: '#cc0000' })).id]);
    for (const { title, body, label, mine, closed } of multiplied(issues, 'title'))
      await api('POST', `${path}/issues`, { title, body, closed, labels: labels.get(label), assignees: mine ? [user] : [] });
  }
}

export async function fillSlack(slack: Emulator, { channels }: Samples): Promise<void> {
  for (const { name, messages } of channels) {
    // Refused for #general, which exists.
    await slack.arrange('POST', '/api/conversations.create', { name });
    for (const text of messages) await slack.arrange('POST', '/api/chat.postMessage', { channel: name, text });
  }
}
