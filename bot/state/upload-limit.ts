import type { FileLimit } from '../../core/files.ts';
import type { Db, Tx } from '../../store/store.ts';

// Only the Matrix device can ask the homeserver, and a worker may be another process.

const KEY = 'upload_limit';

export async function readUploadLimit(db: Db): Promise<FileLimit | undefined> {
  const row = await db.selectFrom('matrix_state').select('value').where('key', '=', KEY).executeTakeFirst();
  const bytes: number | null = row ? JSON.parse(row.value) : null;
  return bytes === null ? undefined : { bytes, of: 'this homeserver' };
}

export async function saveUploadLimit({ db }: Tx, bytes: number | undefined): Promise<void> {
  const value = JSON.stringify(bytes ?? null);
  await db
    .insertInto('matrix_state')
    .values({ key: KEY, value })
    .onConflict((conflict) => conflict.column('key').doUpdateSet({ value }))
    .execute();
}
