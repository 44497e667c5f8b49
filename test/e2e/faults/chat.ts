import { setTimeout as sleep } from 'node:timers/promises';
import { MINUTE } from '../../../core/clock.ts';
import { ASSISTANT, saidAbout } from '../../support/chat.ts';
import type { MatrixUser, Received, Saying } from '../../support/matrix-user.ts';
import { type Request, type Role, withRole } from './evidence.ts';

/** For one step, with no new fault. */
const PATIENCE = 3 * MINUTE;

export interface Conditions {
  /** When the latest fault ended. */
  calmSince: number;
  /** Runs the work while the homeserver is up: people's own clients are not on trial. */
  online<T>(work: () => Promise<T>): Promise<T>;
}

/** The bot has said that it went back to an older state, so whatever the owner was doing is over. */
export class Rewound extends Error {}

/** An owner's side of the conversation: what they say, which is recorded, and their waiting. */
export class Chat {
  readonly requests: Request[] = [];
  readonly #user: MatrixUser;
  readonly #dm: string;
  readonly #conditions: Conditions;
  #rewindsSeen = 0;

  constructor(user: MatrixUser, dm: string, conditions: Conditions) {
    this.#user = user;
    this.#dm = dm;
    this.#conditions = conditions;
  }

  async says(room: string, words: Pick<Request, 'kind' | 'text' | 'widget'>, saying: Saying = {}) {
    const id = await this.#conditions.online(() => this.#user.says(room, words.text, { ...saying, ...this.#addressIn(room) }));
    const request: Request = { ...words, id, shared: room !== this.#dm, due: {}, edits: [], neverWritten: [] };
    this.requests.push(request);
    return request;
  }

  async edits(room: string, { id, edits }: Request, text: string) {
    edits.push(await this.#conditions.online(() => this.#user.edits(room, id, text, this.#addressIn(room))));
  }

  reacts({ id }: Received, key: string) {
    return this.#conditions.online(() => this.#user.reacts(this.#dm, id!, key));
  }

  heard({ id }: Request, role: Role) {
    return withRole(saidAbout(this.#user, id), role);
  }

  /** Of the messages that are about no request. */
  notices(role: Role) {
    return withRole(this.#user.messages(this.#dm), role).length;
  }

  seesEnd({ id }: Received) {
    const isEnd = ({ content }: Received) =>
      content['m.relates_to']?.event_id === id && /Withdrawn|Cancelled/.test(content['m.new_content']?.body);
    return this.persists(`for the end of the card ${id}`, () => this.#user.messages(this.#dm, ASSISTANT).some(isEnd));
  }

  /** Tries until it works. Throws `Rewound` when the bot says that it has gone back. */
  async persists(what: string, attempt: () => boolean | Promise<boolean>) {
    const began = Date.now();
    let trouble = '';
    for (;;) {
      if (this.notices('rewind notice') > this.#rewindsSeen) {
        this.#rewindsSeen = this.notices('rewind notice');
        throw new Rewound();
      }
      try {
        if (await attempt()) return;
      } catch (error) {
        if (error instanceof Rewound) throw error;
        trouble = ` Last: ${(error as Error).message}`;
        await sleep(100);
      }
      if (Date.now() > Math.max(began, this.#conditions.calmSince) + PATIENCE)
        throw new Error(`${this.#user.id} waited in vain ${what}.${trouble}`);
      await sleep(25);
    }
  }

  #addressIn(room: string) {
    return { mention: room === this.#dm ? [] : ASSISTANT };
  }
}
