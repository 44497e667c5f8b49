import { HOUR, MINUTE, SECOND } from '../../core/clock.ts';
import { type Attachment, type FileRef, tooLarge } from '../../core/files.ts';
import type { Log } from '../../core/log.ts';
import { Refusal } from '../../core/refusal.ts';
import type { Files } from '../../store/files.ts';
import { Pump } from '../../store/pump.ts';
import type { Store } from '../../store/store.ts';
import type { BotSettings } from '../settings.ts';
import { CARRIED_TOPIC, type Carried, type ChatMessage, parsedCarried } from '../state/carried.ts';
import { roomById } from '../state/rooms.ts';
import { taskById } from '../state/tasks.ts';
import { saveUploadLimit } from '../state/upload-limit.ts';
import { MatrixFailure, type Transport } from '../transport.ts';
import { readPin } from '../trust/pins.ts';
import { doubtOf } from '../trust/proof.ts';
import { quotedIn } from './parse-event.ts';
import { MASK, maskContent } from './pasted-keys.ts';

interface Parts {
  store: Store;
  files: Files;
  transport: Transport;
  settings: BotSettings;
  log: Log;
}

/** Fetches the messages and files that requests want from the chat. It runs beside the Matrix device, as a worker may not. */
export class ChatFetcher {
  readonly #parts: Parts;
  readonly #pump: Pump;
  readonly #fetching = new Map<number, Promise<void>>();
  #limitDue = 0;

  constructor(parts: Parts) {
    this.#parts = parts;
    this.#pump = new Pump(() => this.#step(), parts.store.clock, parts.log);
  }

  get busy(): boolean {
    return this.#pump.busy || this.#fetching.size > 0;
  }

  async start(): Promise<void> {
    await this.#noteLimit();
    this.#pump.follow(this.#parts.store, CARRIED_TOPIC);
  }

  async stop(): Promise<void> {
    await this.#pump.stop();
    await Promise.all(this.#fetching.values());
  }

  async #step(): Promise<number> {
    const { store, log } = this.#parts;
    const busy = new Set(this.#fetching.keys());
    const rows = await store.db.selectFrom('carried').selectAll().where('wanted', 'in', ['message', 'file']).execute();
    for (const row of rows.filter(({ id }) => !busy.has(id)).map(parsedCarried)) {
      const fetching = this.#fetch(row).then(this.#pump.wake, (err: unknown) => {
        log.error({ err }, 'what was fetched from the chat cannot be stored');
        store.clock.after(SECOND, this.#pump.wake);
      });
      this.#fetching.set(
        row.id,
        fetching.finally(() => this.#fetching.delete(row.id)),
      );
    }
    if (store.clock.now() >= this.#limitDue) await this.#noteLimit();
    return this.#limitDue;
  }

  async #noteLimit(): Promise<void> {
    const { store, transport, log } = this.#parts;
    try {
      const bytes = await transport.uploadLimit();
      await store.write((tx) => saveUploadLimit(tx, bytes));
      this.#limitDue = store.clock.now() + HOUR;
    } catch (err) {
      log.warn({ err }, 'the homeserver did not say how large a file it takes');
      this.#limitDue = store.clock.now() + 5 * MINUTE;
    }
  }

  async #fetch(row: Carried): Promise<void> {
    const { store, log } = this.#parts;
    const attachment = row.wanted === 'file' ? row.message?.attachment : undefined;
    let change: Partial<Record<'file' | 'message' | 'problem', string>>;
    try {
      change = attachment
        ? { file: JSON.stringify(await this.#file(row, attachment)) }
        : { message: JSON.stringify(await this.#message(row)) };
    } catch (err) {
      if (!(err instanceof Refusal))
        log[err instanceof MatrixFailure ? 'warn' : 'error']({ err }, 'a fetch from the chat failed');
      const what = attachment ? `“${attachment.name}”` : 'the message that this is about';
      change = { problem: err instanceof Refusal ? err.message : `The homeserver did not give me ${what}. Please try again.` };
    }
    await store.write(async ({ db, notify }) => {
      // Not if the message has been deleted meanwhile.
      const same = db.updateTable('carried').where('id', '=', row.id).where('wanted', '=', row.wanted);
      await same.set({ ...change, wanted: null }).execute();
      notify(CARRIED_TOPIC);
    });
  }

  async #message({ room, event }: Carried): Promise<ChatMessage> {
    const { store, transport, settings } = this.#parts;
    const found = await transport.message(room, event);
    if (!found) {
      const why = 'it may be from before I joined, or its key never reached me';
      throw new Refusal('unavailable', `I can’t read the message that this is about: ${why}. Please send it to me yourself.`);
    }
    const { sender, content, encryption } = found;
    const { text, attachment } = quotedIn(maskContent(content, { isApp: () => false, wasAsked: true }));
    if (text?.includes(MASK)) throw new Refusal('denied', 'That message seems to hold a key, so I won’t pass it on.');
    if (text && text.length > settings.limits.message_characters)
      throw new Refusal(
        'too_large',
        `That message has more than the ${settings.limits.message_characters} characters that I read.`,
      );
    if (!text && !attachment) throw new Refusal('unavailable', 'The message that this is about has been deleted, or is empty.');
    const isBare = !encryption && (await roomById(store.db, room))?.encrypted === 1;
    return { sender, text, attachment, doubted: isBare || doubtOf(await readPin(store.db, sender), encryption) !== null };
  }

  async #file({ task }: Carried, attachment: Attachment): Promise<FileRef> {
    const { store, files, transport } = this.#parts;
    const refusal = tooLarge(attachment.name, attachment.size ?? 0);
    if (refusal) throw new Refusal('too_large', refusal);
    const workspace = (await taskById(store.db, task))?.workspace;
    if (!workspace) throw new Refusal('unavailable', 'The request has gone.');
    return files.inTurn(workspace, async () => {
      await files.admit(workspace);
      const bytes = await transport.download(attachment, this.#parts.settings.limits.file_seconds * SECOND);
      return files.keep({ workspace, holder: task }, { ...attachment, bytes });
    });
  }
}
