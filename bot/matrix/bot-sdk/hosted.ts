import type { MatrixClient } from 'matrix-bot-sdk';
import { DAY } from '../../../core/clock.ts';
import type { Log } from '../../../core/log.ts';
import type { Store } from '../../../store/store.ts';
import type { Incoming, Transport } from '../../transport.ts';
import { MatrixStop } from '../client/homeserver.ts';
import { load, save } from '../client/saved.ts';
import type { ClientApi } from './client-api.ts';
import { type BotSdkParts, BotSdkTransport, type Feed, type Receive } from './transport.ts';

/** A host that keeps no sync token is given old events again at each start, and the ids of those seen are not kept for ever. */
const OLDEST = 7 * DAY;

type Ignore = (message: { room: string; sender: string; text: string }) => boolean;

/** The bot inside somebody else's, which owns the client, its sync and its memberships. */
export function hostedTransport(parts: BotSdkParts, ignore: Ignore | undefined): Transport {
  return new BotSdkTransport(parts, new HostSync(parts, ignore));
}

class HostSync implements Feed {
  readonly hosted = true;
  readonly #client: MatrixClient;
  readonly #store: Store;
  readonly #log: Log;
  readonly #ignore: Ignore | undefined;
  #since = 0;
  #stopListening: (() => void) | undefined;

  constructor({ client, store, log }: BotSdkParts, ignore: Ignore | undefined) {
    this.#client = client;
    this.#store = store;
    this.#log = log;
    this.#ignore = ignore;
  }

  async identify(api: ClientApi): Promise<void> {
    const { user_id } = await api.get<{ user_id: string }>('/account/whoami');
    if (user_id !== api.user) throw new MatrixStop(`The client is logged in as ${user_id}, and matrix.user is ${api.user}.`);
    const now = await api.now(() => this.#store.clock.now());
    this.#since = await this.#store.write(async ({ db }) => {
      const since = (await load(db, 'hosted_since')) ?? now;
      await save(db, 'hosted_since', since);
      return since;
    });
  }

  async open(_: ClientApi, receive: Receive): Promise<void> {
    let last: unknown;
    // An encrypted event comes twice in a row, as it was sent and then decrypted. Only the first says that it was encrypted.
    const listener = (room: string, event: { event_id?: unknown }): void => {
      if (event.event_id === last) return;
      last = event.event_id;
      // The host's own listeners may change the event before it is stored.
      receive(new Map([[room, [structuredClone(event)]]])).catch((err: unknown) =>
        this.#log.error({ room, err }, 'an event was not stored, and gets no answer'),
      );
    };
    const names = ['room.encrypted_event', 'room.event', 'room.leave'];
    for (const name of names) this.#client.prependListener(name, listener);
    this.#stopListening = (): void => {
      for (const name of names) this.#client.off(name, listener);
    };
  }

  async close(): Promise<void> {
    this.#stopListening?.();
  }

  takes(incoming: Incoming, now: number): boolean {
    if (incoming.kind === 'room' || incoming.kind === 'keys') return true;
    // The host's sync does not say which events are history, so here, and only here, their time has to.
    if (incoming.kind === 'invite' || incoming.sentAt < Math.max(this.#since, now - OLDEST)) return false;
    if (incoming.kind !== 'event' || !['m.room.message', 'm.sticker'].includes(incoming.type)) return true;
    const { room, sender, content } = incoming;
    try {
      return !this.#ignore?.({ room, sender, text: typeof content.body === 'string' ? content.body : '' });
    } catch (err) {
      this.#log.error({ room, err }, '`ignore` threw, so the message is taken');
      return true;
    }
  }
}
