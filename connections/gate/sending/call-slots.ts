import { Slots } from '../../../core/concurrency/slots.ts';
import { Refusal } from '../../../core/refusal.ts';
import type { Account } from '../../accounts/accounts.ts';

/** How many calls one process has in flight. An app that hangs leaves its owner room for the others. */
export const CALL_SLOTS = { connection: 16, workspace: 48 };
const MOST_WAITING = 200;

/** Each owner's share of calls in flight. No slot is common to two owners, so none waits for another. */
export class CallSlots {
  readonly #connections = new Slots(CALL_SLOTS.connection);
  readonly #workspaces = new Slots(CALL_SLOTS.workspace);

  /** A request's calls are bounded by its job. Any other caller is refused once very many wait. */
  take<T>({ workspace, connection, app }: Account, isRequest: boolean, work: (hasWaited: boolean) => Promise<T>): Promise<T> {
    if (!isRequest && this.#connections.waiting(connection) >= MOST_WAITING)
      throw new Refusal(
        'unavailable',
        `${MOST_WAITING} calls are waiting for ${app}, so this one was not sent. Make fewer at once.`,
      );
    return this.#connections.take(connection, (first) => this.#workspaces.take(workspace, (second) => work(first || second)));
  }
}
