import type { DeleteQueryBuilder, DeleteResult } from 'kysely';
import { HOUR } from '../core/clock.ts';
import { KeyedMutex } from '../core/concurrency/keyed-mutex.ts';
import { Slots } from '../core/concurrency/slots.ts';
import {
  type FileRef,
  fileGone,
  MOST_FILE_BYTES,
  type NewFile,
  safeName,
  safeType,
  sizeLabel,
  textIn,
  tooLarge,
} from '../core/files.ts';
import { digest } from '../core/ids.ts';
import { Refusal } from '../core/refusal.ts';
import type { Db, Store, Tx } from './store.ts';
import type { Tables } from './tables.ts';

const PIECE = 1024 * 1024;
/** So many files are in one process's memory at a time. */
const AT_ONCE = 3;
const WORKSPACE_BYTES = 20 * MOST_FILE_BYTES;
/** How long a file stays that no open task holds: past the life of a question, and of an approval. */
const LINGERS = HOUR;

/** Whose a file is, and what it goes with. */
export interface Holder {
  workspace: string;
  holder: string;
}

/** The bytes behind each `FileRef`. Every look-up names the workspace, so a digest alone opens nothing. */
export class Files {
  readonly #store: Store;
  readonly #workspaces = new KeyedMutex();
  readonly #inMemory = new Slots(AT_ONCE);

  constructor(store: Store) {
    this.#store = store;
  }

  /** For work that holds a whole file. A workspace has one turn at a time, so that a slow service holds up no other owner. */
  inTurn<T>(workspace: string, work: () => Promise<T>): Promise<T> {
    return this.#workspaces.take(workspace, () => this.#inMemory.take('all', work));
  }

  /** Throws if the workspace may not fetch another file yet. */
  async admit(workspace: string): Promise<void> {
    const { held } = await this.#store.db
      .selectFrom('files')
      .select(({ fn }) => fn.sum(fn('length', ['bytes'])).as('held'))
      .where('workspace', '=', workspace)
      .executeTakeFirstOrThrow();
    if (Number(held) >= WORKSPACE_BYTES)
      throw new Refusal('too_large', `I already hold ${sizeLabel(WORKSPACE_BYTES)} of your files. Try again in an hour.`);
  }

  async keep({ workspace, holder }: Holder, { name, type, bytes }: NewFile): Promise<FileRef> {
    const file = { digest: digest(bytes), name: safeName(name), type: safeType(type), size: bytes.length };
    const refusal = tooLarge(file.name, file.size);
    if (refusal) throw new Refusal('too_large', refusal);
    const isTask = await this.#store.db.selectFrom('tasks').select('id').where('id', '=', holder).executeTakeFirst();
    for (let part = 0; part * PIECE < bytes.length; part++) {
      const place = { workspace, digest: file.digest, part, holder };
      const piece = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length).subarray(part * PIECE, (part + 1) * PIECE);
      await this.#store.write(async ({ db, now }) => {
        const kept_until = isTask ? 0 : now + LINGERS;
        const same = db.updateTable('files').where((row) => row.and(place));
        if (await same.set({ kept_until }).returning('part').executeTakeFirst()) return;
        await db
          .insertInto('files')
          .values({ ...place, kept_until, bytes: piece })
          .execute();
      });
    }
    return file;
  }

  /** Throws `unavailable` unless the workspace has the whole of this very file. */
  async read(workspace: string, file: FileRef): Promise<Buffer> {
    if (!Number.isInteger(file.size) || file.size < 0 || file.size > MOST_FILE_BYTES) throw fileGone(file);
    const whole = Buffer.alloc(file.size);
    for (let part = 0; part * PIECE < file.size; part++) {
      const found = await this.#store.db
        .selectFrom('files')
        .select('bytes')
        .where((row) => row.and({ workspace, digest: file.digest, part }))
        .limit(1)
        .executeTakeFirst();
      if (found?.bytes.length !== Math.min(PIECE, file.size - part * PIECE)) throw fileGone(file);
      whole.set(found.bytes, part * PIECE);
    }
    if (digest(whole) !== file.digest) throw fileGone(file);
    return whole;
  }

  /** Nothing, if the file holds no text. */
  text(workspace: string, file: FileRef): Promise<string | undefined> {
    return this.inTurn(workspace, async () => textIn(await this.read(workspace, file), file.type));
  }
}

/** Deletes the files that nothing needs: no rule holds them, their task has ended, and all that it had to say has been sent. */
export function unneededFiles(db: Db, now: number): DeleteQueryBuilder<Tables, 'files', DeleteResult> {
  return db
    .deleteFrom('files')
    .where('kept_until', '<', now)
    .where(({ or, eb, selectFrom }) =>
      // For an "exists" within an "or", PostgreSQL may read the whole table.
      or([
        eb(selectFrom('endings').select('id').whereRef('id', '=', 'files.holder'), 'is not', null),
        eb(selectFrom('tasks').select('id').whereRef('id', '=', 'files.holder'), 'is', null),
      ]),
    )
    .where(({ not, exists, selectFrom }) => not(exists(selectFrom('rules').select('id').whereRef('id', '=', 'files.holder'))))
    .where(({ not, exists, selectFrom }) =>
      not(exists(selectFrom('outbox').select('id').whereRef('task', '=', 'files.holder').where('done_at', 'is', null))),
    );
}

/** For a task that ends in a question: whichever task takes the answer on will need its files. */
export async function lingerFiles({ db, now }: Tx, task: string): Promise<void> {
  const kept_until = now + LINGERS;
  await db.updateTable('files').set({ kept_until }).where('holder', '=', task).execute();
}

export async function passFilesOn({ db }: Tx, from: string, to: string): Promise<void> {
  await db.updateTable('files').set({ holder: to, kept_until: 0 }).where('holder', '=', from).execute();
}
