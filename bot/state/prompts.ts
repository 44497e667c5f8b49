import { MINUTE } from '../../core/clock.ts';
import { lingerFiles } from '../../store/files.ts';
import type { Tx } from '../../store/store.ts';
import type { Task } from './tasks.ts';

/** Almost any message can pass for the answer to a question, so a question does not stay open for long. */
const LIVES: Record<Prompt['kind'], number> = { follow_up: 10 * MINUTE, offer: 30 * MINUTE };

export type Prompt =
  /** The agent asked something. With a `task`, it is what that request left out, and the answer takes that request on. */
  | { kind: 'follow_up'; state: unknown; task?: string; takesYes?: boolean }
  /** The bot offered to run requests whose wait had timed out. */
  | { kind: 'offer'; tasks: string[] };

/** An owner has one at a time. With no `room`, it is answered in the DM. */
export async function setPrompt(tx: Tx, owner: string, room: string | null, prompt: Prompt): Promise<void> {
  if (prompt.kind === 'follow_up' && prompt.task) await lingerFiles(tx, prompt.task);
  const row = { room, prompt: JSON.stringify(prompt), expires_at: tx.now + LIVES[prompt.kind] };
  await tx.db
    .insertInto('prompts')
    .values({ id: owner, ...row })
    .onConflict((conflict) => conflict.column('id').doUpdateSet(row))
    .execute();
}

/** The prompt that this task may be the answer to: one asked in the place where the task was written. */
export async function promptFor(
  { db, now }: Pick<Tx, 'db' | 'now'>,
  task: Pick<Task, 'user_id' | 'room' | 'channel_kind'>,
): Promise<Prompt | undefined> {
  const row = await db
    .selectFrom('prompts')
    .selectAll()
    .where('id', '=', task.user_id)
    .where('expires_at', '>', now)
    .executeTakeFirst();
  const here = row?.room === (task.channel_kind === 'dm' ? null : task.room);
  return row && here ? (JSON.parse(row.prompt) as Prompt) : undefined;
}

/** Drops the question that this request has asked, and says whether there was one. */
export async function dropQuestionOf(tx: Tx, { id, user_id }: Pick<Task, 'id' | 'user_id'>): Promise<boolean> {
  const row = await tx.db.selectFrom('prompts').select('prompt').where('id', '=', user_id).executeTakeFirst();
  const prompt = row && (JSON.parse(row.prompt) as Prompt);
  if (prompt?.kind !== 'follow_up' || prompt.task !== id) return false;
  await clearPrompt(tx, user_id);
  return true;
}

/** Says whether one was open. */
export async function clearPrompt(tx: Tx, owner: string): Promise<boolean> {
  const gone = await tx.db.deleteFrom('prompts').where('id', '=', owner).returning('expires_at').executeTakeFirst();
  return gone !== undefined && gone.expires_at > tx.now;
}
