import { Refusal } from '../../core/refusal.ts';
import type { Account } from '../accounts/accounts.ts';

/** How many calls one process has in flight. An app that hangs leaves its owner room for the others. */
export const CALL_SLOTS = { connection: 16, workspace: 48 };
const MOST_WAITING = 200;

/** Each owner's share of calls in flight. No slot is common to two owners, so none waits for another. */
export class CallSlots {
  /** By workspace or connection, while it has a call. */
  readonly #lines = new Map<string, { running: number; waiting: (() => void)[] }>();

  /** A request's calls are bounded by its job. Any other caller is refused once very many wait. */
  take<T>({ workspace, connection, app }: Account, isRequest: boolean, work: () => Promise<T>): Promise<T> {
    if (!isRequest && (this.#lines.get(connection)?.waiting.length ?? 0) >= MOST_WAITING)
      throw new Refusal(
        'unavailable',
        `${MOST_WAITING} calls are waiting for ${app}, so this one was not sent. Make fewer at once.`,
      );
    return this.#within(connection, CALL_SLOTS.connection, () => this.#within(workspace, CALL_SLOTS.workspace, work));
  }

  async #within<T>(key: string, slots: number, work: () => Promise<T>): Promise<T> {
    const line = this.#lines.get(key) ?? { running: 0, waiting: [] };
    this.#lines.set(key, line);
    if (line.running < slots) line.running++;
    else await new Promise<void>((resume) => line.waiting.push(resume));
    try {
      return await work();
    } finally {
      const next = line.waiting.shift();
      if (next) next();
      else if (--line.running === 0) this.#lines.delete(key);
    }
  }
}
