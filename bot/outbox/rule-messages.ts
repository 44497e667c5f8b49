import type { SelectQueryBuilder } from 'kysely';
import { prepared } from '../../store/prepared.ts';
import type { Db } from '../../store/store.ts';
import type { Row, Tables } from '../../store/tables.ts';
import { findLastRequestTime, TIME_TO_ANSWER } from '../state/tasks.ts';
import type { OutboxRow } from './outbox.ts';

/** So many are sent at a time, and one beside anything else. */
const AT_ONCE = 2;
/** With so many owners waiting, rules would keep the homeserver busy. */
const FLOOD = 8;

function unsent(db: Db): SelectQueryBuilder<Tables, 'outbox', Row<'outbox'>> {
  return db.selectFrom('outbox').selectAll().where('done_at', 'is', null).where('urgency', '=', 'rule').orderBy('not_before');
}

/** Thousands may wait at eight in the morning, so only the oldest that can go now are read. */
const firstOfRules = prepared((db, { now }: { now: number }) =>
  unsent(db)
    .where('not_before', '<=', now)
    .where(({ not, exists, selectFrom }) =>
      not(
        exists(
          selectFrom('outbox as earlier')
            .select('earlier.id')
            .whereRef('earlier.lane', '=', 'outbox.lane')
            .whereRef('earlier.id', '<', 'outbox.id')
            .where('earlier.done_at', 'is', null),
        ),
      ),
    )
    .orderBy('id')
    .limit(FLOOD),
);

const retryOfRules = prepared((db, { now }: { now: number }) => unsent(db).where('not_before', '>', now).limit(1));

const isRuleLane = (lane: string): boolean => lane.startsWith('rule ');

/** How what rules say gives way to live answers. */
export class RuleMessages {
  heldUntil = 0;
  #lastSent = 0;

  /** The first unsent row of some owners' lanes. */
  async heads(db: Db, now: number): Promise<Row<'outbox'>[]> {
    const first = await firstOfRules(db, { now });
    const asked = first.length === FLOOD ? await findLastRequestTime(db) : undefined;
    // A flood leaves the homeserver to each request. However many come, one message goes out after each such break.
    this.heldUntil = asked ? Math.min(asked, this.#lastSent) + TIME_TO_ANSWER : 0;
    return first.length === FLOOD ? first : [...first, ...(await retryOfRules(db, { now }))];
  }

  /** Those of the due rows that may start, in their order, beside the lanes that are being sent. */
  admitted(due: readonly OutboxRow[], sending: readonly string[], slots: number, now: number): OutboxRow[] {
    const isAlone = [...due.map(({ lane }) => lane), ...sending].every(isRuleLane);
    const room = (isAlone ? AT_ONCE : 1) - sending.filter(isRuleLane).length;
    const own = due.filter(({ lane }) => isRuleLane(lane)).slice(0, Math.max(room, 0));
    const starting = due.filter((row) => !isRuleLane(row.lane) || own.includes(row)).slice(0, slots);
    if (starting.some((row) => own.includes(row))) this.#lastSent = now;
    return starting;
  }
}
