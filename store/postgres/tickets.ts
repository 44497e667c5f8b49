import { sql } from 'kysely';
import type { Db } from '../tables.ts';

// A ticket is a graphile-worker job that says "this key has work". It finds a process with a free slot.
// The `jobs` table says which work and whose it is, so a ticket too many does no harm.

export const TICKET = 'connect_bot';

export async function addTicket(db: Db, key: string): Promise<void> {
  await sql`select 1 from graphile_worker.add_job(${TICKET}, ${JSON.stringify({ key })}::json)`.execute(db);
}

/** However often it is called, it leaves one more ticket for a key at most, which keeps its place. */
export async function ensureTickets(db: Db, keys: readonly string[]): Promise<void> {
  if (keys.length === 0) return;
  await sql`
    select count(graphile_worker.add_job(${TICKET}, json_build_object('key', key), job_key := key, job_key_mode := 'preserve_run_at'))
    from unnest(${keys}::text[]) key`.execute(db);
}

/** Those that were replaced while a process had them in hand, and which it did not live to remove. */
export async function dropSpentTickets(db: Db): Promise<void> {
  await sql`
    select 1 from graphile_worker.complete_jobs(array(
      select id from graphile_worker.jobs where task_identifier = ${TICKET} and attempts >= max_attempts))`.execute(db);
}
