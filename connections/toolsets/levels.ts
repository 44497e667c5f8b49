import { impactOf, type Operation } from '../../catalog/operation.ts';
import type { Impact, Level, Visibility } from '../../core/levels.ts';
import { prepared } from '../../store/prepared.ts';
import type { Db, Tx } from '../../store/store.ts';

/** What the owner has said about a tool. */
export interface Exposure {
  level: Level | null;
  visibility: Visibility | null;
  /** What the tool did when it got its level. */
  impact: Impact | null;
}

/** What the connect page asks. */
export interface LevelChoice {
  reads: Level;
  writes: Level;
}

/** SQLite takes 32,766 values in a statement. */
const ROWS_PER_STATEMENT = 2000;

const ofOperation = prepared((db, { scope, operation }: { scope: string; operation: string }) =>
  db.selectFrom('levels').select(['level', 'visibility', 'impact']).where('scope', '=', scope).where('operation', '=', operation),
);

/** `scope` is a connection's id or, for the built-in tools, the workspace's. */
export async function readExposure(db: Db, scope: string, operation: string): Promise<Exposure> {
  return (await ofOperation(db, { scope, operation }))[0] ?? { level: null, visibility: null, impact: null };
}

const ofScope = prepared((db, { scope }: { scope: string }) =>
  db.selectFrom('levels').select(['operation', 'level', 'visibility', 'impact']).where('scope', '=', scope),
);

export async function readExposures(db: Db, scope: string): Promise<Map<string, Exposure>> {
  const rows = await ofScope(db, { scope });
  return new Map(rows.map(({ operation, ...exposure }) => [operation, exposure]));
}

export async function hasLevels(db: Db, scope: string): Promise<boolean> {
  const row = await db
    .selectFrom('levels')
    .select('scope')
    .where('scope', '=', scope)
    .where('level', 'is not', null)
    .limit(1)
    .executeTakeFirst();
  return row !== undefined;
}

/** Takes names, never a pattern, so that an operation which appears later starts at `deny`. */
export async function expose(tx: Tx, scope: string, operations: readonly string[], change: Partial<Exposure>): Promise<void> {
  for (let start = 0; start < operations.length; start += ROWS_PER_STATEMENT) {
    await tx.db
      .insertInto('levels')
      .values(operations.slice(start, start + ROWS_PER_STATEMENT).map((operation) => ({ scope, operation, ...change })))
      .onConflict((conflict) => conflict.columns(['scope', 'operation']).doUpdateSet(change))
      .execute();
  }
}

/** A level is given to what a tool does now, so that is kept with it. */
export async function setLevel(
  tx: Tx,
  scope: string,
  tools: readonly { operation: string; impact?: Impact }[],
  level: Level,
): Promise<void> {
  for (const impact of new Set(tools.map((tool) => tool.impact))) {
    const operations = tools.filter((tool) => tool.impact === impact).map(({ operation }) => operation);
    await expose(tx, scope, operations, { level, impact: impact ?? null });
  }
}

export function withImpact(operation: Operation): { operation: string; impact: Impact } {
  return { operation: operation.name, impact: impactOf(operation) };
}

/** Operations that return credentials stay at `deny`. */
export async function applyChoice(
  tx: Tx,
  connection: string,
  operations: readonly Operation[],
  choice: LevelChoice,
): Promise<void> {
  const having = (effect: Operation['effect']): Operation[] =>
    operations.filter((operation) => operation.effect === effect && !operation.returnsCredentials);
  await setLevel(tx, connection, having('read').map(withImpact), choice.reads);
  await setLevel(tx, connection, having('write').map(withImpact), choice.writes);
}
