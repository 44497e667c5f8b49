import { type Expression, type RawBuilder, sql } from 'kysely';
import { CONSENT_LIFE } from '../../../connections/gate/asking/consents.ts';
import { STOPPED } from '../../../connections/rules/manage.ts';
import { MISS_WINDOW } from '../../../connections/sign-in/sessions.ts';
import { lapsedGrants } from '../../../connections/tokens/grants.ts';
import { DAY } from '../../../core/clock.ts';
import { unneededFiles } from '../../../store/files.ts';
import type { Db, Tx } from '../../../store/store.ts';
import type { Tables } from '../../../store/tables.ts';
import type { BotSettings } from '../../settings.ts';

type Statement = { execute(): Promise<unknown> };
type Step<Given> = (db: Db, given: Given) => Statement | Statement[];
type Ids = Expression<string>;

/** Each but `now` is the time before which a row of that `retention` setting is old. */
type Ages = Record<'now' | 'conversation' | 'room' | 'event', number>;
type Owned = { owner: string } & Record<'workspaces' | 'connections' | 'approvals' | 'sessions' | 'tasks', Ids>;

interface Lifecycle {
  /** At each sweep. */
  expire?: Step<Ages>;
  /** When the operator deletes an owner. */
  erase?: Step<Owned>;
  /** After a restore or a start from an old copy, for what is half done and may have been finished since. */
  close?: Step<number>;
}

/** Its rows go with their task, link or token, by a foreign key. */
const WITH_PARENT = {};
/** It belongs to no owner, and the code that fills it empties it. */
const SELF_KEPT = {};

/** For `not in`, PostgreSQL would read the whole table, and once it is large, again for each row. */
function isInNo(table: string, column: string, value: string): RawBuilder<boolean> {
  return sql`not exists (select 1 from ${sql.table(table)} where ${sql.id(table, column)} = ${sql.ref(value)})`;
}

/** A table comes before those that it refers to. */
const LIFECYCLES: Record<keyof Tables, Lifecycle> = {
  files: {
    expire: (db, { now }) => unneededFiles(db, now),
    erase: (db, { workspaces }) => db.deleteFrom('files').where('workspace', 'in', workspaces),
    close: (db) => db.deleteFrom('files'),
  },
  rules: {
    expire: (db, { now }) => db.deleteFrom('rules').where('ended_at', '<', now - DAY),
    erase: (db, { workspaces }) => db.deleteFrom('rules').where('workspace', 'in', workspaces),
    // Any of them may have run or been ended since.
    close: (db) =>
      db
        .updateTable('rules')
        .set({ ...STOPPED, paused: 'restored' })
        .where('ended_at', 'is', null),
  },
  calls: {
    expire: (db, { conversation }) =>
      db
        .deleteFrom('calls')
        .where('at', '<', conversation)
        .where(isInNo('tasks', 'id', 'calls.request'))
        .where(isInNo('approvals', 'id', 'calls.request')),
    erase: (db, { tasks, approvals }) =>
      db.deleteFrom('calls').where((call) => call('request', 'in', tasks).or('request', 'in', approvals)),
    close: (db) => db.deleteFrom('calls'),
  },
  levels: {
    erase: (db, { connections, workspaces }) =>
      db.deleteFrom('levels').where((level) => level('scope', 'in', connections).or('scope', 'in', workspaces)),
  },
  metered_consents: {
    expire: (db, { now }) => db.deleteFrom('metered_consents').where('at', '<', now - CONSENT_LIFE),
    erase: (db, { connections }) => db.deleteFrom('metered_consents').where('connection', 'in', connections),
    close: (db) => db.deleteFrom('metered_consents'),
  },
  oauth_states: {
    expire: (db, { now }) => db.deleteFrom('oauth_states').where('expires_at', '<', now),
    erase: (db, { sessions }) => db.deleteFrom('oauth_states').where('session', 'in', sessions),
    close: (db) => db.deleteFrom('oauth_states'),
  },
  token_memories: {
    expire: (db, { conversation }) => db.deleteFrom('token_memories').where('at', '<', conversation),
    erase: (db, { workspaces }) => db.deleteFrom('token_memories').where('workspace', 'in', workspaces),
    close: (db) => db.deleteFrom('token_memories'),
  },
  accounts: {
    erase: (db, { workspaces }) => db.deleteFrom('accounts').where('workspace', 'in', workspaces),
    close: (db) => db.updateTable('accounts').set({ refreshing_until: null }),
  },
  client_grants: WITH_PARENT,
  api_tokens: {
    expire: (db, { now }) => lapsedGrants(db, now),
    erase: (db, { workspaces }) => db.deleteFrom('api_tokens').where('workspace', 'in', workspaces),
    // Any of them may have been revoked since.
    close: (db, now) => db.updateTable('api_tokens').set({ suspended_at: now }),
  },
  approvals: {
    expire: (db, { conversation }) =>
      db.deleteFrom('approvals').where('state', '!=', 'open').where('deadline_at', '<', conversation),
    erase: (db, { workspaces }) => db.deleteFrom('approvals').where('workspace', 'in', workspaces),
    close: (db) => db.deleteFrom('approvals'),
  },
  link_tokens: WITH_PARENT,
  links: {
    expire: (db, { conversation }) =>
      db
        .deleteFrom('links')
        .where('created_at', '<', conversation)
        .where(isInNo('waits', 'link', 'links.id')),
    erase: (db, { workspaces }) => db.deleteFrom('links').where('workspace', 'in', workspaces),
    close: (db) => db.updateTable('links').set({ state: 'revoked' }).where('state', '=', 'open'),
  },
  events: {
    expire: (db, { event }) => db.deleteFrom('events').where('at', '<', event),
    erase: (db, { workspaces }) => db.deleteFrom('events').where('workspace', 'in', workspaces),
  },
  waits: {
    expire: (db, { conversation }) => db.deleteFrom('waits').where('ended_at', '<', conversation),
    erase: (db, { workspaces }) => db.deleteFrom('waits').where('workspace', 'in', workspaces),
    close: (db, now) => db.updateTable('waits').set({ ended_by: 'expired', ended_at: now }).where('ended_at', 'is', null),
  },
  connections: { erase: (db, { workspaces }) => db.deleteFrom('connections').where('workspace', 'in', workspaces) },
  sessions: {
    expire: (db, { now }) => db.deleteFrom('sessions').where('expires_at', '<', now),
    erase: (db, { owner }) => db.deleteFrom('sessions').where('owner', '=', owner),
    close: (db) => db.deleteFrom('sessions'),
  },
  pairing_misses: {
    expire: (db, { now }) => db.deleteFrom('pairing_misses').where('at', '<', now - MISS_WINDOW),
    erase: (db, { owner }) => db.deleteFrom('pairing_misses').where('owner', '=', owner),
  },
  agent_knowledge: { erase: (db, { owner }) => db.deleteFrom('agent_knowledge').where('owner', '=', owner) },
  workspaces: { erase: (db, { owner }) => db.deleteFrom('workspaces').where('owner', '=', owner) },
  outbox: {
    expire: (db, { conversation, room }) => [
      db.deleteFrom('outbox').where('done_at', '<', conversation).where('room', 'is', null),
      db.deleteFrom('outbox').where('done_at', '<', room),
    ],
    erase: (db, { owner }) => db.deleteFrom('outbox').where('user_id', '=', owner),
    close: (db, now) => db.updateTable('outbox').set({ done_at: now }).where('done_at', 'is', null),
  },
  cards: {
    expire: (db, { conversation }) =>
      db
        .deleteFrom('cards')
        .where('finished_at', '<', conversation)
        .where((card) => card.or([card('room', 'is', null), card('hidden', '=', 1)])),
    erase: (db, { owner }) => [
      db.deleteFrom('cards').where('owner', '=', owner).where('room', 'is', null),
      // These must first leave the panel and the cards file. The next sweep deletes them.
      db.updateTable('cards').set({ hidden: 1, filed_at: null, finished_at: 0 }).where('owner', '=', owner),
    ],
  },
  endings: WITH_PARENT,
  carried: { close: (db) => db.deleteFrom('carried') },
  answer_sources: WITH_PARENT,
  // The owner may have seen other lists since.
  memories: { close: (db) => db.deleteFrom('memories') },
  last_writes: { close: (db) => db.deleteFrom('last_writes') },
  typing: { close: (db) => db.deleteFrom('typing') },
  handoffs: {
    close: (db, now) => db.updateTable('handoffs').set({ state: 'closed', closed_at: now }).where('closed_at', 'is', null),
  },
  tasks: {
    expire: (db, { conversation }) =>
      db.deleteFrom('tasks').where('id', 'in', db.selectFrom('endings').select('id').where('at', '<', conversation)),
    erase: (db, { owner }) => db.deleteFrom('tasks').where('user_id', '=', owner),
  },
  prompts: {
    expire: (db, { now }) => db.deleteFrom('prompts').where('expires_at', '<', now),
    erase: (db, { owner }) => db.deleteFrom('prompts').where('id', '=', owner),
    close: (db) => db.deleteFrom('prompts'),
  },
  pins: { erase: (db, { owner }) => db.deleteFrom('pins').where('id', '=', owner) },
  posts: {
    expire: (db, { room }) => db.deleteFrom('posts').where('at', '<', room),
    erase: (db, { owner }) => db.deleteFrom('posts').where('sender', '=', owner),
  },
  jobs: { close: (db) => db.deleteFrom('jobs') },
  rooms: SELF_KEPT,
  documents: SELF_KEPT,
  master_keys: SELF_KEPT,
  account_claim: SELF_KEPT,
  matrix_state: SELF_KEPT,
  matrix_keys: SELF_KEPT,
  matrix_rooms: SELF_KEPT,
  matrix_inbox: SELF_KEPT,
  matrix_locked: SELF_KEPT,
  matrix_seen: SELF_KEPT,
  matrix_ciphertexts: SELF_KEPT,
};

const IN_ORDER = Object.values(LIFECYCLES);

async function run(statements: (Statement | Statement[] | undefined)[]): Promise<void> {
  for (const statement of statements.flat()) await statement?.execute();
}

/** Last to first, so that what an expired row kept alive goes in the same sweep. */
export function expireRows({ db, now }: Tx, retention: BotSettings['retention']): Promise<void> {
  const before = (days: number): number => now - days * DAY;
  const ages = {
    now,
    conversation: before(retention.conversation_days),
    room: before(retention.room_days),
    event: before(retention.event_days),
  };
  return run(IN_ORDER.toReversed().map(({ expire }) => expire?.(db, ages)));
}

/** Past workspaces too. */
export function eraseRows({ db }: Tx, owner: string): Promise<void> {
  const workspaces = db.selectFrom('workspaces').select('id').where('owner', '=', owner).$asScalar();
  const owned: Owned = {
    owner,
    workspaces,
    connections: db.selectFrom('connections').select('id').where('workspace', 'in', workspaces).$asScalar(),
    approvals: db.selectFrom('approvals').select('id').where('workspace', 'in', workspaces).$asScalar(),
    sessions: db.selectFrom('sessions').select('id').where('owner', '=', owner).$asScalar(),
    tasks: db.selectFrom('tasks').select('id').where('user_id', '=', owner).$asScalar(),
  };
  return run(IN_ORDER.map(({ erase }) => erase?.(db, owned)));
}

export function closeRows({ db, now }: Tx): Promise<void> {
  return run(IN_ORDER.map(({ close }) => close?.(db, now)));
}
