import { type Delivery, linkOn, type Message } from '../../core/cards.ts';
import { HOUR, SECOND } from '../../core/clock.ts';
import { digest } from '../../core/ids.ts';
import { ifRefused } from '../../core/refusal.ts';
import { md } from '../../core/text/markdown.ts';
import { type Files, unneededFiles } from '../../store/files.ts';
import type { Store, Tx } from '../../store/store.ts';
import type { BotSettings } from '../settings.ts';
import { listDms, noteRoom, partnerOf, roomById } from '../state/rooms.ts';
import { type Content, ifMatrixRefuses, MatrixFailure, type Transport } from '../transport.ts';
import { type Pin, readPin } from '../trust/pins.ts';
import { awaitsUpload, enqueue, fileIn, OUTBOX_TOPIC, type OutboxRow, type Payload, releaseEdits, rowByKey } from './outbox.ts';
import { nextStamp } from './stamp.ts';

/** Synapse remembers a transaction id for 24 hours. */
const TRANSACTIONS_REMEMBERED = 23 * HOUR;
/** How far the homeserver's clock may lag behind ours. */
const CLOCK_SLACK = HOUR;
/** An invitation that keeps failing, as when the owner's own server is down, means that they cannot be reached. */
const DM_ATTEMPTS = 8;

export interface DeliveryParts {
  store: Store;
  files: Files;
  transport: Transport;
  settings: BotSettings;
  render(message: Message, delivery: Delivery): Content;
  /** A URL for a connect link that is about to be posted in `room`. Unless `fresh`, it lapses with those posted before. */
  mintUrl(tx: Tx, link: string, options: { room: string; fresh: boolean }): Promise<string>;
}

/** Makes one attempt at one outbox row. What it throws leaves the row to be tried again or given up. */
export class OutboxDelivery {
  readonly #parts: DeliveryParts;

  constructor(parts: DeliveryParts) {
    this.#parts = parts;
  }

  async deliver(row: OutboxRow): Promise<void> {
    const { store, transport } = this.#parts;
    const { payload } = row;
    if (payload.kind === 'message' || payload.kind === 'edit') return this.#post(row, payload);
    const room = row.room ?? '';
    if (payload.kind === 'state') await transport.setState(room, payload.type, payload.stateKey, payload.content);
    else if (payload.kind === 'redact') await transport.redact(room, payload.event);
    else if (payload.kind === 'join') await transport.join(room, payload.via);
    else await transport[payload.kind](room);
    await store.write(async (tx) => {
      await markDone(tx, row);
      if (payload.kind === 'state' && payload.done) await followUp(tx, row, 'done', payload.done);
    });
  }

  /** The row cannot be delivered as it stands, so its user hears of it some other way. */
  async giveUp(row: OutboxRow): Promise<void> {
    const { payload } = row;
    await this.#parts.store.write(async (tx) => {
      await markDone(tx, row);
      if ('refused' in payload && payload.refused) await followUp(tx, row, 'refused', payload.refused);
      if (payload.kind !== 'message' || row.urgency === 'other') return;
      if (awaitsUpload(row)) {
        const markdown = md`I could not send “${fileIn(row)?.ref.name ?? ''}”: the homeserver did not take it. Please ask again, or open it in its app.`;
        await followUp(tx, row, 'unsent', { ...payload.message, card: { kind: 'text', markdown } });
      } else if (!row.room) await lineInRoom(tx, row, payload.message, 'unreachable');
      else if (payload.message.tone !== 'notice') await followUp(tx, row, 'privately', redirected(row, payload.message));
    });
  }

  async #post(row: OutboxRow, payload: Payload & { message: Message }): Promise<void> {
    const { store, transport, render } = this.#parts;
    const { message } = payload;
    const original = payload.kind === 'edit' ? await rowByKey(store.db, payload.of) : undefined;
    const pin = row.room ? undefined : await readPin(store.db, row.user_id);
    const room =
      payload.kind === 'edit'
        ? await this.#stillPrivate(original, pin)
        : await (row.room ? this.#sharedRoom(row, row.room) : this.#privateRoom(row, message, pin));
    if (!room) return this.giveUp(row);
    if (await this.#uploaded(row, message, room)) return;

    const txnId = digest(row.key).slice(0, 32);
    const remembered =
      row.tried_room === room &&
      row.tried_device === transport.deviceId &&
      store.clock.now() - (row.tried_at ?? 0) < TRANSACTIONS_REMEMBERED;
    const earlier = remembered ? undefined : await this.#findEarlier(row, txnId);
    const sent = earlier ?? { room, event: '' };
    if (!earlier) {
      const attempt = await store.write(async (tx) => {
        const tried = { tried_at: remembered ? row.tried_at : tx.now, tried_device: transport.deviceId, tried_room: room };
        const kept = await tx.db
          .updateTable('outbox')
          .set(tried)
          .where('id', '=', row.id)
          .where('done_at', 'is', null)
          .returning('id')
          .executeTakeFirst();
        return kept && { delivery: await this.#deliveryOf(tx, message, room, original), stamp: await nextStamp(tx) };
      });
      // A newer edit or card has taken its place.
      if (!attempt) return;
      const readers = pin && !message.anyDevice ? { user: row.user_id, selfSigning: pin.identity.selfSigning } : undefined;
      sent.event = await transport.send(room, render(message, attempt.delivery), txnId, readers, attempt.stamp);
    }
    const asks = payload.kind === 'message' && message.card.kind === 'approval';
    const shownAt = asks ? await transport.sentAt(sent.room, sent.event).catch(ifMatrixRefuses) : undefined;
    await store.write(async (tx) => {
      await markDone(tx, row, sent.event, shownAt);
      if (payload.kind === 'message' && payload.pointer && sent.room !== message.origin?.room)
        await lineInRoom(tx, row, message, 'pointer');
    });
  }

  /** Uploads the row's file, if that is still to do, and says whether it was. The next attempt checks the room again, and sends. */
  async #uploaded(row: OutboxRow, message: Message, room: string): Promise<boolean> {
    const { store, files, transport, settings } = this.#parts;
    const file = fileIn(row);
    if (!file || file.uploaded) return false;
    const { workspace, ref } = file;
    const encrypted = (await roomById(store.db, room))?.encrypted === 1 || (await transport.room(room))?.encrypted === true;
    const uploaded = await files.inTurn(workspace, async () => {
      const bytes = await files.read(workspace, ref).catch(ifRefused('unavailable'));
      if (!bytes) throw new MatrixFailure('refused', 'The file has gone.');
      return transport.upload({ ...ref, bytes }, encrypted, settings.limits.file_seconds * SECOND);
    });
    const payload = JSON.stringify({
      ...row.payload,
      message: { ...message, card: { ...message.card, file: { ...file, uploaded } } },
    });
    await store.write(({ db }) => db.updateTable('outbox').set({ payload, failures: 0 }).where('id', '=', row.id).execute());
    return true;
  }

  async #deliveryOf(tx: Tx, { card, origin }: Message, room: string, original: OutboxRow | undefined): Promise<Delivery> {
    const link = linkOn(card);
    return {
      room,
      originName: origin && origin.room !== room ? ((await roomById(tx.db, origin.room))?.name ?? undefined) : undefined,
      url: link && (await this.#parts.mintUrl(tx, link, { room, fresh: !original })),
      replaces: original?.event_id ?? undefined,
    };
  }

  /** Where the homeserver would no longer recognise a retry, the room itself says whether an earlier attempt arrived. */
  async #findEarlier({ tried_room, tried_at }: OutboxRow, txnId: string): Promise<{ room: string; event: string } | undefined> {
    if (tried_room === null || tried_at === null) return undefined;
    const event = await this.#parts.transport.find(tried_room, txnId, tried_at - CLOCK_SLACK).catch(ifMatrixRefuses);
    return event ? { room: tried_room, event } : undefined;
  }

  /** A rule speaks for its owner only in a room that they are still in. */
  async #sharedRoom({ urgency, user_id, tried_room }: OutboxRow, room: string): Promise<string | undefined> {
    // An earlier attempt may have arrived.
    if (urgency !== 'rule' || tried_room === room) return room;
    return (await this.#parts.transport.room(room))?.members.includes(user_id) ? room : undefined;
  }

  /** A room that the server says, now, is this user's DM: the one that asked if it is, else another, else a new one. */
  async #privateRoom(
    { user_id, tried_room, failures }: OutboxRow,
    { origin }: Message,
    pin: Pin | undefined,
  ): Promise<string | undefined> {
    const { store, transport, settings } = this.#parts;
    const known = await listDms(store.db, user_id);
    for (const room of new Set([...known.filter((dm) => dm === origin?.room || dm === tried_room), ...known])) {
      if (await this.#isDm(room, user_id, pin)) return room;
    }
    const made = await transport.createDm(user_id).catch((error: unknown) => {
      const passing = error instanceof MatrixFailure && error.kind === 'transient';
      throw passing && failures >= DM_ATTEMPTS ? new MatrixFailure('refused', error.message) : error;
    });
    const facts = await transport.room(made);
    await store.write((tx) => noteRoom(tx, settings, made, facts));
    return partnerOf(facts, settings.user) === user_id ? made : undefined;
  }

  async #stillPrivate(original: OutboxRow | undefined, pin: Pin | undefined): Promise<string | undefined> {
    if (!original?.event_id || !original.tried_room) return undefined;
    return (await this.#isDm(original.tried_room, original.user_id, pin)) ? original.tried_room : undefined;
  }

  /** For an owner with a pin, only an encrypted one will do. */
  async #isDm(room: string, user: string, pin: Pin | undefined): Promise<boolean> {
    const { store, transport, settings } = this.#parts;
    const facts = await transport.room(room);
    if (partnerOf(facts, settings.user) === user) return !pin || facts?.encrypted === true;
    await store.write((tx) => noteRoom(tx, settings, room, facts));
    return false;
  }
}

/** What a rule says answers no message, so in the DM it needs a word on where it comes from. */
function redirected({ urgency }: OutboxRow, message: Message): Message {
  const lead = 'One of your rules could not post this in its room, which you or I may have left. !rules lists your rules.';
  return urgency === 'rule' && message.card.kind === 'text' ? { ...message, card: { ...message.card, lead } } : message;
}

async function markDone(tx: Tx, { id, task }: OutboxRow, event?: string, shown_at?: number): Promise<void> {
  await tx.db.updateTable('outbox').set({ done_at: tx.now, event_id: event, shown_at }).where('id', '=', id).execute();
  if (task) {
    await releaseEdits(tx, task);
    await unneededFiles(tx.db, tx.now).where('holder', '=', task).execute();
  }
  tx.notify(OUTBOX_TOPIC);
}

function followUp(tx: Tx, row: OutboxRow, purpose: string, message: Message): Promise<void> {
  const payload = { kind: 'message', message } as const;
  const room = row.payload.kind === 'state' && !message.origin ? (row.room ?? undefined) : undefined;
  return enqueue(tx, {
    key: `${row.key}:${purpose}`,
    room,
    user: row.user_id,
    task: row.task ?? undefined,
    urgency: row.urgency,
    payload,
  });
}

/** All that a shared room ever hears of something private. */
const LINES = {
  pointer: 'I’ve sent the answer to your DM.',
  unreachable: 'I can’t reach you privately. Please start a direct message with me, then ask again.',
};

async function lineInRoom(tx: Tx, row: OutboxRow, { origin, user }: Message, purpose: keyof typeof LINES): Promise<void> {
  const room = origin && (await roomById(tx.db, origin.room));
  if (!room || room.member_count < 2 || !row.task) return;
  const message: Message = { card: { kind: 'text', markdown: LINES[purpose] }, user, origin, tone: 'notice' };
  await enqueue(tx, {
    key: `${row.task}:${purpose}`,
    room: room.id,
    user,
    task: row.task,
    urgency: 'answer',
    payload: { kind: 'message', message },
  });
}
