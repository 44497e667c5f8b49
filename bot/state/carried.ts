import type { Attachment } from '../../core/files.ts';
import type { Db, Tx } from '../../store/store.ts';
import type { Row } from '../../store/tables.ts';

// The messages that "this" can mean in a request: its own, if that has a file, the one that it replies to, or files that came alone.

export const CARRIED_TOPIC = 'carried';

export interface ChatMessage {
  sender: string;
  text?: string;
  attachment?: Attachment;
  /** It may not be its sender's. */
  doubted?: boolean;
}

/** Without `message`, that is still to be fetched from the room. `own`: it is the owner's, proven, and they are known to mean it. */
export interface Pointed {
  event: string;
  message?: ChatMessage;
  own?: boolean;
}

export type Carried = Omit<Row<'carried'>, 'message' | 'own'> & Pointed;

export function parsedCarried({ message, own, ...row }: Row<'carried'>): Carried {
  return { ...row, message: message ? (JSON.parse(message) as ChatMessage) : undefined, own: own === 1 };
}

/** Oldest first. */
export async function listCarried(db: Db, task: string): Promise<Carried[]> {
  return (await db.selectFrom('carried').selectAll().where('task', '=', task).orderBy('id').execute()).map(parsedCarried);
}

export async function carry({ db }: Tx, task: string, room: string, all: readonly Pointed[]): Promise<void> {
  const rows = all.map(({ event, message, own }) => ({
    task,
    room,
    event,
    message: JSON.stringify(message),
    own: Number(!!own),
  }));
  if (rows.length > 0) await db.insertInto('carried').values(rows).execute();
}

/** Nothing of a deleted message stays, and no request goes on to use it. */
export async function forgetCarried({ db, notify }: Tx, room: string, event: string): Promise<void> {
  const gone = { message: null, file: null, wanted: null, problem: 'The message that this is about has been deleted.' };
  const rows = db.updateTable('carried').set(gone).where('event', '=', event).where('room', '=', room);
  if (await rows.returning('id').executeTakeFirst()) notify(CARRIED_TOPIC);
}
