import { randomBytes } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { MINUTE } from '../../../core/clock.ts';
import { ASSISTANT, linkIn, saidAbout } from '../../support/chat.ts';
import type { MatrixUser, Received, Saying } from '../../support/matrix-user.ts';
import { Browser } from './browser.ts';
import type { Chance } from './chance.ts';
import { type Request, type Role, roleOf } from './evidence.ts';
import type { Account } from './service.ts';

/** For one step, with no new fault. */
const PATIENCE = 3 * MINUTE;

export interface Surroundings {
  botUrl(): string;
  room: string;
  /** When the latest fault ended. */
  calmSince: number;
  /** Runs the work while the homeserver is up: people's own clients are not on trial. */
  online<T>(work: () => Promise<T>): Promise<T>;
  onPost(): void;
  /** The visit to the OAuth provider, which gives a code. */
  consent(account: Account): string;
}

/** The bot has said that it went back to an older state, so whatever the owner was doing is over. */
class Rewound extends Error {}

/** Goes through the whole flow as a patient person would: says each thing once, and reloads a page that fails. */
export class Owner {
  readonly requests: Request[] = [];
  readonly user: MatrixUser;
  readonly dm: string;
  readonly account: Account;
  rounds = 0;
  readonly #around: Surroundings;
  readonly #chance: Chance;
  /** Links that have done their work, and pairing codes that were sent. */
  readonly #spent = new Set<string>();
  #browser!: Browser;
  #method: 'key' | 'oauth' = 'key';
  #rewindsSeen = 0;

  constructor(user: MatrixUser, dm: string, account: Account, around: Surroundings, chance: Chance) {
    this.user = user;
    this.dm = dm;
    this.account = account;
    this.#around = around;
    this.#chance = chance;
  }

  /** From an app that is not connected, through a card, reads and writes, to an app that is not connected. */
  round(place: 'dm' | 'room', method: 'key' | 'oauth') {
    return this.#throughRewinds(async () => {
      const room = place === 'dm' ? this.dm : this.#around.room;
      this.#browser = new Browser(this.#around.botUrl(), this.#around.onPost);
      this.#method = method;
      // So that room keys are in flight when faults strike, too.
      await this.user.act((client) => client.getCrypto()!.forceDiscardSession(room));
      const [first, ...others] = this.#chance.shuffled(['read', 'search', 'write', 'write'] as const);

      const waiting = await this.#asks(room, first, 1);
      await this.#signsIn(linkIn(await this.#hears(waiting, 'card')));
      await this.#seesThrough(waiting);
      for (const kind of others) await this.#seesThrough(await this.#asks(room, kind));
      if (method === 'oauth') await this.#readsTwiceAtOnce();
      await this.#disconnects();
      this.rounds++;
    });
  }

  /** The bot sends in order, so whatever it had left to say in these rooms comes before its answers to this. */
  hasLastWord() {
    return this.#throughRewinds(async () => {
      if (this.account.rewound) await this.#persists('to be told of the older state', async () => false);
      for (const room of [this.#around.room, this.dm]) await this.#commands(room, 'status', '!status');
    });
  }

  async #throughRewinds(work: () => Promise<void>) {
    for (let again = false; ; again = true) {
      try {
        if (again) await this.#startsAfresh();
        return await work();
      } catch (error) {
        if (!(error instanceof Rewound)) throw error;
      }
    }
  }

  /** Gives up on what was open, and clears away whatever the older state holds. */
  async #startsAfresh() {
    const ended = this.requests.filter((request) => this.#heard(request, 'ending').length > 0);
    // The room may not have had its line about the last ones yet.
    const over = new Set(ended.slice(0, -2));
    for (const request of this.requests) request.interrupted ||= !over.has(request) && request.kind !== 'yes';
    await this.#commands(this.#around.room, 'status', '!status');
    await this.#commands(this.dm, 'cancel', '!cancel all');
    this.#browser = new Browser(this.#around.botUrl(), this.#around.onPost);
    await this.#persists('to pair', async () => (await this.#opens('/settings')).page === 'settings');
    await this.#disconnects();
    this.account.rewound = false;
  }

  async #asks(room: string, kind: 'read' | 'search' | 'write', cards = 0) {
    const widget = kind === 'write' ? `w${randomBytes(6).toString('hex')}` : undefined;
    const text = { read: 'list my widgets', search: 'find widgets videos', write: `make a widgets called ${widget}` }[kind];
    return Object.assign(await this.#says(room, kind, text), { widget, cards, approvals: Number(kind === 'write') });
  }

  /** Rooms are served side by side, so both calls want the one refresh token. */
  async #readsTwiceAtOnce() {
    const both = await Promise.all([this.#asks(this.dm, 'read'), this.#asks(this.#around.room, 'search')]);
    for (const request of both) await this.#hears(request, 'ending');
  }

  async #signsIn(link: string) {
    this.account.key = this.account.keyStem + randomBytes(4).toString('hex');
    await this.#persists('to sign in', () => this.#triesToSignIn(link));
  }

  async #triesToSignIn(link: string) {
    const shown = await this.#opens(link);
    if (shown.page !== 'form') return shown.page === 'used';
    if (this.#method === 'key') await this.#browser.submitsKey(link, shown.app, this.account.key);
    else await this.#browser.signsInWithOAuth(link, shown.app, () => this.#around.consent(this.account));
    return false;
  }

  async #opens(link: string) {
    const shown = await this.#browser.opens(link);
    if (shown.page === 'pairing' && !this.#spent.has(shown.code)) {
      this.#spent.add(shown.code);
      await this.#commands(this.dm, 'pair', shown.code);
    }
    return shown;
  }

  async #disconnects() {
    await this.#persists('to disconnect', async () => !(await this.#browser.disconnects()));
    this.account.disconnects++;
  }

  async #seesThrough(request: Request) {
    if (request.kind === 'write') {
      const { id: card } = await this.#hears(request, 'approval');
      const word = this.#chance.pick(['✅', '✅', 'yes', 'yes', '❌']);
      request.approved = word !== '❌';
      if (word === 'yes') await this.#says(this.dm, 'yes', word, { replyTo: card });
      else await this.#around.online(() => this.user.reacts(this.dm, card!, word));
    }
    await this.#hears(request, 'ending');
  }

  async #commands(room: string, kind: Request['kind'], text: string) {
    await this.#hears(await this.#says(room, kind, text), 'ending');
  }

  async #says(room: string, kind: Request['kind'], text: string, saying: Saying = {}) {
    const shared = room !== this.dm;
    const id = await this.#around.online(() => this.user.says(room, text, { ...saying, mention: shared ? ASSISTANT : [] }));
    this.requests.push({ id, kind, text, shared });
    return this.requests.at(-1)!;
  }

  #heard({ id }: Request, role: Role) {
    return saidAbout(this.user, id).filter((event) => roleOf(event) === role);
  }

  /** If the service has signed the owner out meanwhile, they sign in again. */
  async #hears(request: Request, role: Role): Promise<Received> {
    await this.#persists(`for the ${role} of "${request.text}"`, async () => {
      if (this.#heard(request, role).length > 0) return true;
      const link = this.#heard(request, 'reconnect card').map(linkIn).at(-1);
      if (link && !this.#spent.has(link) && (await this.#triesToSignIn(link))) this.#spent.add(link);
      return false;
    });
    return this.#heard(request, role).at(-1)!;
  }

  async #persists(what: string, attempt: () => Promise<boolean>) {
    const began = Date.now();
    let trouble = '';
    const failed = (error: Error) => {
      if (error instanceof Rewound) throw error;
      trouble = ` Last: ${error.message}`;
      return sleep(100, false);
    };
    for (;;) {
      const rewinds = this.user.messages(this.dm, ASSISTANT).filter((event) => roleOf(event) === 'rewind notice').length;
      if (rewinds > this.#rewindsSeen) {
        this.#rewindsSeen = rewinds;
        throw new Rewound();
      }
      if (await attempt().catch(failed)) return;
      if (Date.now() > Math.max(began, this.#around.calmSince) + PATIENCE)
        throw new Error(`${this.user.id} waited in vain ${what}.${trouble}`);
      await sleep(25);
    }
  }
}
