import type { Kysely } from 'kysely';
import { index, table } from './schema.ts';

export async function up(db: Kysely<unknown>): Promise<void> {
  await table(db, 'matrix_state', { key: 'id', value: 'text' }).execute();
  await table(db, 'matrix_keys', { database: 'text', store: 'text', key: 'text', value: 'bytes' })
    .addPrimaryKeyConstraint('matrix_keys_key', ['database', 'store', 'key'])
    .execute();
  await table(db, 'matrix_rooms', { room: 'id' }).execute();
  await table(db, 'matrix_inbox', { room: 'text', batch: 'int', position: 'int', item: 'text' })
    .addPrimaryKeyConstraint('matrix_inbox_place', ['room', 'batch', 'position'])
    .execute();
  await table(db, 'matrix_locked', {
    id: 'serial',
    room: 'text',
    event_id: 'text',
    session: 'text',
    event: 'text',
    locked_at: 'int',
    tell_at: 'int?',
  }).execute();
  await index(db, 'matrix_locked', ['room', 'session']);
  await index(db, 'matrix_locked', ['room', 'tell_at']);
  await index(db, 'matrix_locked', ['event_id']);
  await table(db, 'matrix_seen', { event_id: 'id', seen_at: 'int' }).execute();
  await index(db, 'matrix_seen', ['seen_at']);
}
