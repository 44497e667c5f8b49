import { Refusal } from '../../../../core/refusal.ts';
import type { Db } from '../../../../store/store.ts';
import { type Handoff, handoffNamed } from '../../../state/handoffs.ts';
import { roomById } from '../../../state/rooms.ts';
import { type Task, taskById } from '../../../state/tasks.ts';
import type { Invocation } from './command.ts';

/** What an agent says of the task that it wants a card for. */
interface Claims {
  task: string;
  room: string;
  owner?: string;
  private: boolean;
}

export interface Asking {
  handoff: Handoff;
  task: Task;
  shared: boolean;
}

/** The gate for a card. It reads the bot's own record of the task: neither the arguments nor an edited file add to that. */
export async function askingOf(db: Db, { workspace }: Invocation, claims: Claims): Promise<Asking> {
  const handoff = await handoffNamed(db, workspace.owner, claims.task);
  const task = handoff && (await taskById(db, handoff.task));
  const refusal = (why: string): Refusal => new Refusal('not_owner_task', `${claims.task} ${why}`);
  if (!handoff || !task) {
    throw refusal(
      'is not a message from this workspace’s owner in Matrix, so it gets no card. Say in text that the app is not connected.',
    );
  }
  if (handoff.wait) throw refusal('is a resume, which cannot wait again. Write the result [no-send], and the bot offers a card.');
  if (handoff.workspace !== workspace.id)
    throw new Refusal('wrong_account', `${claims.task} was asked in a workspace that has been reset.`);
  if (claims.owner !== undefined && claims.owner !== task.user_id) throw refusal('is not from the user that --owner names.');
  if (handoff.kind === 'dropped') return { handoff, task, shared: task.channel_kind === 'room' };
  if (claims.room !== task.room) throw refusal('was not asked in the room that --room names.');
  const shared = (await roomById(db, task.room))?.dm_of !== task.user_id;
  if (shared && !claims.private)
    throw new Refusal('not_owner_dm', 'That room is not the owner’s DM. Run this again with --private.');
  return { handoff, task, shared };
}
