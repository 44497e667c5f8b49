import { basename } from 'node:path';
import { getMimeType } from 'hono/utils/mime';
import { type FileRef, tooLarge } from '../../../core/files.ts';
import { Refusal } from '../../../core/refusal.ts';
import { clipped } from '../../../core/text/plain.ts';
import type { Context } from '../../handlers/context.ts';
import { listCarried } from '../../state/carried.ts';
import type { Handoff } from '../../state/handoffs.ts';
import { readUploadLimit } from '../../state/upload-limit.ts';
import type { AgentFolder } from './folder.ts';
import type { Marked } from './markers.ts';

// Files between the chat and an outside agent's folder, both ways. The poller holds one at a time and takes no turn for it:
// it serves every owner, and a turn may be held by one owner's hanging service.

const MOST_FILES = 10;

/** `path` is within the agent's folder. */
export type GivenFile = Omit<FileRef, 'digest'> & { path: string };

/** An agent's words with the files that they name, and a sentence for each thing that the bot would not do for it. */
export interface Words extends Omit<Marked, 'paths'> {
  files: FileRef[];
}

/** Puts the request's files where the agent can read them. */
export async function giveFiles({ store, connections }: Context, folder: AgentFolder, handoff: Handoff): Promise<GivenFile[]> {
  const given: GivenFile[] = [];
  for (const { file } of await listCarried(store.db, handoff.task)) {
    if (!file) continue;
    const ref = JSON.parse(file) as FileRef;
    const bytes = await connections.files.read(handoff.workspace, ref);
    const path = await folder.writeAttachment(handoff.name, given.length + 1, ref.name, bytes);
    given.push({ path, name: ref.name, type: ref.type, size: ref.size });
  }
  return given;
}

/** Stores the files that the words name. Where one cannot go along, only the owner hears the answer, and why. */
export async function takeFiles(
  { store, connections: { files } }: Context,
  folder: AgentFolder,
  { workspace, task }: Handoff,
  { paths, ...marked }: Marked,
): Promise<Words> {
  const words: Words = { ...marked, refused: [...marked.refused], files: [] };
  const limit = paths.length > 0 ? await readUploadLimit(store.db) : undefined;
  for (const path of paths.slice(0, MOST_FILES)) {
    const name = basename(path);
    try {
      await files.admit(workspace);
      const { bytes, isBots } = await folder.readAttachment(path, (size) => tooLarge(name, size, limit));
      words.files.push(await files.keep({ workspace, holder: task }, { name, type: getMimeType(name.toLowerCase()), bytes }));
      // What the bot left there may be from any room.
      if (isBots) words.reach = 'private';
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      words.refused.push(`I have not attached “${clipped(name, 100)}”. ${error.message}`);
    }
  }
  if (paths.length > MOST_FILES) words.refused.push(`My agent named ${paths.length} files, and I attach ${MOST_FILES} at most.`);
  return words.refused.length > 0 ? { ...words, reach: 'private' } : words;
}
