import { openWorkspace } from '../../../connections/workspaces.ts';
import { DAY } from '../../../core/clock.ts';
import { randomId, timedId } from '../../../core/ids.ts';
import type { Db, Tx } from '../../../store/store.ts';
import { noteRemembered } from '../../privacy/external-knowledge.ts';
import { addHandoff, handoffNamed } from '../../state/handoffs.ts';
import { roomById } from '../../state/rooms.ts';
import type { Task } from '../../state/tasks.ts';
import type { TaskFile } from './task-file.ts';

// Task files that other programs leave in an owner's folder.

/** Nobody in a chat is waiting for these, so they are given long. */
const DROPPED_LIFE = DAY;

/** The bot knows which of these tasks there are, because it writes them all. */
const OUR_SOURCES = ['matrix', 'ag2space', 'connector-resume'];

type Standing =
  /** The owner's, and the bot delivers its result. */
  | 'ours_to_answer'
  /** The owner's, from another chat network, whose bridge fetches the result. */
  | 'bridged'
  | 'not_owners'
  | 'forged';

const header = ({ headers }: TaskFile, key: string): string => headers.get(key)?.toLowerCase() ?? '';
const roomOf = ({ headers }: TaskFile): string => headers.get('channel_id') ?? headers.get('source_room_id') ?? '';

export function standingOfFile(name: string, file: TaskFile, owner: string): Standing {
  if (OUR_SOURCES.includes(header(file, 'source')) || /^task-connect-/i.test(name)) return 'forged';
  if (header(file, 'access_tier') !== 'owner' || !['', 'false'].includes(header(file, 'collaborator'))) return 'not_owners';
  const [room, user = owner] = [roomOf(file), file.headers.get('user_id')];
  if (room && !room.startsWith('!')) return 'bridged';
  return user === owner ? 'ours_to_answer' : 'not_owners';
}

/** As the file has it. Saying `dm` makes no room private: a private answer goes where the homeserver says the DM is. */
export async function findRoomKind(db: Db, file: TaskFile, owner: string): Promise<Task['channel_kind']> {
  const [kind, count] = [header(file, 'channel_kind'), header(file, 'room_member_count')];
  if (kind === 'dm' || kind === 'room') return kind;
  if (count) return count === '2' ? 'dm' : 'room';
  return !roomOf(file) || (await roomById(db, roomOf(file)))?.dm_of === owner ? 'dm' : 'room';
}

/** Makes the file a request with a handoff. Its text is never run as a command, and is not even kept. */
export async function adopt(tx: Tx, owner: string, name: string, file: TaskFile): Promise<void> {
  const earlier = await handoffNamed(tx.db, owner, name);
  if (earlier && !isSpent(earlier)) return;
  const workspace = await openWorkspace(tx, owner);
  const known = await isOwnersRoom(tx.db, owner, roomOf(file));
  const event = (key: string): string | undefined =>
    (known && /^\$[!-~]{1,254}$/.exec(file.headers.get(key) ?? '')?.[0]) || undefined;
  const task = { id: `task-${timedId(tx.now)}`, user_id: owner, tainted: 0 };
  await tx.db
    .insertInto('tasks')
    .values({
      ...task,
      source: 'local',
      access_tier: 'owner',
      collaborator: 0,
      room: known ? roomOf(file) : '',
      channel_kind: known ? await findRoomKind(tx.db, file, owner) : 'dm',
      source_message_id: event('source_message_id'),
      thread_root: event('thread_root'),
      text: '',
      fingerprint: randomId(),
      sent_at: tx.now,
      created_at: tx.now,
      workspace: workspace.id,
      pauses: 0,
    })
    .execute();
  await noteRemembered(tx, owner, known ? `room ${roomOf(file)}` : 'private');
  await addHandoff(tx, task, { workspace: workspace.id, name, kind: 'dropped', deadline_at: tx.now + DROPPED_LIFE });
}

/** Its file has been removed, so one of that name is a new task. */
export function isSpent({ kind, file }: { kind: string; file: string }): boolean {
  return kind === 'dropped' && file === 'gone';
}

/** The owner's DM, or a shared room in which they themselves have asked the bot something. */
async function isOwnersRoom(db: Db, owner: string, id: string): Promise<boolean> {
  const room = await roomById(db, id);
  if (!room || room.dm_of) return room?.dm_of === owner;
  const asked = await db
    .selectFrom('tasks')
    .select('id')
    .where('user_id', '=', owner)
    .where('room', '=', id)
    .where('source', '!=', 'local')
    .executeTakeFirst();
  return asked !== undefined;
}
