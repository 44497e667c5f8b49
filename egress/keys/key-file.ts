import { createHash, randomBytes } from 'node:crypto';
import { appendFile, mkdir, readFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import { Refusal } from '../../core/refusal.ts';
import { createFile } from '../../core/whole-file.ts';

export interface MasterKeys {
  current: string;
  byId: Map<string, Buffer>;
}

const HEADING = '# Master keys of the egress, one a line, the newest last. Without them no connection opens: keep a backup.';

/** Makes the file unless it is there. It appears whole or not at all, and of two egresses that race, both get the winner's. */
export async function ensureKeyFile(path: string): Promise<void> {
  if ((await readIfThere(path)) !== undefined) return;
  await mkdir(dirname(path), { recursive: true, mode: 0o700 });
  await createFile(path, `${HEADING}\n${randomBytes(32).toString('base64url')}\n`);
}

export async function readMasterKeys(path: string): Promise<MasterKeys> {
  const text = await readIfThere(path);
  if (text === undefined) throw new Refusal('unavailable', `There is no key file at ${path}. Restore it from a backup.`);
  return parseMasterKeys(text, path);
}

export function parseMasterKeys(text: string, path: string): MasterKeys {
  const byId = new Map<string, Buffer>();
  let current: string | undefined;
  for (const [index, line] of text
    .split('\n')
    .map((each) => each.trim())
    .entries()) {
    if (line === '' || line.startsWith('#')) continue;
    if (!/^[\w-]{43}$/.test(line)) {
      throw new Refusal('unavailable', `Line ${index + 1} of ${path} is not a master key. Restore the file from a backup.`);
    }
    const key = Buffer.from(line, 'base64url');
    current = idOf(key);
    byId.set(current, key);
  }
  if (!current)
    throw new Refusal('unavailable', `${path} holds no master key. Restore it from a backup, or delete it to start afresh.`);
  return { current, byId };
}

/**
 * Rotation: adds the key that new seals use, and returns its id. A running egress needs no restart, and the old keys still open.
 * Appending keeps the file's owner, and loses no key when two rotations race.
 */
export async function addMasterKey(path: string): Promise<string> {
  await readMasterKeys(path);
  const key = randomBytes(32);
  await appendFile(path, `\n${key.toString('base64url')}\n`, { flush: true });
  return idOf(key);
}

function idOf(key: Buffer): string {
  return createHash('sha256').update('matrix-connect-bot key id').update(key).digest('hex').slice(0, 16);
}

async function readIfThere(path: string): Promise<string | undefined> {
  try {
    return await readFile(path, 'utf8');
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    if (code === 'ENOENT') return undefined;
    throw new Refusal(
      'unavailable',
      `The key file ${path} cannot be read (${code}). It must be a file of the egress's own user.`,
    );
  }
}
