import { prepared } from '../../store/prepared.ts';
import type { Db, Tx } from '../../store/store.ts';
import type { Row } from '../../store/tables.ts';
import type { Caller, Finished } from './call.ts';

export type Event = Row<'events'>;

const DOINGS = [
  ...(['allowed', 'asked', 'declined', 'connected', 'disconnected', 'archived', 'default_set', 'spec_changed', 'reset'] as const),
  ...(['token_created', 'token_revoked', 'token_confirmed'] as const),
];

/** What somebody did, or why something was refused. */
export type Decision = (typeof DOINGS)[number] | `set_${string}` | (Finished & { kind: 'failed' })['code'] | 'reuse_refused';

export function isRefusal(decision: string): boolean {
  return !decision.startsWith('set_') && !DOINGS.some((doing) => doing === decision);
}

/** Parameters and answers are never part of an event, so no secret and no private text is either. */
type NewEvent = Pick<Event, 'workspace' | 'actor' | 'tool'> & { decision: Decision } & Partial<
    Pick<Event, 'task' | 'host' | 'status' | 'duration' | 'account'>
  >;

const insertEvent = prepared(
  (db, { workspace, at, actor, task, tool, decision, host, status, duration, account }: Omit<Event, 'id'>) =>
    db.insertInto('events').values({ workspace, at, actor, task, tool, decision, host, status, duration, account }),
);

export async function recordEvent(tx: Tx, event: NewEvent): Promise<void> {
  const { task = null, host = null, status = null, duration = null, account = null } = event;
  await insertEvent(tx.db, { ...event, task, host, status, duration, account, at: tx.now });
}

/** Who called which tool, and what was decided. */
export function callEvent({ workspace, actor, request }: Caller, tool: string, decision: Decision): NewEvent {
  return { workspace, actor, task: request?.id, tool: tool.slice(0, 200), decision };
}

interface EventFilter {
  /** A part of the tool's name, or several of which any will do. */
  tool?: string | string[];
  decision?: string;
  /** The id of the last event of the page before. */
  before?: number;
  limit: number;
}

/** Newest first. */
export function listEvents(db: Db, workspace: string, { tool, decision, before, limit }: EventFilter): Promise<Event[]> {
  let query = db.selectFrom('events').selectAll().where('workspace', '=', workspace);
  if (tool) {
    query = query.where((row) =>
      row.or(
        [tool].flat().map((part) => row(row.fn<string>('replace', ['tool', row.val(part), row.val('')]), '!=', row.ref('tool'))),
      ),
    );
  }
  if (decision) query = query.where('decision', '=', decision);
  if (before) query = query.where('id', '<', before);
  return query.orderBy('id', 'desc').limit(limit).execute();
}
