import type { Content } from '../../actions/slots.ts';
import type { ReadChat } from '../../actions/sources.ts';
import type { Failure } from '../../actions/stop.ts';
import { SECOND } from '../../core/clock.ts';
import { type FileRef, sizeLabel } from '../../core/files.ts';
import { md } from '../../core/text/markdown.ts';
import { clipped } from '../../core/text/plain.ts';
import type { Db } from '../../store/store.ts';
import { listed } from '../cards/wording.ts';
import { CARRIED_TOPIC, type Carried, listCarried } from '../state/carried.ts';
import type { Task } from '../state/tasks.ts';
import type { Reply } from './reply.ts';
import type { Turn } from './turn.ts';

type Wanted = 'text' | 'file';

const LOOK_EVERY = 5 * SECOND;
const MESSAGE_PATIENCE = 70 * SECOND;
const LONGEST_TITLE = 100;
const TOO_SLOW = 'The homeserver took too long to give me the message that this is about. Please try again.';

/** What "this" can mean in the request. A file is downloaded only when it is read. */
export async function chatOf(turn: Turn): Promise<{ holds: Wanted[]; read: ReadChat } | undefined> {
  const rows: Carried[] = [];
  for (const row of await listCarried(turn.context.store.db, turn.task.id))
    rows.push(row.message || row.problem ? row : await fetched(turn, row, 'message'));
  if (rows.length === 0) return undefined;
  // One that cannot be read may hold either, and the owner must hear that, so "this" never falls back on something else.
  const has = ({ message }: Carried, wants: Wanted): boolean => !message || !!message[wants === 'file' ? 'attachment' : 'text'];
  const holds = (['text', 'file'] as const).filter((wants) => rows.some((row) => has(row, wants)));
  return { holds, read: (wants) => contentOf(turn, rows, wants) };
}

async function contentOf(turn: Turn, all: readonly Carried[], wants: Wanted): Promise<Content | Failure> {
  const failed = (text: string): Failure => ({ kind: 'failed', markdown: md`${text}` });
  const files: FileRef[] = [];
  for (const row of all) {
    const { message, file, problem } = wants === 'file' && row.message?.attachment ? await fetched(turn, row, 'file') : row;
    if (problem && (!message || wants === 'file')) return failed(problem);
    if (file && wants === 'file') files.push(JSON.parse(file) as FileRef);
  }
  const text = all.map(({ message }) => message?.text).find(Boolean);
  const from = originOf(turn, all);
  if (wants === 'text' && !text) return failed(`There is no text in ${from}.`);
  const [only] = all;
  const permalink = `https://matrix.to/#/${encodeURIComponent(turn.task.room)}/${encodeURIComponent(only?.event ?? '')}`;
  return {
    from,
    title: text && clipped(text.trim().split('\n', 1)[0]?.trim() ?? '', LONGEST_TITLE),
    text,
    url: turn.task.channel_kind === 'room' ? permalink : undefined,
    files,
    // Of several files, the owner may have meant only the last.
    isOwners: (all.length === 1 && only?.own) || undefined,
  };
}

function originOf({ task, context }: Turn, all: readonly Carried[]): string {
  const { sender, doubted } = all[0]?.message ?? {};
  if (all.length > 1) return `your last ${all.length} messages`;
  if (doubted) return `an unverified message in the name of ${sender}`;
  if (sender === context.settings.user) return 'my message';
  return sender === task.user_id ? 'your message' : `the message from ${sender}`;
}

/** Asks the Matrix device for it, unless that has been done, and waits. */
async function fetched({ context, task, write }: Turn, { id, ...rest }: Carried, wanted: 'message' | 'file'): Promise<Carried> {
  const { store, settings } = context;
  await write(async ({ db, notify }) => {
    const lacking = db.updateTable('carried').where('id', '=', id).where(wanted, 'is', null).where('problem', 'is', null);
    await lacking.set({ wanted }).execute();
    notify(CARRIED_TOPIC);
  });
  // A file may first have to wait for its turn.
  const deadline = store.clock.now() + (wanted === 'file' ? 2 * settings.limits.file_seconds * SECOND : MESSAGE_PATIENCE);
  for (;;) {
    const changed = store.changed(CARRIED_TOPIC, LOOK_EVERY);
    const row = (await listCarried(store.db, task.id)).find((each) => each.id === id);
    if (row && !row.wanted) return row;
    if (!row || store.clock.now() >= deadline) break;
    await changed;
  }
  await write(({ db }) => db.updateTable('carried').set({ wanted: null, problem: TOO_SLOW }).where('id', '=', id).execute());
  return { id, ...rest, problem: TOO_SLOW };
}

/** Each file that the request carries, by its name and size. */
export async function fileLabelsOf(db: Db, task: Task, only: (row: Carried) => boolean = () => true): Promise<string[]> {
  return (await listCarried(db, task.id)).filter(only).flatMap(({ message }) => {
    const { name, size } = message?.attachment ?? {};
    return name ? `“${name}”${size === undefined ? '' : ` (${sizeLabel(size)})`}` : [];
  });
}

/** The question for a file that came with no words. */
export async function askAboutFiles(db: Db, task: Task): Promise<Reply> {
  const labels = await fileLabelsOf(db, task);
  const it = labels.length > 1 ? 'them' : 'it';
  const how = task.unproven ? `Reply to ${it} with` : 'Say';
  const markdown = md`What shall I do with ${listed(labels) || 'that'}? ${how}, for example, “save ${it} to my Drive”.`;
  return { reach: 'public', ending: 'not_understood', markdown };
}

/** So that nobody takes it for attached, where the caption asked for something that takes no file. */
export async function noteOnUnusedFile(db: Db, task: Task): Promise<string | undefined> {
  const [label] = await fileLabelsOf(
    db,
    task,
    ({ event, file, problem }) => event === task.source_message_id && !file && !problem,
  );
  return label && md`I did nothing with the file ${label}.`;
}
