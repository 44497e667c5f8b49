import type { Message } from '../../../core/cards.ts';
import { Refusal } from '../../../core/refusal.ts';
import { codeSpan, md } from '../../../core/text/markdown.ts';
import { clipped } from '../../../core/text/plain.ts';
import type { Db } from '../../../store/store.ts';
import { enqueue, rowByEvent, rowsOfTask, rowsSharing } from '../../outbox/outbox.ts';
import { roomById } from '../../state/rooms.ts';
import { originOf, type Task, taskById } from '../../state/tasks.ts';
import { readPin } from '../../trust/pins.ts';
import { DOUBTS } from '../../trust/proof.ts';
import { askToConfirm } from '../approvals/confirm.ts';
import { closeTask } from '../reply.ts';
import type { Turn } from '../turn.ts';

const OUTER_REPLY = 'Your app did not encrypt which answer you replied to, so I can’t be sure of it.';

/** Posts a private answer in the room that asked for it. */
export function share(turn: Turn): Promise<void> {
  const { task } = turn;
  return turn.finish(async (tx) => {
    const event = task.reply_to ?? task.thread_root;
    const pointedAt = event ? await rowByEvent(tx.db, event) : undefined;
    const meant = event ? pointedAt?.urgency === 'answer' && pointedAt.task : await lastAnswerShown(tx.db, task);
    const asked = meant && task.channel_kind === 'dm' ? await taskById(tx.db, meant) : undefined;
    if (asked?.user_id !== task.user_id) {
      throw new Refusal('invalid', 'Send !share here in our DM, as a reply to one of my answers of the last seven days.');
    }
    const room = await roomById(tx.db, asked.room);
    if (!room || room.dm_of === task.user_id)
      throw new Refusal('invalid', 'That was not asked in a shared room that I am in, so there is nowhere to post it.');
    const where = room.name ?? 'the room that asked';
    const parts = (await rowsOfTask(tx.db, asked.id)).filter((row) => row.urgency === 'answer' && row.room === null);
    const keys = parts.map(({ key }) => key);
    if ((await rowsSharing(tx.db, keys)).length > 0)
      return { reach: 'private', markdown: md`I have posted that in ${where} already.` };
    const doubt = task.unproven
      ? DOUBTS[task.unproven]
      : task.outer_relation && (await readPin(tx.db, task.user_id))
        ? OUTER_REPLY
        : '';
    if (doubt) return askToConfirm(tx, turn, doubt, { 'the answer to': clipped(asked.text, 200), 'would be posted in': where });
    for (const { key, payload } of parts) {
      if (payload.kind !== 'message' || payload.message.card.kind !== 'text') continue;
      const { markdown, file } = payload.message.card;
      const card = { kind: 'text', markdown, file } as const;
      const message: Message = { card, user: task.user_id, origin: originOf(asked), tone: 'plain' };
      await enqueue(tx, {
        key: `${key}:shared`,
        purpose: 'share',
        first_key: key,
        room: room.id,
        user: task.user_id,
        task: task.id,
        urgency: 'answer',
        payload: { kind: 'message', message },
      });
    }
    return { reach: 'private', markdown: md`I’m posting it in ${where}.` };
  });
}

/** The task of the last message that the DM showed when the owner wrote, if that is an answer. Small talk and sharing do not count. */
async function lastAnswerShown(db: Db, { user_id, room, sent_at, created_at }: Task): Promise<string | null | undefined> {
  const last = await db
    .selectFrom('outbox')
    .leftJoin('endings', 'endings.id', 'outbox.task')
    .select(['task', 'urgency', 'event_id', 'shown_at'])
    .where('user_id', '=', user_id)
    .where('tried_room', '=', room)
    .where('tried_at', '<=', created_at)
    .where('urgency', 'in', ['answer', 'card', 'rule'])
    .where((row) => row('endings.kind', 'is', null).or('endings.kind', '!=', 'acknowledged'))
    .where(({ not, exists, selectFrom }) =>
      not(
        exists(
          selectFrom('outbox as posted')
            .select('posted.id')
            .whereRef('posted.task', '=', 'outbox.task')
            .where('posted.purpose', '=', 'share'),
        ),
      ),
    )
    .orderBy('tried_at', 'desc')
    .orderBy('outbox.id', 'desc')
    .limit(1)
    .executeTakeFirst();
  // Where a message has crossed the owner's, nobody can tell which they were looking at.
  return last?.urgency === 'answer' && last.event_id && (last.shown_at ?? 0) <= sent_at ? last.task : undefined;
}

const WIDGET_ID = 'connect-bot-panel';

/** Adds the widget that shows each viewer their own private cards. */
export function panel(turn: Turn): Promise<void> {
  const { context, task } = turn;
  if (!context.settings.surfaces.includes('panel')) {
    throw new Refusal('unavailable', 'The panel is off. The bot’s operator turns it on by adding panel to cards.private.');
  }
  if (task.channel_kind === 'dm') throw new Refusal('invalid', 'The panel is for shared rooms, so send !panel in one of those.');
  const url = `${context.publicUrl}/panel?room=${encodeURIComponent(task.room)}`;
  const say = (markdown: string): Message => ({
    card: { kind: 'text', markdown },
    user: task.user_id,
    origin: originOf(task),
    tone: 'alert',
  });
  return turn.finish(async (tx) => {
    await closeTask(tx, task.id, 'note');
    await enqueue(tx, {
      key: `${task.id}:panel`,
      room: task.room,
      user: task.user_id,
      task: task.id,
      urgency: 'card',
      payload: {
        kind: 'state',
        type: 'im.vector.modular.widgets',
        stateKey: WIDGET_ID,
        content: {
          id: WIDGET_ID,
          type: 'm.custom',
          name: 'Only visible to you',
          url,
          creatorUserId: context.settings.user,
          data: {},
        },
        done: say('I’ve added the panel: open it from the room’s widgets. Each member sees only their own cards in it.'),
        refused: say(
          `I may not add widgets there. Make me a moderator and try again, or add it yourself with ${codeSpan(`/addwidget ${url}`)}.`,
        ),
      },
    });
    return undefined;
  });
}
