import type { Kysely } from 'kysely';
import { index, table } from './schema.ts';

export async function up(db: Kysely<unknown>): Promise<void> {
  await table(db, 'workspaces', {
    id: 'id',
    owner: 'text',
    revision: 'int',
    timezone: 'text?',
    created_at: 'int',
    retired_at: 'int?',
  }).execute();
  await index(db, 'workspaces', ['owner'], { unique: true, whereNull: 'retired_at' });

  await table(db, 'connections', {
    id: 'id',
    workspace: 'text',
    name: 'text',
    origin: 'text',
    spec: 'text?',
    created_at: 'int',
    archived_at: 'int?',
  }).execute();
  await index(db, 'connections', ['workspace', 'name'], { unique: true, whereNull: 'archived_at' });

  await table(db, 'accounts', {
    id: 'id',
    workspace: 'text',
    connection: 'text',
    label: 'text',
    identity: 'text?',
    status: 'text',
    is_default: 'int',
    credential: 'text',
    revision: 'int',
    sign_in: 'text',
    signed_in_at: 'int',
    expires_at: 'int?',
    refreshing_until: 'int?',
    created_at: 'int',
  }).execute();
  await index(db, 'accounts', ['workspace']);
  await index(db, 'accounts', ['connection']);

  await table(db, 'levels', { scope: 'text', operation: 'text', level: 'text?', visibility: 'text?' })
    .addPrimaryKeyConstraint('levels_key', ['scope', 'operation'])
    .execute();

  await table(db, 'events', {
    id: 'serial',
    workspace: 'text',
    at: 'int',
    actor: 'text',
    task: 'text?',
    tool: 'text',
    decision: 'text',
    host: 'text?',
    status: 'int?',
    duration: 'int?',
  }).execute();
  await index(db, 'events', ['workspace', 'id']);
  await index(db, 'events', ['at']);

  await table(db, 'links', {
    id: 'id',
    workspace: 'text',
    purpose: 'text',
    apps: 'text',
    wait: 'text?',
    state: 'text',
    created_at: 'int',
  }).execute();
  await index(db, 'links', ['created_at']);
  await table(db, 'link_tokens', { id: 'id', link: 'text', room: 'text?', expires_at: 'int' })
    .addForeignKeyConstraint('link_tokens_of', ['link'], 'links', ['id'], (key) => key.onDelete('cascade'))
    .execute();
  await index(db, 'link_tokens', ['link']);
  await index(db, 'link_tokens', ['room']);

  await table(db, 'sessions', {
    id: 'id',
    owner: 'text?',
    code: 'text?',
    link: 'text?',
    browser: 'text',
    timezone: 'text?',
    created_at: 'int',
    expires_at: 'int',
  }).execute();
  await index(db, 'sessions', ['owner']);
  await index(db, 'sessions', ['code']);
  await index(db, 'sessions', ['expires_at']);
  await table(db, 'pairing_misses', { owner: 'text', at: 'int' }).execute();
  await index(db, 'pairing_misses', ['owner']);
  await table(db, 'oauth_states', { id: 'id', session: 'text', link: 'text', attempt: 'text', expires_at: 'int' }).execute();

  await table(db, 'calls', {
    request: 'text',
    step: 'int',
    fingerprint: 'text',
    effect: 'text',
    state: 'text',
    result: 'text?',
    at: 'int',
  })
    .addPrimaryKeyConstraint('calls_key', ['request', 'step'])
    .execute();

  await table(db, 'approvals', {
    id: 'id',
    workspace: 'text',
    request: 'text?',
    step: 'int?',
    fingerprint: 'text',
    action: 'text',
    question: 'text',
    state: 'text',
    outcome: 'text?',
    created_at: 'int',
    deadline_at: 'int',
  }).execute();
  await index(db, 'approvals', ['workspace', 'state']);
  await index(db, 'approvals', ['workspace', 'request', 'fingerprint']);
  await index(db, 'approvals', ['deadline_at']);
  await table(db, 'metered_consents', { connection: 'text', operation: 'text', conversation: 'text', at: 'int' })
    .addPrimaryKeyConstraint('metered_consents_key', ['connection', 'operation', 'conversation'])
    .execute();
  await index(db, 'metered_consents', ['at']);

  await table(db, 'documents', { id: 'id', bytes: 'bytes' }).execute();

  await table(db, 'api_tokens', {
    id: 'id',
    digest: 'text',
    workspace: 'text',
    connection: 'text?',
    preview: 'int',
    label: 'text',
    created_at: 'int',
  }).execute();
  await index(db, 'api_tokens', ['digest'], { unique: true });
  for (const column of ['workspace', 'connection']) await index(db, 'api_tokens', [column]);
}
