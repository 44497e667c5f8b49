import { fileContent } from '../../bot/cards/file.ts';
import { uploadMedia } from '../../bot/matrix/client/media.ts';
import { createLink, mintPath } from '../../connections/sign-in/links.ts';
import { beginPairing, pair } from '../../connections/sign-in/sessions.ts';
import { openWorkspace } from '../../connections/workspaces.ts';
import type { NewFile } from '../../core/files.ts';
import { seal } from '../../core/seal.ts';
import { consent } from '../../dev/servers/consent.ts';
import type { World } from './world.ts';
import { BOT, type Posted } from './world-matrix.ts';
import { keyOf } from './world-service.ts';

const isEdit = ({ content }: Posted) => content['m.relates_to']?.rel_type === 'm.replace';
const isCard = ({ content }: Posted) => /\/connect\//.test(content.body) && /The link is yours/.test(content.body);
const isApproval = ({ content }: Posted) => content.body.includes('This lapses in 30 minutes');
export const tokenIn = (posted: Posted | undefined) => /\/connect\/([\w-]+)/.exec(posted?.content.body)?.[1] as string;

/** A room, as a test looks at it. */
export class Room {
  readonly id: string;
  readonly #world: World;

  constructor(world: World, id: string) {
    this.#world = world;
    this.id = id;
  }

  /** Every event of the bot's, of whatever type. */
  get fromBot(): Posted[] {
    return this.#world.matrix.events.filter(({ room, sender }) => room === this.id && sender === BOT);
  }

  /** The bot's messages, without its edits. */
  get messages(): Posted[] {
    return this.fromBot.filter((event) => event.type === 'm.room.message' && !isEdit(event));
  }

  get texts(): string[] {
    return this.messages.map(({ content }) => content.body);
  }

  get last(): Posted {
    return this.messages.at(-1)!;
  }

  get files(): Posted[] {
    return this.messages.filter(({ content }) => content.filename);
  }

  get cards(): Posted[] {
    return this.messages.filter(isCard);
  }

  get approvals(): Posted[] {
    return this.messages.filter(isApproval);
  }

  /** The bot's messages that reply to the event or, from a DM, link to it. */
  repliesTo(event: string): Posted[] {
    return this.messages.filter(
      ({ content }) =>
        content['m.relates_to']?.['m.in_reply_to']?.event_id === event ||
        content.body.includes(`/${encodeURIComponent(event)}\n`),
    );
  }

  /** What is not a card, an approval or a file, as text. */
  answersTo(event: string): string[] {
    return this.repliesTo(event)
      .filter((reply) => !isCard(reply) && !isApproval(reply) && !reply.content.filename)
      .map(({ content }) => content.body);
  }

  /** The new contents, oldest first. */
  editsOf({ id }: Posted): any[] {
    return this.fromBot
      .filter((event) => isEdit(event) && event.content['m.relates_to'].event_id === id)
      .map(({ content }) => content['m.new_content']);
  }

  async changes(facts: object, { unseen = false } = {}) {
    this.#world.matrix.change(this.id, facts, unseen);
    await this.#world.settle();
  }
}

interface Saying {
  in?: Room;
  /** In a shared room a message mentions the bot, unless this is false. */
  mention?: boolean;
  replyTo?: string;
  thread?: string;
  content?: object;
  /** One of their `devices`, where it is not the first. */
  from?: string;
  /** It is sent unencrypted, whatever the room. */
  plain?: boolean;
  /** Its relation lies outside the ciphertext. */
  outerRelation?: boolean;
}

interface SigningIn {
  account?: string;
  /** The newest link that the person was sent, unless given. */
  token?: string;
  levels?: { reads: string; writes: string };
  /** What is typed on the page, for an app that is not one of the world's own. */
  secrets?: Record<string, string>;
  fields?: Record<string, string>;
  /** They sign in on a stand-in's own page, as `account`. */
  oauth?: boolean;
  /** As the page had it, where it showed a change of spec or digest. */
  revision?: string;
}

/** Somebody in Matrix, with a browser. Each act waits until the bot has done all that follows from it. */
export class Person {
  readonly id: string;
  readonly #world: World;
  #dm: Room | undefined;
  #session: any;
  /** The name of their cross-signing identity, if they have one. */
  identity: string | undefined;
  /** Each device's name, with the identities that have signed it. */
  devices: Record<string, string[]> = { laptop: [] };

  constructor(world: World, name: string) {
    this.#world = world;
    this.id = `@${name}:test`;
  }

  /** Their first DM with the bot, made when it is first needed. */
  get dm(): Room {
    this.#dm ??= this.dms[0] ?? this.#world.room([this]);
    return this.#dm;
  }

  /** The rooms that hold just them and the bot, now. */
  get dms(): Room[] {
    const rooms = [...this.#world.matrix.rooms].filter(([, { members }]) => members.length === 2 && members.includes(this.id));
    return rooms.map(([id]) => new Room(this.#world, id));
  }

  /** Makes a new identity on that device, as when cross-signing is set up or reset. */
  async setsUpIdentity(identity: string, device = 'laptop') {
    this.identity = identity;
    this.devices[device] = [...(this.devices[device] ?? []), identity];
    this.#world.matrix.unsynced.push({ kind: 'keys', user: this.id, keys: this.#keys });
    await this.#world.settle();
  }

  get #keys() {
    return {
      identity: this.identity ? { master: `master of ${this.identity}`, selfSigning: this.identity } : undefined,
      devices: Object.entries(this.devices).map(([name, signedBy]) => ({ name, signedBy, ed25519: name, curve25519: name })),
    };
  }

  /** Does not wait. */
  sends(body: string, saying: Saying = {}): string {
    const { in: room = this.dm, mention = room.id !== this.#dm?.id, replyTo, thread, content } = saying;
    const reply = replyTo && { 'm.in_reply_to': { event_id: replyTo } };
    const relation = thread
      ? { rel_type: 'm.thread', event_id: thread, is_falling_back: !reply, 'm.in_reply_to': { event_id: replyTo ?? thread } }
      : reply;
    const mentions = { user_ids: mention ? [BOT] : [] };
    return this.#post(
      room,
      'm.room.message',
      {
        msgtype: 'm.text',
        body,
        'm.mentions': mentions,
        'm.relates_to': relation,
        ...content,
      },
      saying,
    );
  }

  edits(event: string, body: string, saying: Saying = {}): Promise<string> {
    const { in: room = this.dm, mention = room.id !== this.#dm?.id } = saying;
    const fresh = { msgtype: 'm.text', body, 'm.mentions': { user_ids: mention ? [BOT] : [] } };
    const content = { 'm.new_content': fresh, 'm.relates_to': { rel_type: 'm.replace', event_id: event } };
    return this.says(`* ${body}`, { ...saying, mention: false, content });
  }

  says(body: string, saying?: Saying): Promise<string> {
    return this.#settled(this.sends(body, saying));
  }

  /** Sends a file, with a caption or alone. */
  async shares(file: NewFile, caption?: string, saying: Saying = {}): Promise<string> {
    const { matrix } = this.#world;
    const { encrypted } = matrix.rooms.get((saying.in ?? this.dm).id)!;
    const content = fileContent(await uploadMedia(matrix.repository, file, encrypted, 0));
    return this.says('', { ...saying, content: { ...content, body: caption ?? file.name, ...saying.content } });
  }

  /** Says something in the DM, and returns the bot's one reply to it. */
  async asks(body: string, saying?: Saying): Promise<string> {
    const answers = this.dm.answersTo(await this.says(body, saying));
    if (answers.length !== 1)
      throw new Error(`"${body}" got ${answers.length} answers. The DM holds:\n${this.dm.texts.join('\n---\n')}`);
    return answers[0];
  }

  reacts({ room, id }: Posted, key: string, saying?: Saying): Promise<string> {
    return this.#settled(
      this.#post({ id: room }, 'm.reaction', { 'm.relates_to': { rel_type: 'm.annotation', event_id: id, key } }, saying),
    );
  }

  redacts(event: string, room = this.dm): Promise<string> {
    return this.#settled(this.#post(room, 'm.room.redaction', { redacts: event }));
  }

  /** A paired browser's session. */
  async browser() {
    this.#session ??= this.#world.store.write(async (tx) => {
      const { session } = await beginPairing(tx, 'Firefox on Linux', null);
      return ((await pair(tx, this.id, session.code!)) as any).session;
    });
    return this.#session;
  }

  get newestToken(): string {
    return tokenIn(
      this.#world.matrix.events.findLast((event) => event.sender === BOT && event.audience.includes(this.id) && tokenIn(event)),
    );
  }

  /** Does what the connect page does, and does not wait. */
  async submits(
    app: string,
    {
      token = this.newestToken,
      levels = { reads: 'allow', writes: 'ask' },
      fields = {},
      oauth,
      account,
      revision,
      ...given
    }: SigningIn = {},
  ) {
    const { signIn } = this.#world.connections;
    const session = await this.browser();
    const form = { app, method: oauth ? ('oauth' as const) : ('key' as const), fields, revision, levels: levels as any };
    const { key, publicKey, binding } = await signIn.prepare(token, session, form);
    if (oauth) {
      const authorize = await signIn.beginOAuth(token, session, { ...form, key, secrets: {} });
      return signIn.finishOAuth(session, await consent(authorize, account));
    }
    const secrets = {};
    for (const [name, secret] of Object.entries(given.secrets ?? { api_key: keyOf(account ?? this.id.slice(1, -5)) }))
      secrets[name] = await seal(publicKey, binding, name, secret);
    return signIn.submitKey(token, session, { ...form, key, secrets });
  }

  async signsIn(app: string, signingIn?: SigningIn) {
    return this.#settled(await this.submits(app, signingIn));
  }

  /** A link from Settings, which belongs to no card. */
  settingsToken(app: string, purpose: 'add' | 'switch' = 'add'): Promise<string> {
    return this.#world.store.write(async (tx) => {
      const link = await createLink(tx, { workspace: (await openWorkspace(tx, this.id)).id, purpose, apps: [{ name: app }] });
      return (await mintPath(tx, link)).split('/')[2];
    });
  }

  async connects(app: string, signingIn?: SigningIn) {
    return this.signsIn(app, { ...signingIn, token: await this.settingsToken(app) });
  }

  workspace() {
    return this.#world.store.write((tx) => openWorkspace(tx, this.id));
  }

  #post(
    { id }: { id: string },
    type: string,
    content: object,
    { from = 'laptop', plain, outerRelation = false }: Saying = {},
  ): string {
    const { matrix, options } = this.#world;
    const keys = options.checksDevices === false ? undefined : this.#keys;
    const encrypted = matrix.rooms.get(id)!.encrypted && !plain && type !== 'm.room.redaction';
    const encryption = encrypted ? { outerRelation, keys, device: keys?.devices.find(({ name }) => name === from) } : undefined;
    const event = matrix.post(id, this.id, type, content, { encryption });
    void this.#world.sync();
    return event;
  }

  async #settled<T>(result: T): Promise<T> {
    await this.#world.settle();
    return result;
  }
}
