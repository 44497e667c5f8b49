import { digest } from '../../core/ids.ts';
import { Refusal } from '../../core/refusal.ts';
import { lockName } from '../../store/lock.ts';
import { prepared } from '../../store/prepared.ts';
import type { Db, Tx } from '../../store/store.ts';
import { CARDS_TOPIC, cardsTopic, changeCard, postCard, unfinishedCards } from '../state/cards.ts';
import { clearPrompt } from '../state/prompts.ts';
import type { Identity, UserDevice, UserKeys } from '../transport.ts';
import { tellChanged, tellOff, tellPinned, tellPutBack, tellStillChecked } from './notices.ts';
import { DOUBTS } from './proof.ts';

/** An identity as an account publishes it, with the names of the devices that it has and has not signed. */
export interface Published extends Identity {
  signed: string[];
  unsigned: string[];
}

export interface Pin {
  identity: Identity;
  pinnedAt: number;
  /** Another identity, which the account publishes now. It counts for nothing until it is accepted. */
  changed: Published | undefined;
}

/** `none` lasts until the owner first writes from a cross-signed device. */
export type Protection = { state: 'none' | 'off' } | ({ state: 'on' } & Pin);

/** What a copy outside the database says of an owner. With no `identity`, the check was turned off. */
interface PastPin {
  identity?: Identity;
  at: number;
  /** This database's own key has signed it. Anyone with the bot's Matrix login could have written another. */
  isSigned: boolean;
}

export const PINS_TOPIC = 'pins';

const byOwner = prepared((db, { owner }: { owner: string }) => db.selectFrom('pins').selectAll().where('id', '=', owner));

export async function readProtection(db: Db, owner: string): Promise<Protection> {
  const [row] = await byOwner(db, { owner });
  if (!row?.identity) return { state: row ? 'off' : 'none' };
  const changed = row.changed ? (JSON.parse(row.changed) as Published) : undefined;
  return { state: 'on', identity: JSON.parse(row.identity) as Identity, pinnedAt: row.pinned_at, changed };
}

export async function readPin(db: Db, owner: string): Promise<Pin | undefined> {
  const protection = await readProtection(db, owner);
  return protection.state === 'on' ? protection : undefined;
}

/** Names an identity for people. Accepting one takes its code, so that another cannot be slipped in meanwhile. */
export function codeOf({ master, selfSigning }: Identity): string {
  return digest(`${master} ${selfSigning}`)
    .slice(0, 16)
    .toUpperCase()
    .replace(/(.{4})(?=.)/g, '$1-');
}

function publishedOf({ identity, devices }: UserKeys): Published | undefined {
  if (!identity) return undefined;
  const named = (signed: boolean): string[] =>
    devices.filter(({ signedBy }) => signedBy.includes(identity.selfSigning) === signed).map(({ name }) => name);
  return { ...identity, signed: named(true), unsigned: named(false) };
}

/** Acts on what the owner's account publishes, and returns their pin. `writer` is the device of a message that has just come. */
export async function noteKeys(tx: Tx, owner: string, keys: UserKeys, writer?: UserDevice): Promise<Pin | undefined> {
  await lockName(tx, `pin ${owner}`);
  const protection = await readProtection(tx.db, owner);
  const published = publishedOf(keys);
  if (protection.state !== 'on') {
    const isFirst = protection.state === 'none' && published && writer?.signedBy.includes(published.selfSigning);
    return isFirst ? pin(tx, owner, published) : undefined;
  }
  const changed = published && codeOf(published) !== codeOf(protection.identity) ? published : undefined;
  if (JSON.stringify(changed) === JSON.stringify(protection.changed)) return protection;
  await tx.db
    .updateTable('pins')
    .set({ changed: changed ? JSON.stringify(changed) : null })
    .where('id', '=', owner)
    .execute();
  if (changed && (!protection.changed || codeOf(protection.changed) !== codeOf(changed)))
    await tellChanged(tx, owner, codeOf(changed));
  return { ...protection, changed };
}

async function pin(tx: Tx, owner: string, { master, selfSigning, unsigned }: Published): Promise<Pin> {
  const identity = { master, selfSigning };
  await store(tx, owner, identity);
  await doubtThePast(tx, owner);
  await tellPinned(tx, owner, unsigned);
  return { identity, pinnedAt: tx.now, changed: undefined };
}

/** All that came before a pin was taken on no proof, or on an identity that counts no longer. */
async function doubtThePast(tx: Tx, owner: string): Promise<void> {
  await tx.db
    .updateTable('tasks')
    .set({ unproven: 'earlier' })
    .where('user_id', '=', owner)
    .where('unproven', 'is', null)
    .execute();
  await clearPrompt(tx, owner);
  for (const { id, card } of await unfinishedCards(tx.db, owner)) {
    if (card.kind === 'approval') await changeCard(tx, id, { line: DOUBTS.earlier });
  }
}

async function store(tx: Tx, owner: string, identity: Identity | undefined): Promise<void> {
  const row = { identity: identity ? JSON.stringify(identity) : null, pinned_at: tx.now, changed: null };
  await tx.db
    .insertInto('pins')
    .values({ id: owner, ...row })
    .onConflict((conflict) => conflict.column('id').doUpdateSet(row))
    .execute();
  // The panel shows a protected owner less.
  for (const topic of [CARDS_TOPIC, cardsTopic(owner)]) tx.notify(topic);
  tx.notify(PINS_TOPIC);
}

/** A copy never turns the check off, and replaces what the database holds only if it is signed and newer. */
export async function putBack(tx: Tx, owner: string, { identity, at, isSigned }: PastPin): Promise<void> {
  await lockName(tx, `pin ${owner}`);
  const [held] = await byOwner(tx.db, { owner });
  if (held && !(isSigned && at > held.pinned_at)) return;
  if (!identity) return isSigned && held?.identity !== null ? tellStillChecked(tx, owner, held !== undefined) : undefined;
  await store(tx, owner, identity);
  await doubtThePast(tx, owner);
  await tellPutBack(tx, owner);
}

// The three changes below are for a proven message, a browser paired since the pin, and the operator.

export async function acceptIdentity(tx: Tx, owner: string, code: string): Promise<void> {
  await lockName(tx, `pin ${owner}`);
  const changed = (await readPin(tx.db, owner))?.changed;
  if (!changed) throw new Refusal('invalid', 'The Matrix identity has not changed, so there is nothing to accept.');
  const plain = (text: string): string => text.toUpperCase().replace(/[^\dA-Z]/g, '');
  if (plain(code) !== plain(codeOf(changed))) {
    throw new Refusal('invalid', 'That is not the code of the identity that the account has now. It may have been reset again.');
  }
  await pin(tx, owner, changed);
  // The new devices cannot read the cards that are open, and must not answer what they have not seen.
  for (const card of await unfinishedCards(tx.db, owner)) if (card.message) await postCard(tx, card, `${card.id}:again`);
}

export async function turnOff(tx: Tx, owner: string): Promise<void> {
  await lockName(tx, `pin ${owner}`);
  if (await readPin(tx.db, owner)) await tellOff(tx, owner, 'asked');
  await store(tx, owner, undefined);
}

/** The owner's next message from a cross-signed device then pins its identity. */
export async function turnOn(tx: Tx, owner: string): Promise<void> {
  await tx.db.deleteFrom('pins').where('id', '=', owner).where('identity', 'is', null).execute();
  tx.notify(PINS_TOPIC);
}

/** For a bot that has moved to a transport on which no message could be proven, and no private one sent. */
export async function dropPins(tx: Tx): Promise<void> {
  for (const { id } of await tx.db.deleteFrom('pins').where('identity', 'is not', null).returning('id').execute())
    await tellOff(tx, id, 'transport');
}
