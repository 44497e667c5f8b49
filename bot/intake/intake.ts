import { DAY } from '../../core/clock.ts';
import { randomId } from '../../core/ids.ts';
import { isOwner, standingOf } from '../../core/people.ts';
import { addJob } from '../../store/jobs/add-job.ts';
import type { Tx } from '../../store/store.ts';
import { enqueue } from '../outbox/outbox.ts';
import type { BotSettings } from '../settings.ts';
import { promptFor } from '../state/prompts.ts';
import { noteRoom, roomById } from '../state/rooms.ts';
import { addTask, type NewTask, queueOf, queueUrgently, type Task } from '../state/tasks.ts';
import type { Content, Incoming, Intake, RoomEvent } from '../transport.ts';
import { tellUnencryptedDm, tellUnencryptedMessage, tellUnsigned } from '../trust/notices.ts';
import { codeOf, noteKeys, type Pin, readPin, turnOn } from '../trust/pins.ts';
import { doubtOf } from '../trust/proof.ts';
import { hintAtDm, isAddressed } from './addressed.ts';
import { type EditProblem, redact, requestAt, supersede } from './amendments.ts';
import { type ParsedEvent, parseEvent } from './parse-event.ts';
import { MASK, maskContent } from './pasted-keys.ts';
import { findPointed } from './pointed.ts';
import { measurePace } from './rate-limit.ts';
import { smallTalkOf } from './small-talk.ts';

/** What the intake must know of words before any job has read them. */
export interface Vocabulary {
  /** The lane in which an owner's message passes the queue, if it does. */
  laneOf(text: string): string | undefined;
  isApp(word: string): boolean;
  isYesOrNo(text: string): boolean;
  /** It asks for the check of devices to be turned on. */
  asksForPin(text: string): boolean;
}

type Spoken = Incoming & { kind: 'event' };
type Message = ParsedEvent & { kind: 'message' };

/** An event, with where it was said and the pin that it is held against. */
interface Heard {
  event: Spoken;
  task: Omit<NewTask, 'text'>;
  pin: Pin | undefined;
  encryptedRoom: boolean;
}

/** Turns what arrives from Matrix into tasks and jobs. */
export class TaskIntake implements Intake {
  readonly #settings: BotSettings;
  readonly #words: Vocabulary;

  constructor(settings: BotSettings, words: Vocabulary) {
    this.#settings = settings;
    this.#words = words;
  }

  isOwner(user: string): boolean {
    return isOwner(user, this.#settings.people);
  }

  mask(content: Content): Content {
    return maskContent(content, { isApp: this.#words.isApp, wasAsked: false });
  }

  async accept(tx: Tx, incoming: Incoming): Promise<void> {
    if (incoming.kind === 'room') return noteRoom(tx, this.#settings, incoming.room, incoming.facts);
    if (incoming.kind === 'keys') return void (await noteKeys(tx, incoming.user, incoming.keys));
    const { room, sender } = incoming;
    if (sender === this.#settings.user) return;
    const owner = this.isOwner(sender);
    if (incoming.kind === 'invite') {
      return enqueue(tx, {
        key: randomId(),
        room,
        user: sender,
        urgency: owner ? 'answer' : 'other',
        payload: { kind: owner ? 'join' : 'leave' },
      });
    }
    if (incoming.kind === 'event') return this.#event(tx, incoming);
    if (owner) await this.#undecryptable(tx, incoming, incoming.kind);
  }

  async #event(tx: Tx, event: Spoken): Promise<void> {
    const { room, sender, encryption } = event;
    const heard = await this.#hear(tx, event);
    const { task } = heard;
    const said = await this.#read(tx, heard);
    if (said.kind === 'redaction') return redact(tx, room, said.event);
    if (said.kind === 'reaction' && this.isOwner(sender)) {
      // A reaction says only what it reacts to, so a relation from outside the ciphertext proves nothing.
      const unproven = heard.pin !== undefined && (task.unproven !== null || encryption?.outerRelation === true);
      return addJob(tx, `${queueOf(task)} cards`, { kind: 'reaction', room, sender, event: said.event, key: said.key, unproven });
    }
    if (said.kind !== 'message') return;
    // A key runs nothing, and its sender must hear that it is out.
    if (heard.encryptedRoom && !encryption && (said.edits || !said.text?.includes(MASK))) {
      const meant = task.channel_kind === 'dm' || (await isAddressed(tx.db, sender, said));
      return meant && this.isOwner(sender) ? tellUnencryptedMessage(tx, event) : undefined;
    }
    return said.edits ? this.#edit(tx, heard, said, said.edits) : this.#message(tx, heard, said);
  }

  async #hear(tx: Tx, event: Spoken): Promise<Heard> {
    const { sender, encryption } = event;
    const room = await roomById(tx.db, event.room);
    const pin = encryption?.keys
      ? await noteKeys(tx, sender, encryption.keys, encryption.device)
      : this.isOwner(sender)
        ? await readPin(tx.db, sender)
        : undefined;
    const proof = { unproven: doubtOf(pin, encryption), outer_relation: Number(encryption?.outerRelation ?? false) };
    return {
      event,
      task: { ...this.#taskOf(event, room?.dm_of === sender), ...proof },
      pin,
      encryptedRoom: room?.encrypted === 1,
    };
  }

  async #read(tx: Tx, { event: { type, content }, task }: Heard): Promise<ParsedEvent> {
    const masked = this.mask(content);
    const wasAsked = JSON.stringify(masked).includes(MASK) && (await promptFor(tx, task))?.kind === 'follow_up';
    const rules = { isApp: this.#words.isApp, wasAsked };
    const said = parseEvent(type, wasAsked ? maskContent(content, rules) : masked, this.#settings.user);
    // A composer's escapes may have hidden a key, which shows now that they are gone.
    if (said.kind !== 'message' || !said.text || said.text === content.body) return said;
    return { ...said, text: String(maskContent({ body: said.text, 'm.relates_to': content['m.relates_to'] }, rules).body) };
  }

  async #message(tx: Tx, heard: Heard, said: Message): Promise<void> {
    const { id, room, sender } = heard.event;
    if (heard.task.channel_kind === 'dm')
      await tx.db.updateTable('rooms').set({ used_at: tx.now }).where('id', '=', room).execute();
    else {
      const post = { id, thread_root: said.thread, sender, at: tx.now };
      await tx.db
        .insertInto('posts')
        .values(post)
        .onConflict((conflict) => conflict.doNothing())
        .execute();
      if (!(await isAddressed(tx.db, sender, said)))
        return this.isOwner(sender) && this.#words.isYesOrNo(said.text ?? '') ? hintAtDm(tx, sender, room) : undefined;
      await tx.db.updateTable('posts').set({ addressed: 1 }).where('id', '=', id).execute();
    }
    // A message whose key was slow may have had its answer: the note that it could not be read, or that of its own edit.
    if (await requestAt(tx.db, heard.event, id)) return;
    await this.#request(tx, heard, said, { thread_root: said.thread, reply_to: said.replyTo });
  }

  /** The new words take the place of the old, under the same message. */
  async #edit(tx: Tx, heard: Heard, said: Message, message: string): Promise<void> {
    const { event, task } = heard;
    const request = await requestAt(tx.db, event, message);
    if (request && request.text === said.text) return;
    const post = await tx.db.selectFrom('posts').selectAll().where('id', '=', message).executeTakeFirst();
    if (post && post.sender !== event.sender) return;
    if (!request && task.channel_kind === 'room' && !(await isAddressed(tx.db, event.sender, said))) return;
    if (post) await tx.db.updateTable('posts').set({ addressed: 1 }).where('id', '=', message).execute();
    // With no request on record, only a message that is known not to have been one can still become one.
    const refusal = request ? await supersede(tx, event, request) : post?.addressed === 0 ? undefined : 'edit_late';
    // As a yes, a no or a cancel, it would act on other requests, which may be newer than the message.
    const problem = this.#words.laneOf(said.text ?? '') === 'cards' && refusal !== 'edit_begun' ? 'edit_to_reply' : refusal;
    if (problem && !this.isOwner(event.sender)) return;
    const place = {
      source_message_id: message,
      later_event: event.id,
      thread_root: request?.thread_root ?? post?.thread_root,
      reply_to: request?.reply_to,
      outer_relation: task.outer_relation || request?.outer_relation,
    };
    await this.#request(tx, heard, said, place, problem);
  }

  async #request(tx: Tx, heard: Heard, said: Message, place: Partial<NewTask>, refusal?: EditProblem): Promise<void> {
    const words = said.text;
    const { event } = heard;
    const task = { ...heard.task, ...place };
    const owner = this.isOwner(event.sender);
    // Part of the old request may have been done, which its sender hears whatever the new words are.
    const mustTell = refusal === 'edit_begun';
    const getsReply = owner && task.channel_kind === 'dm' && !refusal;
    if (!mustTell && !getsReply && (await isOnlyThanks(tx, task, words))) return;
    const inWords = this.#problemOf(said, owner);
    if (inWords === 'pasted_key') await takeKeyDown(tx, event, owner);
    // The owner has been asked to send it again, and may have done so.
    const fault = refusal ?? inWords ?? (event.encryption?.late ? 'late' : null);
    const text = fault ? '' : (words ?? '');
    const lane = text && owner ? this.#words.laneOf(text) : undefined;
    const pace = await measurePace(tx, this.#settings, task, lane !== undefined);
    if (pace === 'told' && !mustTell) return;
    await tellDoubt(tx, heard);
    if (text && this.#words.asksForPin(text)) await pinWriter(tx, event);
    // The refusal comes last, so that a further edit finds it.
    if (refusal && inWords === 'pasted_key') await addTask(tx, { ...task, text: '', problem: inWords });
    if (pace !== 'within') return void (await addTask(tx, { ...task, text: '', problem: refusal ?? 'too_many' }));
    const request = { ...task, text, problem: fault };
    const points = owner && (!fault || fault === 'file_alone');
    const pointed = points ? await findPointed(tx, request, said.attachment, this.#settings.user) : [];
    const id = await addTask(tx, request, undefined, pointed);
    if (lane) await queueUrgently(tx, { ...task, id }, lane);
  }

  #problemOf({ text, attachment, isVoice }: Message, owner: boolean): Task['problem'] {
    if (isVoice) return 'voice';
    if (text?.includes(MASK)) return 'pasted_key';
    if (attachment && !owner) return 'not_text';
    if (text === undefined) return attachment ? 'file_alone' : 'not_text';
    if (text.length > this.#settings.limits.message_characters) return 'too_long';
    return /[^\s\p{Cf}]/u.test(text) ? null : 'empty';
  }

  /** In a shared room nobody knows whether it was meant for the bot, so once a day is enough. */
  async #undecryptable(tx: Tx, event: RoomEvent, problem: 'undecryptable' | 'unreadable' | 'failed'): Promise<void> {
    const room = await roomById(tx.db, event.room);
    const dm = room?.dm_of === event.sender;
    const task = { ...this.#taskOf(event, dm), unproven: doubtOf(await readPin(tx.db, event.sender), undefined) };
    const alone =
      dm || (problem === 'unreadable' && room?.member_count === 2 && (await measurePace(tx, this.#settings, task)) === 'within');
    const told = await tx.db
      .selectFrom('tasks')
      .select('id')
      .where((row) => row.and({ user_id: event.sender, room: event.room, problem }))
      .where('created_at', '>', tx.now - DAY)
      .executeTakeFirst();
    if (alone || !told) await addTask(tx, { ...task, text: '', problem });
  }

  #taskOf({ room, id, sender, sentAt }: RoomEvent, dm: boolean): Omit<NewTask, 'text'> {
    const { tier, collaborator } = standingOf(sender, this.#settings.people);
    return {
      source: this.#settings.source,
      access_tier: tier,
      collaborator: Number(collaborator),
      user_id: sender,
      room,
      channel_kind: dm ? 'dm' : 'room',
      source_message_id: id,
      sent_at: sentAt,
    };
  }
}

/** Thanks are no request, unless a question is open: they may be what a comment is to say. */
async function isOnlyThanks(tx: Tx, task: Heard['task'], words: string | undefined): Promise<boolean> {
  if (words === undefined || smallTalkOf(words) !== 'thanks') return false;
  const prompt = await promptFor(tx, task);
  return prompt?.kind !== 'follow_up' || !prompt.task;
}

function takeKeyDown(tx: Tx, { id, room, sender }: Spoken, owner: boolean): Promise<void> {
  const payload = { kind: 'redact', event: id } as const;
  return enqueue(tx, { key: `${id}:redact`, room, user: sender, urgency: owner ? 'card' : 'other', payload });
}

/** Only here are the device's keys at hand. Left to the next message, the pin could go to whoever wrote first. */
async function pinWriter(tx: Tx, { sender, encryption }: Spoken): Promise<void> {
  if (!encryption?.keys) return;
  await turnOn(tx, sender);
  await noteKeys(tx, sender, encryption.keys, encryption.device);
}

/** Whoever wrote may be unable to read the answer, and is told why. */
async function tellDoubt(tx: Tx, { event, task, pin }: Heard): Promise<void> {
  if (task.unproven === 'unsigned')
    await tellUnsigned(tx, event.sender, event.encryption?.device, pin?.changed && codeOf(pin.changed));
  if (task.unproven === 'unencrypted' && task.channel_kind === 'dm') await tellUnencryptedDm(tx, event);
}
