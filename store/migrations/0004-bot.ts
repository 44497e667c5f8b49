import type { Kysely } from 'kysely';
import { index, table } from './schema.ts';

export async function up(db: Kysely<unknown>): Promise<void> {
  await table(db, 'rooms', {
    id: 'id',
    dm_of: 'text?',
    name: 'text?',
    member_count: 'int',
    history_handled: 'int',
    used_at: 'int',
  }).execute();
  await index(db, 'rooms', ['dm_of']);
  await table(db, 'posts', { id: 'id', thread_root: 'text?', sender: 'text', at: 'int' }).execute();
  await index(db, 'posts', ['thread_root', 'sender']);
  await index(db, 'posts', ['at']);

  await table(db, 'tasks', {
    id: 'id',
    source: 'text',
    access_tier: 'text',
    collaborator: 'int',
    user_id: 'text',
    room: 'text',
    channel_kind: 'text',
    source_message_id: 'text?',
    thread_root: 'text?',
    reply_to: 'text?',
    text: 'text',
    gist: 'text',
    problem: 'text?',
    sent_at: 'int',
    created_at: 'int',
    workspace: 'text?',
    plan: 'text?',
    tainted: 'int',
    pauses: 'int',
    wait: 'text?',
    twin_of: 'text?',
  }).execute();
  for (const columns of [['user_id', 'created_at'], ['source_message_id']]) await index(db, 'tasks', columns);
  for (const column of ['thread_root', 'twin_of']) await index(db, 'tasks', [column], { whereSet: column });
  await index(db, 'tasks', ['gist'], { whereSet: 'wait' });
  await table(db, 'endings', { id: 'id', kind: 'text', at: 'int' })
    .addForeignKeyConstraint('endings_of', ['id'], 'tasks', ['id'], (key) => key.onDelete('cascade'))
    .execute();
  await index(db, 'endings', ['at']);

  await table(db, 'waits', {
    id: 'id',
    owner: 'text',
    workspace: 'text',
    room: 'text',
    mode: 'text',
    private: 'int',
    needs: 'text',
    tasks: 'text',
    link: 'text',
    created_at: 'int',
    deadline_at: 'int',
    ended_by: 'text?',
    ended_at: 'int?',
  }).execute();
  await index(db, 'waits', ['owner', 'ended_at']);
  await index(db, 'waits', ['ended_at'], { whereSet: 'ended_at' });
  await index(db, 'waits', ['link']);

  await table(db, 'cards', {
    id: 'id',
    owner: 'text',
    task: 'text?',
    origin: 'text?',
    room: 'text?',
    card: 'text',
    message: 'text?',
    revision: 'int',
    absorbed_by: 'text?',
    filed_at: 'int?',
    finished_at: 'int?',
    hidden: 'int',
    created_at: 'int',
    updated_at: 'int',
  }).execute();
  await index(db, 'cards', ['owner', 'room']);
  await index(db, 'cards', ['message']);
  await index(db, 'cards', ['owner'], { whereNull: 'filed_at' });
  await index(db, 'cards', ['finished_at'], { whereSet: 'finished_at' });
  await index(db, 'cards', ['hidden', 'finished_at'], { whereSet: 'room' });

  await table(db, 'prompts', { id: 'id', room: 'text?', prompt: 'text', expires_at: 'int' }).execute();

  await table(db, 'outbox', {
    id: 'serial',
    key: 'text',
    lane: 'text',
    urgency: 'text',
    room: 'text?',
    user_id: 'text',
    task: 'text?',
    action: 'text',
    failures: 'int',
    not_before: 'int',
    tried_at: 'int?',
    tried_device: 'text?',
    tried_room: 'text?',
    event_id: 'text?',
    done_at: 'int?',
  }).execute();
  await index(db, 'outbox', ['key'], { unique: true });
  await index(db, 'outbox', ['lane', 'id'], { whereNull: 'done_at' });
  await index(db, 'outbox', ['done_at', 'room'], { whereSet: 'done_at' });
  await index(db, 'outbox', ['event_id'], { whereSet: 'event_id' });
  await index(db, 'outbox', ['task']);
}
