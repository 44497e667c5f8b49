import { type CreateTableBuilder, type Kysely, type RawBuilder, sql } from 'kysely';
import { isSqlite } from '../dialect.ts';

/** `id` is a text primary key and `serial` a counted one; `?` allows null. */
type Column = 'id' | 'serial' | 'text' | 'text?' | 'int' | 'int?' | 'bytes';

/** Ids sort by their bytes, whatever the server's locale. */
export function textType(db: Kysely<unknown>): 'text' | RawBuilder<unknown> {
  return isSqlite(db) ? 'text' : sql`text collate "C"`;
}

/** Starts a table whose columns mean the same on SQLite and PostgreSQL. */
export function table(db: Kysely<unknown>, name: string, columns: Record<string, Column>): CreateTableBuilder<string, string> {
  const sqlite = isSqlite(db);
  const text = textType(db);
  let builder: CreateTableBuilder<string, string> = db.schema.createTable(name);
  for (const [column, kind] of Object.entries(columns)) {
    if (kind === 'id') builder = builder.addColumn(column, text, (c) => c.primaryKey());
    else if (kind === 'serial' && sqlite) builder = builder.addColumn(column, 'integer', (c) => c.primaryKey().autoIncrement());
    else if (kind === 'serial') builder = builder.addColumn(column, 'bigserial', (c) => c.primaryKey());
    else if (kind === 'bytes') builder = builder.addColumn(column, sqlite ? 'blob' : 'bytea', (c) => c.notNull());
    else
      builder = builder.addColumn(column, kind.startsWith('int') ? 'bigint' : text, (c) =>
        kind.endsWith('?') ? c : c.notNull(),
      );
  }
  return builder;
}

/** With `whereNull` or `whereSet`, the index covers only the rows in which that column is null, or is not. */
export async function index(
  db: Kysely<unknown>,
  on: string,
  columns: string[],
  options: { unique?: boolean; whereNull?: string; whereSet?: string } = {},
): Promise<void> {
  let builder = db.schema
    .createIndex([on, ...columns].join('_'))
    .on(on)
    .columns(columns);
  if (options.unique) builder = builder.unique();
  if (options.whereNull) builder = builder.where(db.dynamic.ref(options.whereNull) as never, 'is', null);
  if (options.whereSet) builder = builder.where(db.dynamic.ref(options.whereSet) as never, 'is not', null);
  await builder.execute();
}
