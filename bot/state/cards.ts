import type { ApprovalCard, ConnectCard, Message, Origin } from '../../core/cards.ts';
import { SECOND } from '../../core/clock.ts';
import type { Db, Tx } from '../../store/store.ts';
import type { Row } from '../../store/tables.ts';
import { enqueue, freeKey } from '../outbox/outbox.ts';

const MOST_LINES = 20;
const LONGEST_LINE = 300;

/** Any private card has changed. */
export const CARDS_TOPIC = 'cards';

export function cardsTopic(owner: string): string {
  return `cards ${owner}`;
}

/** A card that has a status, and shows in the DM, on the panel or in the cards file. */
export type StoredCard = Omit<Row<'cards'>, 'card' | 'origin'> & { card: ConnectCard | ApprovalCard; origin: Origin | undefined };

function parsed(row: Row<'cards'>): StoredCard {
  return {
    ...row,
    card: JSON.parse(row.card) as StoredCard['card'],
    origin: row.origin ? (JSON.parse(row.origin) as Origin) : undefined,
  };
}

export async function cardById(db: Db, id: string): Promise<StoredCard | undefined> {
  const row = await db.selectFrom('cards').selectAll().where('id', '=', id).executeTakeFirst();
  return row && parsed(row);
}

export async function cardByMessage(db: Db, key: string): Promise<StoredCard | undefined> {
  const row = await db.selectFrom('cards').selectAll().where('message', '=', key).executeTakeFirst();
  return row && parsed(row);
}

/** The owner's private cards beside one shared room, or all of them; oldest first. */
export async function listCards(db: Db, owner: string, room?: string): Promise<StoredCard[]> {
  const all = db.selectFrom('cards').selectAll().where('owner', '=', owner).where('hidden', '=', 0).orderBy('id');
  return (await (room === undefined ? all.where('room', 'is not', null) : all.where('room', '=', room)).execute()).map(parsed);
}

export async function unfinishedCards(db: Db, owner: string): Promise<StoredCard[]> {
  return (
    await db.selectFrom('cards').selectAll().where('owner', '=', owner).where('finished_at', 'is', null).orderBy('id').execute()
  ).map(parsed);
}

/** With a `room`, the card is private and shows beside that room. With a `key`, it is posted in the DM under that operation id. */
export async function addCard(
  tx: Tx,
  fresh: Pick<StoredCard, 'id' | 'owner' | 'task' | 'origin' | 'room' | 'card'>,
  key: string | undefined,
): Promise<void> {
  const row = await tx.db
    .insertInto('cards')
    .values({
      ...fresh,
      card: JSON.stringify(fresh.card),
      origin: fresh.origin && JSON.stringify(fresh.origin),
      revision: 0,
      hidden: 0,
      filed_at: fresh.room ? null : tx.now,
      created_at: tx.now,
      updated_at: tx.now,
    })
    .returningAll()
    .executeTakeFirstOrThrow();
  if (key) await postCard(tx, parsed(row), key);
  announce(tx, parsed(row));
}

/** Posts the card as a new event in the DM. From then on, only that event stands for it. */
export async function postCard(tx: Tx, stored: StoredCard, base: string): Promise<void> {
  const key = await freeKey(tx.db, base);
  await tx.db.updateTable('cards').set({ message: key }).where('id', '=', stored.id).execute();
  await enqueue(tx, {
    key,
    purpose: 'card',
    first_key: base,
    user: stored.owner,
    task: stored.task ?? undefined,
    urgency: 'card',
    payload: { kind: 'message', message: messageOf(stored) },
  });
}

interface CardChange {
  status?: StoredCard['card']['status'];
  /** Plain text. A line that is there already is not added again. */
  line?: string;
  absorbedBy?: string;
  /** The shared room beside which it shows from now on. */
  room?: string;
  /** Leaves the event in the DM as it is. */
  quietly?: boolean;
  /** An answer is on its way, and goes before the edit unless it is slow. */
  answerFirst?: boolean;
}

export async function changeCard(tx: Tx, id: string, change: CardChange): Promise<void> {
  const { status, line, absorbedBy, room, quietly, answerFirst } = change;
  const before = await cardById(tx.db, id);
  const text = line?.slice(0, LONGEST_LINE).toWellFormed();
  const added = text && !before?.card.lines.some((old) => old.text === text) ? [{ at: tx.now, text }] : [];
  if (!before || (!status && !room && added.length === 0)) return;
  const card = {
    ...before.card,
    status: status ?? before.card.status,
    lines: [...before.card.lines, ...added].slice(-MOST_LINES),
  };
  const row = await tx.db
    .updateTable('cards')
    .set({
      card: JSON.stringify(card),
      revision: before.revision + 1,
      absorbed_by: absorbedBy,
      room,
      filed_at: (room ?? before.room) ? null : tx.now,
      finished_at: status ? tx.now : undefined,
      updated_at: tx.now,
    })
    .where('id', '=', id)
    .returningAll()
    .executeTakeFirstOrThrow();
  const after = parsed(row);
  announce(tx, after);
  if (!after.message || quietly) return;
  const payload = { kind: 'edit', of: after.message, message: messageOf(after) } as const;
  await enqueue(tx, {
    key: `${after.message}:edit-${after.revision}`,
    user: after.owner,
    task: after.task ?? undefined,
    urgency: 'edit',
    payload,
    heldUntil: answerFirst ? tx.now + SECOND : undefined,
  });
}

function messageOf({ card, owner, origin }: StoredCard): Message {
  return { card, user: owner, origin, tone: 'alert' };
}

function announce(tx: Tx, { owner, room }: Pick<StoredCard, 'owner' | 'room'>): void {
  if (!room) return;
  tx.notify(CARDS_TOPIC);
  tx.notify(cardsTopic(owner));
}

/** Takes the cards that finished before that time off the panel and out of the cards file. */
export async function hideCards(tx: Tx, finishedBefore: number): Promise<void> {
  const hidden = await tx.db
    .updateTable('cards')
    .set({ hidden: 1, filed_at: null })
    .where('hidden', '=', 0)
    .where('room', 'is not', null)
    .where('finished_at', '<=', finishedBefore)
    .returning(['owner', 'room'])
    .execute();
  for (const card of hidden) announce(tx, card);
}
