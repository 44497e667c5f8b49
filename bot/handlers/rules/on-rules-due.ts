import { lookAtRules, RULES_KEY } from '../../../connections/rules/rule.ts';
import { SECOND } from '../../../core/clock.ts';
import { addJob } from '../../../store/jobs/add-job.ts';
import type { Db, Tx } from '../../../store/store.ts';
import { findLastRequestTime, TIME_TO_ANSWER } from '../../state/tasks.ts';

// Rules wait in their own table, and get into the queue a few at a time. So no number of them stands before a live request.

/** So many runs begin at once, and one while a request has just come. */
const FRESH = 4;
/** A run that is older waits for its service, and makes room for another. */
const FRESH_FOR = SECOND;
/** Of those that call a service. It is half of a worker's slots. */
const MOST_CALLING = 32;

interface Due {
  id: string;
  owner: string;
  due_at: number | null;
}

/** Starts the rules that are due, as far as there is room. Each run that ends has this look again. */
export async function onRulesDue(tx: Tx): Promise<void> {
  const { db, now } = tx;
  // What made any of them has been committed, so this look sees it.
  await db.deleteFrom('jobs').where('key', '=', RULES_KEY).where('lease', 'is', null).execute();
  const running = await db
    .selectFrom('rules')
    .select(['owner', 'calls', 'started_at'])
    .where('running', 'is not', null)
    .execute();
  const isAsked = ((await findLastRequestTime(db)) ?? 0) > now - TIME_TO_ANSWER;
  let room = (isAsked ? 1 : FRESH) - running.filter(({ started_at }) => (started_at ?? 0) > now - FRESH_FOR).length;
  // Reminders wait for no service, so none holds them up.
  for (const rule of room > 0 ? await firstDue(db, 0, now, [], room) : []) {
    await start(tx, rule);
    room--;
  }
  const busy = running.flatMap(({ owner, calls }) => (calls ? owner : []));
  for (; room > 0 && busy.length < MOST_CALLING; room--) {
    const [rule] = await firstDue(db, 1, now, busy, 1);
    if (!rule) break;
    await start(tx, rule);
    busy.push(rule.owner);
  }
  const times = [await nextDue(db, 0, now), await nextDue(db, 1, now), room <= 0 ? now + FRESH_FOR : undefined];
  const next = Math.min(...times.map((time) => time ?? Infinity));
  if (next < Infinity) await lookAtRules(tx, next);
}

function firstDue(db: Db, calls: number, now: number, busy: readonly string[], most: number): Promise<Due[]> {
  return db
    .selectFrom('rules')
    .select(['id', 'owner', 'due_at'])
    .where('calls', '=', calls)
    .where('due_at', '<=', now)
    .$if(busy.length > 0, (rules) => rules.where('owner', 'not in', busy))
    .orderBy('due_at')
    .orderBy('number')
    .limit(most)
    .execute();
}

async function nextDue(db: Db, calls: number, now: number): Promise<number | null | undefined> {
  const later = db.selectFrom('rules').select('due_at').where('calls', '=', calls).where('due_at', '>', now);
  return (await later.orderBy('due_at').limit(1).executeTakeFirst())?.due_at;
}

/** Unless its owner has changed it meanwhile. */
async function start(tx: Tx, { id, owner, due_at }: Due): Promise<void> {
  const unchanged = tx.db.updateTable('rules').where('id', '=', id).where('due_at', '=', due_at);
  const taken = await unchanged.set({ due_at: null, running: due_at, started_at: tx.now }).returning('id').executeTakeFirst();
  if (taken && due_at !== null) await addJob(tx, `${id} ${owner} rules`, { kind: 'rule', rule: id, owner, due: due_at });
}
