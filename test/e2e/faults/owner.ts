import { randomBytes } from 'node:crypto';
import { linkIn } from '../../support/chat.ts';
import type { MatrixUser, Received } from '../../support/matrix-user.ts';
import { Browser } from './browser.ts';
import type { Chance } from './chance.ts';
import { Chat, type Conditions, Rewound } from './chat.ts';
import type { Request, Role } from './evidence.ts';
import type { Account } from './service.ts';

export interface Surroundings extends Conditions {
  botUrl(): string;
  room: string;
  onPost(): void;
  /** The visit to the OAuth provider, which gives a code. */
  consent(account: Account): string;
}

interface Person {
  user: MatrixUser;
  dm: string;
  account: Account;
  crossSigned: boolean;
}

type Wish = 'read' | 'search' | 'write';
/** Which of a round's requests the owner edits, and when. */
export type Edit = 'at the card' | 'at the approval' | 'too late' | 'not understood';

function wordsFor(kind: Wish) {
  const widget = kind === 'write' ? `w${randomBytes(6).toString('hex')}` : undefined;
  const text = { read: 'list my widgets', search: 'find widgets videos', write: `make a widgets called ${widget}` }[kind];
  return { kind, text, widget };
}

/** Goes through the whole flow as a patient person would: says each thing once, and reloads a page that fails. */
export class Owner {
  readonly user: MatrixUser;
  readonly dm: string;
  readonly account: Account;
  readonly crossSigned: boolean;
  rounds = 0;
  /** Reactions with which a cross-signed owner has tried to approve. */
  vainReactions = 0;
  readonly #chat: Chat;
  readonly #around: Surroundings;
  readonly #chance: Chance;
  /** Links that have done their work, and pairing codes that were sent. */
  readonly #spent = new Set<string>();
  #browser!: Browser;
  #method: 'key' | 'oauth' = 'key';

  constructor({ user, dm, account, crossSigned }: Person, around: Surroundings, chance: Chance) {
    this.user = user;
    this.dm = dm;
    this.account = account;
    this.crossSigned = crossSigned;
    this.#chat = new Chat(user, dm, around);
    this.#around = around;
    this.#chance = chance;
  }

  get requests() {
    return this.#chat.requests;
  }

  /** From an app that is not connected, through a card, reads and writes, to an app that is not connected. */
  round(place: 'dm' | 'room', method: 'key' | 'oauth', edit?: Edit) {
    return this.#throughRewinds(async () => {
      const room = place === 'dm' ? this.dm : this.#around.room;
      this.#browser = new Browser(this.#around.botUrl(), this.#around.onPost);
      this.#method = method;
      // So that room keys are in flight when faults strike, too.
      await this.user.act((client) => client.getCrypto()!.forceDiscardSession(room));
      const [first, ...others] = this.#chance.shuffled(['read', 'search', 'write'] as const);

      const waiting = await this.#chat.says(room, wordsFor(edit === 'at the card' ? 'write' : first));
      let card = await this.#expects(waiting, 'card');
      if (edit === 'at the card') {
        await this.#replaces(room, waiting, first, card);
        card = await this.#expects(waiting, 'card');
      }
      await this.#signsIn(linkIn(card));
      await this.#seesThrough(waiting);
      for (const kind of others) await this.#seesThrough(await this.#chat.says(room, wordsFor(kind)));
      await this.#writes(room, edit);
      if (method === 'oauth') await this.#readsTwiceAtOnce();
      await this.#disconnects();
      this.rounds++;
    });
  }

  /** The bot sends in order, so whatever it had left to say in these rooms comes before its answers to this. */
  hasLastWord() {
    return this.#throughRewinds(async () => {
      if (this.account.rewound) await this.#chat.persists('to be told of the older state', () => false);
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
    const hasEnded = (request: Request) => this.#chat.heard(request, 'ending').length > 0;
    // The room may not have had its line about the last two that ended.
    const recent = this.requests.indexOf(this.requests.filter(hasEnded).at(-2)!);
    for (const [at, request] of this.requests.entries())
      request.interrupted ||= at >= recent || (request.kind !== 'yes' && !hasEnded(request));
    await this.#commands(this.#around.room, 'status', '!status');
    await this.#commands(this.dm, 'cancel', '!cancel all');
    this.#browser = new Browser(this.#around.botUrl(), this.#around.onPost);
    await this.#chat.persists('to pair', async () => (await this.#opens('/settings')).page === 'settings');
    await this.#disconnects();
    this.account.rewound = false;
  }

  async #writes(room: string, edit: Edit | undefined) {
    const misread = edit === 'not understood';
    const request = await this.#chat.says(room, misread ? { kind: 'read', text: 'flibber the jabber' } : wordsFor('write'));
    if (misread) {
      await this.#expects(request, 'puzzlement');
      await this.#replaces(room, request, 'write');
    }
    if (edit === 'at the approval') await this.#replaces(room, request, 'write', await this.#expects(request, 'approval'));
    await this.#seesThrough(request);
    if (edit !== 'too late') return;
    const { text, widget } = wordsFor('write');
    request.neverWritten.push(widget!);
    await this.#chat.edits(room, request, text);
    await this.#expects(request, 'edit refused');
  }

  async #replaces(room: string, request: Request, kind: Wish, card?: Received) {
    const [wasAsked, words] = [request.due.approval !== undefined, wordsFor(kind)];
    if (request.widget) request.neverWritten.push(request.widget);
    await this.#chat.edits(room, Object.assign(request, words), words.text);
    // Only within one room is it certain that the edit comes first.
    if (wasAsked && room === this.dm) await this.#expects(await this.#says('late yes', card!), 'ending');
    if (card) await this.#chat.seesEnd(card);
  }

  /** Rooms are served side by side, so both calls want the one refresh token. */
  async #readsTwiceAtOnce() {
    const both = [this.#chat.says(this.dm, wordsFor('read')), this.#chat.says(this.#around.room, wordsFor('search'))];
    for (const request of await Promise.all(both)) await this.#expects(request, 'ending');
  }

  async #signsIn(link: string) {
    this.account.key = this.account.keyStem + randomBytes(4).toString('hex');
    await this.#chat.persists('to sign in', () => this.#triesToSignIn(link));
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
    await this.#chat.persists('to disconnect', async () => !(await this.#browser.disconnects()));
    this.account.disconnects++;
  }

  async #seesThrough(request: Request) {
    if (request.kind === 'write') {
      const card = await this.#expects(request, 'approval');
      let word = this.#chance.pick(['✅', '✅', 'yes', 'yes', '❌']);
      if (word === '✅' && this.crossSigned) {
        const told = this.#chat.notices('reaction refused');
        this.vainReactions++;
        await this.#chat.reacts(card, word);
        await this.#chat.persists('to hear that a reaction cannot approve', () => this.#chat.notices('reaction refused') > told);
        word = 'yes';
      }
      request.approved = word !== '❌';
      await (word === 'yes' ? this.#says('yes', card) : this.#chat.reacts(card, word));
    }
    await this.#expects(request, 'ending');
  }

  #says(kind: 'yes' | 'late yes', card: Received) {
    return this.#chat.says(this.dm, { kind, text: 'yes' }, { replyTo: card.id });
  }

  async #commands(room: string, kind: Request['kind'], text: string) {
    await this.#expects(await this.#chat.says(room, { kind, text }), 'ending');
  }

  /** Waits for one more such message. If the service has signed the owner out meanwhile, they sign in again. */
  async #expects(request: Request, role: Role): Promise<Received> {
    const due = (request.due[role] ?? 0) + 1;
    request.due[role] = due;
    await this.#chat.persists(`for the ${role} of "${request.text}"`, async () => {
      if (this.#chat.heard(request, role).length >= due) return true;
      const link = this.#chat.heard(request, 'reconnect card').map(linkIn).at(-1);
      if (link && !this.#spent.has(link) && (await this.#triesToSignIn(link))) this.#spent.add(link);
      return false;
    });
    return this.#chat.heard(request, role)[due - 1];
  }
}
