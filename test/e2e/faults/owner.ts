import { randomBytes } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { MINUTE } from '../../../core/clock.ts';
import { ASSISTANT, linkIn, saidAbout } from '../../support/chat.ts';
import type { MatrixUser, Received, Saying } from '../../support/matrix-user.ts';
import { Browser } from './browser.ts';
import type { Chance } from './chance.ts';
import { type Request, roleOf } from './check.ts';
import type { Account } from './service.ts';

/** For one step, with no new fault. */
const PATIENCE = 3 * MINUTE;

interface Surroundings {
  botUrl: string;
  room: string;
  /** When the latest fault ended. */
  calmSince: number;
  /** Runs the work while the homeserver is up: people's own clients are not on trial. */
  online<T>(work: () => Promise<T>): Promise<T>;
  onPost(): void;
}

/** Goes through the whole flow as a patient person would: says each thing once, and reloads a page that fails. */
export class Owner {
  readonly requests: Request[] = [];
  readonly user: MatrixUser;
  readonly dm: string;
  readonly account: Account;
  rounds = 0;
  readonly #around: Surroundings;
  readonly #chance: Chance;

  constructor(user: MatrixUser, dm: string, account: Account, around: Surroundings, chance: Chance) {
    this.user = user;
    this.dm = dm;
    this.account = account;
    this.#around = around;
    this.#chance = chance;
  }

  /** From an app that is not connected, through a card, reads and a write, to an app that is not connected. */
  async round(place: 'dm' | 'room') {
    const room = place === 'dm' ? this.dm : this.#around.room;
    const browser = new Browser(this.#around.botUrl, this.#around.onPost);
    // So that room keys are in flight when faults strike, too.
    await this.user.act((client) => client.getCrypto()!.forceDiscardSession(room));
    const [first, ...others] = this.#chance.shuffled(['read', 'search', 'write', 'write'] as const);

    const waiting = await this.#asks(room, first, true);
    await this.#signsIn(browser, linkIn(await this.#hears(waiting, 'card')));
    await this.#seesThrough(waiting);
    for (const kind of others) await this.#seesThrough(await this.#asks(room, kind));
    await this.#persists('to disconnect', async () => !(await browser.disconnects()));
    this.rounds++;
  }

  /** The bot sends in order, so whatever it had left to say in these rooms comes before its answers to this. */
  async hasLastWord() {
    for (const room of [this.#around.room, this.dm]) await this.#hears(await this.#says(room, 'last', '!status'), 'ending');
  }

  async #asks(room: string, kind: 'read' | 'search' | 'write', needsCard = false) {
    const widget = kind === 'write' ? `w${randomBytes(6).toString('hex')}` : undefined;
    const text = { read: 'list my widgets', search: 'find widgets videos', write: `make a widgets called ${widget}` }[kind];
    return Object.assign(await this.#says(room, kind, text), { widget, needsCard });
  }

  async #signsIn(browser: Browser, link: string) {
    this.account.key = this.account.keyStem + randomBytes(4).toString('hex');
    let sent: string | undefined;
    await this.#persists('to sign in', async () => {
      const shown = await browser.opens(link);
      if (shown.page === 'form') await browser.submitsKey(link, shown.app, this.account.key);
      if (shown.page === 'pairing' && shown.code !== sent) {
        sent = shown.code;
        await this.#hears(await this.#says(this.dm, 'pair', shown.code), 'ending');
      }
      return shown.page === 'used';
    });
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

  async #says(room: string, kind: Request['kind'], text: string, saying: Saying = {}) {
    const shared = room !== this.dm;
    const id = await this.#around.online(() => this.user.says(room, text, { ...saying, mention: shared ? ASSISTANT : [] }));
    this.requests.push({ id, kind, text, shared });
    return this.requests.at(-1)!;
  }

  async #hears(request: Request, role: ReturnType<typeof roleOf>): Promise<Received> {
    const heard = () => saidAbout(this.user, request.id).find((event) => roleOf(event) === role);
    await this.#persists(`for the ${role} of "${request.text}"`, async () => heard() !== undefined);
    return heard()!;
  }

  async #persists(what: string, attempt: () => Promise<boolean>) {
    const began = Date.now();
    let trouble = '';
    const failed = (error: Error) => {
      trouble = ` Last: ${error.message}`;
      return sleep(100, false);
    };
    while (!(await attempt().catch(failed))) {
      if (Date.now() > Math.max(began, this.#around.calmSince) + PATIENCE)
        throw new Error(`${this.user.id} waited in vain ${what}.${trouble}`);
      await sleep(25);
    }
  }
}
