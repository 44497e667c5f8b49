import { closeJournal } from '../../connections/gate/journal.ts';
import type { Message, TextCard } from '../../core/cards.ts';
import { type FileRef, fileLabel } from '../../core/files.ts';
import { md } from '../../core/text/markdown.ts';
import type { Tx } from '../../store/store.ts';
import { partsOf } from '../cards/parts.ts';
import { enqueue, freeKey, type Outgoing } from '../outbox/outbox.ts';
import { audienceOf, type Reach } from '../privacy/audience.ts';
import { type Ending, endTask, isOwners, isUnprompted, originOf, type Task } from '../state/tasks.ts';

export interface Reply extends Omit<TextCard, 'kind' | 'file'> {
  reach: Reach;
  /** Each follows the text as a message of its own, to the same audience. */
  files?: readonly FileRef[];
  /** The owner has been kept waiting, so their phone should ring. */
  alert?: boolean;
  /** The operation id, where it is not the task's own. */
  key?: string;
  /** Where its reach does not say how the task ends. */
  ending?: Ending;
}

/** Ends a task with nothing said. */
export async function closeTask(tx: Tx, id: string, ending: Ending): Promise<boolean> {
  const ended = await endTask(tx, id, ending);
  if (ended) await closeJournal(tx, id);
  return ended;
}

function urgencyOf(task: Task, reach: Reach): Outgoing['urgency'] {
  if (!isOwners(task)) return 'other';
  if (isUnprompted(task)) return 'rule';
  return reach === 'unseen' ? 'card' : 'answer';
}

/** Ends the task with this reply, unless it has ended already. */
export async function reply(tx: Tx, task: Task, given: Reply): Promise<void> {
  const { reach, alert, key: base, ending, markdown, lead, link, files = [] } = given;
  if (!(await closeTask(tx, task.id, ending ?? (reach === 'unseen' ? 'note' : 'answer')))) return;
  const user = task.user_id;
  const inRoom = !isOwners(task) || audienceOf(task.channel_kind, reach) === 'room';
  const urgency = urgencyOf(task, reach);
  const key = await freeKey(tx.db, base ?? `${task.id}:answer`);
  const parts = partsOf(markdown.trim() ? markdown : 'That is done, and there is nothing to show for it.');
  for (const [position, part] of parts.entries()) {
    const [first, last] = [position === 0, position === parts.length - 1];
    const message: Message = {
      card: { kind: 'text', markdown: part, lead: first && !inRoom ? lead : undefined, link: last && !inRoom ? link : undefined },
      user,
      origin: originOf(task),
      tone: !isOwners(task) ? 'notice' : first && (alert || (!inRoom && task.channel_kind === 'room')) ? 'alert' : 'plain',
    };
    await enqueue(tx, {
      key: first ? key : `${key}:part-${position + 1}`,
      room: inRoom ? task.room : undefined,
      user,
      task: task.id,
      urgency,
      payload: { kind: 'message', message, pointer: last && !inRoom && reach !== 'unseen' },
    });
  }
  for (const [position, ref] of files.entries())
    await sendFile(tx, task, ref, { key: `${key}:file-${position + 1}`, room: inRoom ? task.room : undefined, urgency });
}

/** One of the task's files, as a message of its own. Without a `room`, it goes to the DM. */
export function sendFile(tx: Tx, task: Task, ref: FileRef, row: Pick<Outgoing, 'key' | 'room' | 'urgency'>): Promise<void> {
  const user = task.user_id;
  const card: TextCard = { kind: 'text', markdown: md`📎 ${fileLabel(ref)}`, file: { workspace: task.workspace ?? '', ref } };
  const message: Message = { card, user, origin: originOf(task), tone: 'plain' };
  return enqueue(tx, { ...row, user, task: task.id, payload: { kind: 'message', message } });
}
