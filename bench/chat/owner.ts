import { EventEmitter, once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { KnownMembership, type MatrixClient, MsgType, Preset } from 'matrix-js-sdk';
import { MINUTE } from '../../core/clock.ts';
import type { Login } from '../../dev/servers/synapse.ts';
import { replyTo, startClient } from './client.ts';

export interface Reply {
  id: string;
  body: string;
  /** When the owner's client had decrypted it, by `performance.now()`. */
  at: number;
}

export interface Exchange extends Reply {
  request: string;
  /** From the owner's send. */
  took: number;
}

const ENCRYPTION = { type: 'm.room.encryption', content: { algorithm: 'm.megolm.v1.aes-sha2' } };

/** Somebody with a real client that encrypts. */
export class Owner {
  readonly #client: MatrixClient;
  readonly #arrivals: EventEmitter;
  /** By the request that they reply to, until they are read. */
  readonly #replies: Map<string, Reply[]>;

  private constructor(client: MatrixClient, arrivals: EventEmitter, replies: Map<string, Reply[]>) {
    this.#client = client;
    this.#arrivals = arrivals;
    this.#replies = replies;
  }

  static async login(homeserver: string, login: Login): Promise<Owner> {
    const [arrivals, replies] = [new EventEmitter().setMaxListeners(0), new Map<string, Reply[]>()];
    const client = await startClient(homeserver, login, (event) => {
      const request = event.replyEventId ?? '';
      replies.set(request, [
        ...(replies.get(request) ?? []),
        { id: event.getId() ?? '', body: event.getContent().body, at: performance.now() },
      ]);
      arrivals.emit(request);
    });
    return new Owner(client, arrivals, replies);
  }

  async opensDm(other: string): Promise<string> {
    const options = { preset: Preset.TrustedPrivateChat, is_direct: true, invite: [other], initial_state: [ENCRYPTION] };
    const { room_id: room } = await this.#client.createRoom(options);
    while (this.#client.getRoom(room)?.getMember(other)?.membership !== KnownMembership.Join) await sleep(20);
    return room;
  }

  /** `about` is the message that it replies to. */
  async says(room: string, body: string, about?: string): Promise<string> {
    return (await this.#client.sendMessage(room, { msgtype: MsgType.Text, body, ...(about && replyTo(about)) })).event_id;
  }

  async asks(room: string, body: string, expected: string, about?: string): Promise<Exchange> {
    const began = performance.now();
    const request = await this.says(room, body, about);
    const reply = await this.hears(request, expected);
    return { ...reply, request, took: reply.at - began };
  }

  /** The next reply to a request. One that lacks `expected` is an error, so that no figure is that of a refusal. */
  async hears(request: string, expected: string): Promise<Reply> {
    if (!this.#replies.has(request)) await once(this.#arrivals, request, { signal: AbortSignal.timeout(2 * MINUTE) });
    const [reply, ...later] = this.#replies.get(request) ?? [];
    if (later.length > 0) this.#replies.set(request, later);
    else this.#replies.delete(request);
    if (!reply?.body.includes(expected)) throw new Error(`A reply lacks "${expected}": ${reply?.body}`);
    return reply;
  }

  /** The SDK keeps every event, and slows down with them. */
  forgets(room: string): void {
    this.#client.getRoom(room)?.resetLiveTimeline(null, null);
  }

  stop(): void {
    this.#client.stopClient();
  }
}
