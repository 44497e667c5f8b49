import { constants } from 'node:fs';
import { lstat, mkdir, open, readdir, realpath, rm } from 'node:fs/promises';
import { isAbsolute, join, relative, resolve, sep } from 'node:path';
import { Refusal } from '../../../core/refusal.ts';
import { replaceFile } from '../../../core/whole-file.ts';
import { TASK_NAME } from './task-file.ts';

type Tray = 'tasks' | 'results';
/** The folders that the bot writes to. */
const BOTS = ['tasks', 'state', 'attachments'] as const;

const PLAINLY = constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK;

export const MOST_FILE_BYTES = 1024 * 1024;

const absent = (error: NodeJS.ErrnoException): undefined => {
  if (error.code !== 'ENOENT') throw error;
};

/** One owner's agent workspace. The agent may have fewer rights than the bot, so no link that it leaves there is followed. */
export class AgentFolder {
  readonly #root: string;

  constructor(template: string, owner: string) {
    // A Matrix id may hold a slash, which must not become a folder.
    this.#root = template.replaceAll('{owner}', () => owner.replace(/[^\w@:.=+-]/gu, (sign) => encodeURIComponent(sign)));
  }

  async prepare(): Promise<void> {
    for (const tray of ['tasks', 'results']) await mkdir(join(this.#root, tray), { recursive: true });
  }

  /** The ids of the files in a tray, in order. A folder is no file, and is left where it is. */
  async names(tray: Tray): Promise<string[]> {
    const files = (await this.#isFolder(tray)) ? await readdir(join(this.#root, tray), { withFileTypes: true }) : [];
    const names = files.flatMap((file) => (file.isDirectory() ? [] : file.name));
    return names.flatMap((name) => (name.endsWith('.txt') && TASK_NAME.test(name.slice(0, -4)) ? name.slice(0, -4) : [])).sort();
  }

  /** Changes whenever the file does. `undefined` while there is none, or it is empty. */
  async stamp(tray: Tray, name: string): Promise<string | undefined> {
    const stats = await lstat(this.#path(tray, name)).catch(absent);
    return stats?.size ? `${stats.ino} ${stats.size} ${stats.mtimeMs}` : undefined;
  }

  /** A refusal's message completes "the file cannot be read:". */
  async read(tray: Tray, name: string): Promise<string | Refusal | undefined> {
    try {
      if (!(await this.#isFolder(tray))) return undefined;
      const file = await open(this.#path(tray, name), PLAINLY);
      try {
        const stats = await file.stat();
        if (!stats.isFile()) return new Refusal('invalid', 'it is not a plain file');
        if (stats.size > MOST_FILE_BYTES) return new Refusal('too_large', 'it is larger than 1 MB');
        const text = new TextDecoder('utf-8', { fatal: true }).decode(await file.readFile());
        return text.includes('\0') ? new Refusal('invalid', 'it holds a NUL byte, and must be plain UTF-8 text') : text;
      } finally {
        await file.close();
      }
    } catch (error) {
      const { code = '' } = error as NodeJS.ErrnoException;
      const cause = CAUSES[code];
      return cause ? new Refusal('invalid', cause) : absent(error as NodeJS.ErrnoException);
    }
  }

  /** A file that the agent names, if it really lies in the folder. `tooLarge` says why a size is refused, if it is. */
  async readAttachment(
    path: string,
    tooLarge: (size: number) => string | undefined,
  ): Promise<{ bytes: Buffer; isBots: boolean }> {
    const missing = new Refusal('invalid', 'There is no such file in my agent’s folder.');
    const named = resolve(this.#root, path);
    const real = await realpath(named).catch(() => Promise.reject(missing));
    const inside = relative(await realpath(this.#root), real);
    const [top] = inside.split(sep);
    if (top === '..' || isAbsolute(inside)) throw missing;
    const file = await open(real, PLAINLY).catch(() => Promise.reject(new Refusal('invalid', 'I may not read it.')));
    try {
      const stats = await file.stat();
      // A second name for it may lie anywhere, and a folder on the way may have become a link meanwhile.
      if (!stats.isFile() || stats.nlink > 1 || (await realpath(named)) !== real || (await lstat(real)).ino !== stats.ino)
        throw new Refusal('invalid', 'It is not a plain file.');
      const refusal = tooLarge(stats.size);
      if (refusal) throw new Refusal('too_large', refusal);
      const { buffer, bytesRead } = await file.read(Buffer.alloc(stats.size), 0, stats.size, 0);
      return { bytes: buffer.subarray(0, bytesRead), isBots: BOTS.some((folder) => folder === top) };
    } finally {
      await file.close();
    }
  }

  /** Returns its path within the folder. Of the name that its sender gave it, only the ending is used. */
  async writeAttachment(task: string, number: number, name: string, bytes: Uint8Array): Promise<string> {
    const file = `${task}.file-${number}${/\.\w{1,10}$/.exec(name)?.[0] ?? ''}`;
    await this.#write('attachments', file, bytes);
    return `attachments/${file}`;
  }

  async writeTask(name: string, content: string): Promise<void> {
    await this.prepare();
    await this.#write('tasks', `${name}.txt`, content);
  }

  async writeCards(content: string): Promise<void> {
    await this.#write('state', 'connect-cards.json', content);
  }

  async remove(tray: Tray, name: string): Promise<void> {
    if (await this.#isFolder(tray)) await rm(this.#path(tray, name), { force: true });
  }

  async removeAttachments(task: string): Promise<void> {
    const folder = join(this.#root, 'attachments');
    for (const file of (await this.#isFolder('attachments')) ? await readdir(folder, { withFileTypes: true }) : [])
      if (file.name.startsWith(`${task}.file-`) && !file.isDirectory()) await rm(join(folder, file.name), { force: true });
  }

  async #write(folder: (typeof BOTS)[number], file: string, content: string | Uint8Array): Promise<void> {
    await mkdir(join(this.#root, folder), { recursive: true });
    if (!(await this.#isFolder(folder))) throw new Error(`${join(this.#root, folder)} is a link, and must be a folder.`);
    await replaceFile(join(this.#root, folder, file), content, 0o666);
  }

  async #isFolder(tray: Tray | (typeof BOTS)[number]): Promise<boolean> {
    return (await lstat(join(this.#root, tray)).catch(absent))?.isDirectory() === true;
  }

  #path(tray: Tray, name: string): string {
    return join(this.#root, tray, `${name}.txt`);
  }
}

const CAUSES: Record<string, string> = {
  ELOOP: 'it is a link',
  ENXIO: 'it is not a plain file',
  EACCES: 'the bot’s user may not read it',
  ERR_ENCODING_INVALID_ENCODED_DATA: 'it is not UTF-8 text',
};
