import type { WaitEnding } from '../../core/cards.ts';
import { MINUTE } from '../../core/clock.ts';
import type { Db, Tx } from '../../store/store.ts';
import type { Row } from '../../store/tables.ts';

export const WAIT_LIFE = 30 * MINUTE;
export const MOST_APPS = 5;
/** For this long after it ended, a wait counts as resumed. */
const RESUMED_FOR = 30 * MINUTE;

/** An app that a wait needs. */
export interface Need {
  name: string;
  /** What does not count, as recorded before the card existed: account ids for a switch, sign-ins for a reconnect. */
  baseline: string[];
  account?: string;
  scopes?: string[];
  forNewTools?: boolean;
  /** The app's other name by which it was asked for. */
  alias?: string;
  /** For an app that is not the catalog's and has no connection yet. */
  spec?: string;
}

export type Wait = Omit<Row<'waits'>, 'needs' | 'tasks'> & { needs: Need[]; tasks: string[] };

interface SignIn {
  id: string;
  app: string;
  status: string;
  sign_in: string;
  signed_in_at: number;
}

function parsed(row: Row<'waits'>): Wait {
  return { ...row, needs: JSON.parse(row.needs) as Need[], tasks: JSON.parse(row.tasks) as string[] };
}

export async function addWait(tx: Tx, wait: Omit<Wait, 'ended_by' | 'ended_at'>): Promise<void> {
  await tx.db
    .insertInto('waits')
    .values({ ...wait, needs: JSON.stringify(wait.needs), tasks: JSON.stringify(wait.tasks) })
    .execute();
}

export async function waitById(db: Db, id: string): Promise<Wait | undefined> {
  const row = await db.selectFrom('waits').selectAll().where('id', '=', id).executeTakeFirst();
  return row && parsed(row);
}

/** Oldest first. */
export async function openWaits(db: Db, owner: string): Promise<Wait[]> {
  return (
    await db.selectFrom('waits').selectAll().where('owner', '=', owner).where('ended_at', 'is', null).orderBy('id').execute()
  ).map(parsed);
}

/** Those that ended in one of these ways not long ago; oldest first. */
export async function endedWaits(db: Db, owner: string, now: number, endings: WaitEnding[]): Promise<Wait[]> {
  const rows = await db
    .selectFrom('waits')
    .selectAll()
    .where('owner', '=', owner)
    .where('ended_at', '>', now - RESUMED_FOR)
    .where('ended_by', 'in', endings)
    .orderBy('id')
    .execute();
  return rows.map(parsed);
}

/** Whether the owner's last wait to end was resumed, and not long ago. */
export async function justResumed(db: Db, owner: string, now: number): Promise<boolean> {
  const resumed = await endedWaits(db, owner, now, ['connected', 'claim']);
  const resumedAt = resumed.reduce((latest, { ended_at }) => Math.max(latest, ended_at ?? 0), 0);
  const later = db.selectFrom('waits').select('id').where('owner', '=', owner).where('ended_at', '>', resumedAt);
  return resumedAt > 0 && !(await later.executeTakeFirst());
}

/** A wait ends once. Says whether this call ended it: only that caller acts. */
export async function closeWait(tx: Tx, id: string, ending: WaitEnding): Promise<boolean> {
  const closed = await tx.db
    .updateTable('waits')
    .set({ ended_by: ending, ended_at: tx.now })
    .where('id', '=', id)
    .where('ended_at', 'is', null)
    .returning('id')
    .executeTakeFirst();
  return closed !== undefined;
}

/** When the need was first met, if it is. */
export function metAt({ name, baseline }: Need, accounts: readonly SignIn[]): number | undefined {
  const times = accounts
    .filter(
      ({ app, status, id, sign_in }) =>
        app === name && status === 'active' && !baseline.includes(id) && !baseline.includes(sign_in),
    )
    .map(({ signed_in_at }) => signed_in_at);
  return times.length > 0 ? Math.min(...times) : undefined;
}

export function readyAt(needs: readonly Need[], accounts: readonly SignIn[]): number | undefined {
  const times = needs.map((need) => metAt(need, accounts));
  return times.every((time) => time !== undefined) ? Math.max(...times) : undefined;
}

/** Which of the `open` waits a new one takes in, and what they need together. They are of its room, owner and workspace. */
export function absorb(
  fresh: Pick<Wait, 'needs' | 'mode' | 'private'>,
  open: readonly Wait[],
): { needs: Need[]; absorbed: Wait[] } {
  let { needs } = fresh;
  const absorbed: Wait[] = [];
  for (const wait of open) {
    const more = wait.needs.filter(({ name }) => !needs.some((need) => need.name === name));
    const sameKind = wait.mode === fresh.mode && wait.private === fresh.private;
    // Two accounts of one app are two sign-ins, and a card leads to one.
    const shares = wait.needs.some(({ name, account }) =>
      fresh.needs.some((need) => need.name === name && need.account === account),
    );
    if (!sameKind || !shares || needs.length + more.length > MOST_APPS) continue;
    needs = [...needs, ...more];
    absorbed.push(wait);
  }
  return { needs, absorbed };
}
