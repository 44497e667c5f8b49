import { link, open, rename, rm, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { randomId } from './ids.ts';
import { Refusal } from './refusal.ts';

const PRIVATE = 0o600;

/** Readers see the old file or the new one. A link of that name is replaced, not followed. */
export async function replaceFile(file: string, content: string | Uint8Array, mode: number = PRIVATE): Promise<void> {
  await throughDraft(file, content, mode, rename);
}

/** Leaves a file that is there alone, and says whether it made one. Of two callers that race, one wins. */
export function createFile(file: string, text: string): Promise<boolean> {
  return throughDraft(file, text, PRIVATE, link);
}

/** A full disk leaves neither an empty file, which would be in the way of the next try, nor a draft. */
async function throughDraft(file: string, content: string | Uint8Array, mode: number, place: typeof link): Promise<boolean> {
  const draft = join(dirname(file), `.${randomId()}.new`);
  try {
    await writeFile(draft, content, { flag: 'wx', mode, flush: true });
    await place(draft, file);
    const folder = await open(dirname(file));
    await folder.sync().finally(() => folder.close());
    return true;
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    if (code === 'EEXIST') return false;
    throw new Refusal('unavailable', `${file} cannot be written (${code === 'ENOSPC' ? 'ENOSPC: the disk is full' : code}).`);
  } finally {
    await rm(draft, { force: true }).catch(() => {});
  }
}
