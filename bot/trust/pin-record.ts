import { createHmac, timingSafeEqual } from 'node:crypto';
import * as z from 'zod';
import type { Db, Tx } from '../../store/store.ts';
import { putBack } from './pins.ts';

// A copy of the pins, kept where others can write. Only a key that stays in the database and its backups shows that it is the bot's own.

const identity = z.object({ master: z.string().max(100), selfSigning: z.string().max(100) });
const entriesSchema = z.array(z.object({ owner: z.string(), at: z.number(), identity: identity.optional() }));
/** `pins` is JSON as text, so that what was signed comes back byte for byte. */
const recordSchema = z.object({ pins: z.string(), mac: z.string().catch('') });

const macOf = (pins: string, key: string): string => createHmac('sha256', key).update(pins).digest('hex');

export async function readPinRecord(db: Db, key: string): Promise<z.infer<typeof recordSchema>> {
  const rows = await db.selectFrom('pins').selectAll().orderBy('id').execute();
  const pins = JSON.stringify(
    rows.map((row) => ({ owner: row.id, at: row.pinned_at, identity: row.identity ? JSON.parse(row.identity) : undefined })),
  );
  return { pins, mac: macOf(pins, key) };
}

/** Brings a database that is out of date up to a record. Content that is no record changes nothing. */
export async function putPinsBack(tx: Tx, content: unknown, key: string, isOwner: (user: string) => boolean): Promise<void> {
  const record = recordSchema.safeParse(content).data;
  if (!record) return;
  const [given, expected] = [Buffer.from(record.mac), Buffer.from(macOf(record.pins, key))];
  const isSigned = given.length === expected.length && timingSafeEqual(given, expected);
  for (const { owner, ...past } of entriesOf(record.pins)) if (isOwner(owner)) await putBack(tx, owner, { ...past, isSigned });
}

function entriesOf(pins: string): z.infer<typeof entriesSchema> {
  try {
    return entriesSchema.parse(JSON.parse(pins));
  } catch {
    return [];
  }
}
