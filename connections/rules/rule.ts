import type { Updateable } from 'kysely';
import type { Choice } from '../../actions/memory.ts';
import type { Row as ListRow } from '../../actions/row.ts';
import type { Item } from '../../actions/slots.ts';
import type { Schedule, ZoneAt } from '../../actions/time/schedule.ts';
import type { Moment } from '../../actions/time/span.ts';
import { parseJson, stringifyJson } from '../../catalog/json.ts';
import { addJob } from '../../store/jobs/add-job.ts';
import type { Db, Tx } from '../../store/store.ts';
import type { Row, Tables } from '../../store/tables.ts';
import type { Standing, Wanted } from '../gate/asking/standing.ts';
import { zoneAt } from '../stays.ts';
import type { Workspace } from '../workspaces.ts';

/** What a rule does when it is due. */
export type Work = { choices: Choice[] } /** `quote` is the message that it is about, and `item` the thing. */ & (
  | { kind: 'reminder'; text: string; quote?: string; url?: string; item?: Item }
  | { kind: 'read' | 'briefing' }
  /** Its words are read as of the moment at which they were said, so that it stays the request that was approved. */
  | { kind: 'write'; moment?: Moment }
  /** Tells what is new in a list. One about a named time has that time's `moment`, and ends at `until`. */
  | { kind: 'watch'; subject?: string; moment?: Moment; until?: number }
  /** Tells when one thing changes, or only one `fact` of it. */
  | { kind: 'change'; fact?: string }
  /** Reminds of each meeting, or of one. */
  | { kind: 'before'; minutes: number }
  | { kind: 'model'; text: string }
);

/** What a rule that looks again and again has seen so far. */
export interface Watched {
  /** When the last whole look began. */
  at: number;
  /** Short digests of the things that have been listed, the most recently listed last. */
  known: string[];
  /** Where a look that ran out of pages goes on, and when it began. */
  unfinished?: { choice: number; cursor: unknown; at: number };
  facts?: Record<string, string>;
  /** News that has not been told yet. */
  held: Pick<ListRow, 'item' | 'line'>[];
  private?: boolean;
  /** The tools that the held news came from. */
  tools?: string[];
  /** It has something left to do, and so runs again before its schedule says. */
  isPutOff?: boolean;
  /** Of a list that covers several accounts, those that have been read. */
  accounts?: string[];
  /** Since when a part of the list has been missing, and whether the owner knows. */
  gap?: { since: number; isTold?: boolean };
}

interface Parsed {
  work: Work;
  schedule: Schedule;
  granted: Standing;
  /** What its card asks or asked. A write keeps it, to be asked again. */
  wanted: Wanted | null;
  watched: Watched | null;
}

export type Rule = Omit<Row<'rules'>, keyof Parsed> & Parsed;

/** A rule that has not been stored. */
export type Draft = Parsed & Pick<Rule, 'title' | 'room'>;

export const MOST_RULES = 50;

const JSON_COLUMNS = ['work', 'schedule', 'granted', 'wanted', 'watched'] as const;

function parsed(row: Row<'rules'>): Rule {
  const values = JSON_COLUMNS.map((name) => [name, parseJson(row[name] ?? 'null')]);
  return { ...row, ...Object.fromEntries(values) } as Rule;
}

export function columnsOf(rule: Partial<Rule>): Updateable<Tables['rules']> {
  const values = JSON_COLUMNS.map((name) => [name, rule[name] && stringifyJson(rule[name])]);
  return { ...rule, ...Object.fromEntries(values) } as Updateable<Tables['rules']>;
}

export async function ruleById(db: Db, id: string): Promise<Rule | undefined> {
  const row = await db.selectFrom('rules').selectAll().where('id', '=', id).executeTakeFirst();
  return row && parsed(row);
}

/** By number, with those that have just had their last run. */
export async function listRules(db: Db, workspace: string): Promise<Rule[]> {
  return (await db.selectFrom('rules').selectAll().where('workspace', '=', workspace).orderBy('number').execute()).map(parsed);
}

export async function listLiveRules(db: Db, workspace: string): Promise<Rule[]> {
  return (await listRules(db, workspace)).filter(({ ended_at }) => ended_at === null);
}

/** The caller holds the workspace's lock. */
export async function updateRule(tx: Tx, rule: Rule, change: Partial<Rule>): Promise<Rule> {
  await tx.db.updateTable('rules').set(columnsOf(change)).where('id', '=', rule.id).execute();
  if (change.due_at !== undefined) await lookAtRules(tx);
  return { ...rule, ...change };
}

export const RULES_KEY = 'rules';

/** Has the queue start the rules that are due, and plan its next look. */
export function lookAtRules(tx: Tx, at?: number): Promise<void> {
  return addJob(tx, RULES_KEY, { kind: 'rules_due' }, at);
}

/** Names the run that is under way: its journal, and its task if it has something to say. */
export const runIdOf = ({ id, running, runs }: Rule): string => `rule-${id}-${running}-${runs}`;

export const isPolled = ({ kind }: Work): boolean => kind === 'watch' || kind === 'change' || kind === 'before';

export function zonesOf(workspace: Workspace): ZoneAt {
  return (at) => zoneAt(workspace, at);
}
