import { type Clock, MINUTE } from '../../../core/clock.ts';
import type { Store, Tx } from '../../../store/store.ts';
import type { Intake } from '../../transport.ts';
import type { Clear } from '../trust/open-event.ts';
import type { Faults, Piece } from './failing-events.ts';
import { headerOf, type TimelineEvent } from './timeline.ts';

const KEY_PATIENCE = 5 * MINUTE;

interface Parts {
  store: Store;
  clock: Clock;
  intake: Intake;
  faults: Faults;
  /** `undefined` while its key is missing. */
  open(room: string, event: TimelineEvent): Promise<Clear | undefined>;
  accept(tx: Tx, room: string, event: TimelineEvent, clear: Clear): Promise<void>;
}

/** Encrypted events that wait for their room key. */
export class LockedEvents {
  readonly #parts: Parts;

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  /** Tries those that wait for this session's key, in their order. */
  async unlock(room: string, session: string): Promise<void> {
    const waiting = this.#parts.store.db
      .selectFrom('matrix_locked')
      .select(['id', 'event', 'tell_at'])
      .where('room', '=', room)
      .where('session', '=', session);
    for (let after = 0; ; ) {
      const row = await waiting.where('id', '>', after).orderBy('id').limit(1).executeTakeFirst();
      if (!row) return;
      after = row.id;
      await this.#tryAgain(room, row);
    }
  }

  /** Reports those that have waited too long, and returns when the next is due. */
  async tellOverdue(room: string): Promise<number | undefined> {
    const { store, clock, intake, faults } = this.#parts;
    const untold = store.db.selectFrom('matrix_locked').selectAll().where('room', '=', room).where('tell_at', 'is not', null);
    for (;;) {
      const row = await untold.orderBy('tell_at').orderBy('id').limit(1).executeTakeFirst();
      if (!row?.tell_at || row.tell_at > clock.now()) return row?.tell_at ?? undefined;
      // A crash can keep a key and lose the news of it, which Olm will not decrypt a second time.
      if (await this.#tryAgain(room, row)) continue;
      const discard: Piece['discard'] = ({ db }) =>
        db.updateTable('matrix_locked').set({ tell_at: null }).where('id', '=', row.id).execute();
      await faults.attempt({ room, name: `overdue ${row.id}`, event: undefined, discard }, () =>
        store.write(async (tx) => {
          await discard(tx);
          await intake.accept(tx, { kind: 'undecryptable', ...headerOf(room, JSON.parse(row.event)) });
        }),
      );
    }
  }

  /** Says whether the event waits no longer. */
  async #tryAgain(room: string, locked: { id: number; event: string; tell_at: number | null }): Promise<boolean> {
    const { store, faults, open, accept } = this.#parts;
    const event: TimelineEvent = JSON.parse(locked.event);
    const discard: Piece['discard'] = ({ db }) => db.deleteFrom('matrix_locked').where('id', '=', locked.id).execute();
    let waits = false;
    await faults.attempt({ room, name: `locked ${locked.id}`, event, discard }, async () => {
      const clear = await open(room, event);
      waits = !clear;
      if (!clear) return;
      if (clear.encryption && locked.tell_at === null) clear.encryption.late = true;
      await store.write(async (tx) => {
        await discard(tx);
        await accept(tx, room, event, clear);
      });
    });
    return !waits;
  }
}

export async function lock({ db, now }: Tx, room: string, event: TimelineEvent): Promise<void> {
  const { session_id } = event.content;
  const session = typeof session_id === 'string' && /^[!-~]{1,100}$/.test(session_id) ? session_id : '';
  const row = {
    room,
    event_id: event.event_id,
    session,
    event: JSON.stringify(event),
    locked_at: now,
    tell_at: now + KEY_PATIENCE,
  };
  await db.insertInto('matrix_locked').values(row).execute();
}
