import { DAY, MINUTE } from '../core/clock.ts';
import { randomId } from '../core/ids.ts';
import { isOwner, standingOf } from '../core/people.ts';
import { addJob } from '../store/jobs.ts';
import { lockName } from '../store/lock.ts';
import type { Tx } from '../store/store.ts';
import { isAddressed } from './addressed.ts';
import { enqueue } from './outbox.ts';
import { MASK, maskContent } from './pasted-keys.ts';
import { promptFor } from './prompts.ts';
import { noteRoom, roomById } from './rooms.ts';
import { isThanks, type Said, saidIn } from './said.ts';
import type { BotSettings } from './settings.ts';
import { addTask, endTask, type NewTask, queueOf, type Task } from './tasks.ts';
import type { Content, Incoming, Intake, RoomEvent } from './transport.ts';

/** Somebody who is no owner is answered slowly, so with this many answers outstanding they are over their limit. */
const MOST_OUTSTANDING = 5;

/** Turns what arrives from Matrix into tasks and jobs. */
export class TaskIntake implements Intake {
  readonly #settings: BotSettings;

  constructor(settings: BotSettings) {
    this.#settings = settings;
  }

  isOwner(user: string): boolean {
    return isOwner(user, this.#settings.people);
  }

  mask(content: Content): Content {
    return maskContent(content);
  }

  async accept(tx: Tx, incoming: Incoming): Promise<void> {
    if (incoming.kind === 'room') return noteRoom(tx, this.#settings, incoming.room, incoming.facts);
    if (incoming.kind === 'keys') return;
    const { room, sender } = incoming;
    if (sender === this.#settings.user) return;
    const owner = isOwner(sender, this.#settings.people);
    if (incoming.kind === 'invite') {
      return enqueue(tx, {
        key: randomId(),
        room,
        user: sender,
        urgency: owner ? 'answer' : 'other',
        action: { kind: owner ? 'join' : 'leave' },
      });
    }
    if (incoming.kind !== 'event') return owner ? this.#undecryptable(tx, incoming, incoming.kind) : undefined;

    const said = saidIn(incoming.type, maskContent(incoming.content), this.#settings.user);
    if (said.kind === 'message') await this.#message(tx, incoming, said);
    if (said.kind === 'redaction') await redact(tx, room, said.event);
    if (said.kind === 'reaction' && owner) {
      await addJob(tx, queueOf({ room, user_id: sender }), { kind: 'reaction', room, sender, event: said.event, key: said.key });
    }
  }

  async #message(tx: Tx, event: RoomEvent, said: Said & { kind: 'message' }): Promise<void> {
    const { room, sender } = event;
    const dm = (await roomById(tx.db, room))?.dm_of === sender;
    if (dm) await tx.db.updateTable('rooms').set({ used_at: tx.now }).where('id', '=', room).execute();
    else {
      await tx.db
        .insertInto('posts')
        .values({ id: event.id, thread_root: said.thread, sender, at: tx.now })
        .onConflict((conflict) => conflict.doNothing())
        .execute();
      if (!(await isAddressed(tx.db, sender, said))) return;
    }
    if (said.text !== undefined && isThanks(said.text)) {
      // It may be what a comment is to say.
      const prompt = await promptFor(tx, this.#taskOf(event, dm));
      if (prompt?.kind !== 'follow_up' || !prompt.task) return;
    }
    // Rooms are taken in side by side, and a sender's limit is over all of them.
    await lockName(tx, `pace ${sender}`);
    const pace = await this.#paceOf(tx, event);
    if (pace === 'told') return;
    const problem = pace === 'over' ? 'too_many' : this.#problemOf(said.text);
    const text = problem ? '' : (said.text ?? '');
    await addTask(tx, { ...this.#taskOf(event, dm), thread_root: said.thread, reply_to: said.replyTo, text, problem });
  }

  #problemOf(text: string | undefined): Task['problem'] {
    if (text === undefined) return 'not_text';
    if (text.includes(MASK)) return 'pasted_key';
    if (text.length > this.#settings.limits.message_characters) return 'too_long';
    return /[^\s\p{Cf}]/u.test(text) ? null : 'empty';
  }

  /** A sender who is over the limit is told once a minute. A backlog is judged by when it was sent, not by when it arrives. */
  async #paceOf({ db, now }: Tx, { sender, sentAt }: RoomEvent): Promise<'within' | 'over' | 'told'> {
    const lately = await db
      .selectFrom('tasks')
      .leftJoin('endings', 'endings.id', 'tasks.id')
      .select(['problem', 'sent_at', 'endings.kind as ending'])
      .where('user_id', '=', sender)
      .where('created_at', '>', now - MINUTE)
      .execute();
    let over = lately.filter((task) => task.sent_at > sentAt - MINUTE).length >= this.#settings.limits.requests_per_minute;
    if (!over && !isOwner(sender, this.#settings.people)) {
      const unsent = await db
        .selectFrom('outbox')
        .select('id')
        .where('done_at', 'is', null)
        .where('user_id', '=', sender)
        .execute();
      over = unsent.length + lately.filter(({ ending }) => !ending).length >= MOST_OUTSTANDING;
    }
    if (!over) return 'within';
    return lately.some(({ problem }) => problem === 'too_many') ? 'told' : 'over';
  }

  /** In a shared room nobody knows whether it was meant for the bot, so once a day is enough. */
  async #undecryptable(tx: Tx, event: RoomEvent, problem: 'undecryptable' | 'unreadable'): Promise<void> {
    const room = await roomById(tx.db, event.room);
    const dm = room?.dm_of === event.sender;
    const alone = dm || (problem === 'unreadable' && room?.member_count === 2 && (await this.#paceOf(tx, event)) === 'within');
    const told = await tx.db
      .selectFrom('tasks')
      .select('id')
      .where((task) => task.and({ user_id: event.sender, room: event.room, problem }))
      .where('created_at', '>', tx.now - DAY)
      .executeTakeFirst();
    if (alone || !told) await addTask(tx, { ...this.#taskOf(event, dm), text: '', problem });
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

/** The ending is written here and not by a job, which would queue up behind the very request that it cancels. */
async function redact(tx: Tx, room: string, event: string): Promise<void> {
  // As every job on these tasks does, it locks the workspace before the task.
  const askers = tx.db.selectFrom('tasks').select('user_id').where('source_message_id', '=', event).where('room', '=', room);
  await tx.db
    .updateTable('workspaces')
    .set((row) => ({ revision: row('revision', '+', 1) }))
    .where('owner', 'in', askers)
    .where('retired_at', 'is', null)
    .execute();
  const tasks = await tx.db
    .updateTable('tasks')
    .set({ text: '' })
    .where('source_message_id', '=', event)
    .where('room', '=', room)
    .returningAll()
    .execute();
  for (const task of tasks) {
    await endTask(tx, task.id, 'redacted');
    await addJob(tx, queueOf(task), { kind: 'redacted', task: task.id });
  }
}
