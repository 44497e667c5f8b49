import * as z from 'zod';
import { acceptIdentity, codeOf, type Protection, readProtection, turnOff, turnOn } from '../../bot/trust/pins.ts';
import { isOwner, type People } from '../../core/people.ts';
import { Refusal } from '../../core/refusal.ts';
import type { Db, Store } from '../../store/store.ts';

export const trustOrderSchema = z.discriminatedUnion('order', [
  z.strictObject({ order: z.literal('list') }),
  z.strictObject({ order: z.literal('accept'), owner: z.string(), code: z.string() }),
  z.strictObject({ order: z.enum(['off', 'on']), owner: z.string() }),
]);

export type TrustOrder = z.infer<typeof trustOrderSchema>;

export interface OwnerTrust {
  owner: string;
  protection: Protection['state'];
  pinned_at?: string;
  /** An identity that waits to be accepted. */
  changed?: { code: string; devices: string[] };
}

async function readTrust(db: Db, owner: string): Promise<OwnerTrust> {
  const found = await readProtection(db, owner);
  if (found.state !== 'on') return { owner, protection: found.state };
  const changed = found.changed && { code: codeOf(found.changed), devices: found.changed.signed };
  return { owner, protection: 'on', pinned_at: new Date(found.pinnedAt).toISOString(), changed };
}

/** Of every owner who has written to the bot. */
export async function listTrust(db: Db, people: People): Promise<OwnerTrust[]> {
  const rows = await db.selectFrom('workspaces').select('owner').union(db.selectFrom('pins').select('id as owner')).execute();
  const owners = rows.map(({ owner }) => owner).filter((owner) => isOwner(owner, people));
  return Promise.all(owners.sort().map((owner) => readTrust(db, owner)));
}

export async function runTrustOrder(store: Store, people: People, given: TrustOrder): Promise<object> {
  if (given.order === 'list') return { owners: await listTrust(store.db, people) };
  const owner = given.owner.trim();
  if (!isOwner(owner, people))
    throw new Refusal('invalid', `${owner.slice(0, 255)} is no owner. "connect-bot trust list" shows who is.`);
  return store.write(async (tx) => {
    if (given.order === 'accept') await acceptIdentity(tx, owner, given.code);
    else await (given.order === 'off' ? turnOff : turnOn)(tx, owner);
    return readTrust(tx.db, owner);
  });
}
