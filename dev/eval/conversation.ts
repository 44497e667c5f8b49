// The formats of a conversation, which docs/understanding.md describes.
import { readFile } from 'node:fs/promises';
import { dirname, resolve } from 'node:path';
import { DateTime, IANAZone } from 'luxon';
import { parse } from 'yaml';
import * as z from 'zod';
import { packagePath } from '../../core/paths.ts';
import { APPS } from './owner.ts';
import { samplesShape } from './samples.ts';
import type { Setting } from './sandbox.ts';

export const WEEK = packagePath('dev/eval/week.yaml');

const text = z.string();
const time = text.refine((value) => DateTime.fromISO(value).isValid, 'Expected a time such as 2027-03-08T08:40');
const where = z.enum(['dm', 'room', 'room/colleague']);
const relation = z.enum(['reply', 'edit', 'thread']);

const turnShape = z.strictObject({
  at: time.optional(),
  connect: z.array(text).optional(),
  say: text.optional(),
  where: where.optional(),
  relation: relation.optional(),
  file: text.optional(),
  read: z.union([text, z.array(text)]).optional(),
  also: z.array(text).optional(),
  card: text.optional(),
  write: text.optional(),
  with: z.record(text, z.unknown()).optional(),
  ask: z.literal(true).optional(),
  decline: z.union([text, z.literal(true)]).optional(),
  chat: z.literal(true).optional(),
  shows: z.array(text).optional(),
  hides: z.array(text).optional(),
});

export type Turn = z.infer<typeof turnShape> & {
  /** A row of a table, whose expectation is prose and so is left to the reader. */
  row?: { order: string; expected: string; keepsCards: boolean };
};

export interface Conversation extends Setting {
  connected: string[];
  turns: Turn[];
}

const settingShape = z.strictObject({
  zone: text.refine((zone) => IANAZone.isValidZone(zone), 'Expected a zone such as Europe/Berlin'),
  now: time,
  samples: z.union([text, samplesShape]),
  connected: z.array(text).default(APPS),
});
const conversationShape = settingShape.extend({ turns: z.array(turnShape) });
const turns = z.array(turnShape).optional();
const setupShape = settingShape.extend({
  rows: z
    .record(text, z.strictObject({ before: turns, after: turns, relation: relation.optional(), file: text.optional() }))
    .default({}),
});

async function readYaml<T>(file: string, shape: z.ZodType<T>): Promise<T> {
  const parsed = shape.safeParse(parse(await readFile(file, 'utf8')));
  if (!parsed.success) throw new Error(`${file}:\n${z.prettifyError(parsed.error)}`);
  return parsed.data;
}

async function samplesOf(file: string, { samples }: z.infer<typeof settingShape>): Promise<Setting['samples']> {
  return typeof samples === 'string' ? readYaml(resolve(dirname(file), samples), samplesShape) : samples;
}

export async function readConversation(file: string): Promise<Conversation> {
  const conversation = await readYaml(file, conversationShape);
  return { ...conversation, samples: await samplesOf(file, conversation) };
}

/** Each row by the names in the first line. */
export async function readTable(file: string): Promise<Record<string, string>[]> {
  const lines = (await readFile(file, 'utf8')).split(/\r?\n/).filter(Boolean);
  const [names = [], ...rows] = lines.map((line) => line.split('\t'));
  return rows.map((cells) => Object.fromEntries(names.map((name, at) => [name, cells[at] ?? ''])));
}

export async function conversationOf(table: Record<string, string>[], setupFile: string): Promise<Conversation> {
  const setup = await readYaml(setupFile, setupShape);
  const turns = table.flatMap(({ order = '', message = '', expected = '', where: place }): Turn[] => {
    const { before = [], after, relation, file } = setup.rows[order] ?? {};
    const row = { order, expected, keepsCards: after !== undefined };
    return [
      ...before,
      { say: message.replace(/ ?⏎ ?/g, '\n'), where: where.parse(place), relation, file, row },
      ...(after ?? []),
    ];
  });
  return { ...setup, samples: await samplesOf(setupFile, setup), turns };
}
