import { DAY, MINUTE } from '../../core/clock.ts';
import { digest, randomToken } from '../../core/ids.ts';
import { CODE_LIFE, idInLongCode, longIdOf, newShortCode } from '../../core/pairing-codes.ts';
import { zoneNamed } from '../../core/zones.ts';
import type { Db, Tx } from '../../store/store.ts';
import type { Row } from '../../store/tables.ts';
import { openWorkspace, workspaceById } from '../workspaces.ts';
import { linkById } from './links.ts';

export const SESSION_LIFE = 30 * DAY;
export const UNNAMED_BROWSER = 'A browser';
export const MISS_WINDOW = 10 * MINUTE;
const MISSES_ALLOWED = 5;
/** Anybody who can load a page gets a code, so only so many are stored: for each link, and for the pages that need none. */
const MOST_CODES = { link: 20, open: 10_000 };

/** A browser. It waits with a `code` until an owner sends that code, and has an `owner` from then on. */
export type Session = Row<'sessions'>;

export function sessionTopic(id: string): string {
  return `session:${id}`;
}

export function sessionByCookie(db: Db, cookie: string, now: number): Promise<Session | undefined> {
  const ids = [digest(cookie), longIdOf(cookie)];
  return db.selectFrom('sessions').selectAll().where('id', 'in', ids).where('expires_at', '>', now).executeTakeFirst();
}

/** With a `link`, only that link's owner can pair the browser. */
export async function beginPairing(tx: Tx, browser: string, link: string | null): Promise<{ cookie: string; session: Session }> {
  if (link) await makeRoom(tx, link);
  const cookie = randomToken();
  const session = await tx.db
    .insertInto('sessions')
    .values({ id: digest(cookie), code: newShortCode(), link, browser, created_at: tx.now, expires_at: tx.now + CODE_LIFE })
    .returningAll()
    .executeTakeFirstOrThrow();
  return { cookie, session };
}

/** Only those who hold a link can reach its codes, so the newest are kept. */
async function makeRoom({ db }: Tx, link: string): Promise<void> {
  const alike = db.selectFrom('sessions').select('id').where('owner', 'is', null).where('link', '=', link);
  const surplus = alike
    .orderBy('created_at', 'desc')
    .limit(Number.MAX_SAFE_INTEGER)
    .offset(MOST_CODES.link - 1);
  await db.deleteFrom('sessions').where('id', 'in', surplus).execute();
}

/** For a page that needs no link. Anybody can open one, so no visit takes away a code that an owner may be about to send. */
export async function hasRoomForCode({ db, now }: Tx): Promise<boolean> {
  await db.deleteFrom('sessions').where('expires_at', '<=', now).execute();
  const waiting = db.selectFrom('sessions').where('owner', 'is', null).where('link', 'is', null);
  const { count } = await waiting.select(db.fn.countAll().as('count')).executeTakeFirstOrThrow();
  return Number(count) < MOST_CODES.open;
}

export type Pairing = { kind: 'paired'; session: Session } | { kind: 'unknown' } | { kind: 'too_many_tries' };

export async function pair(tx: Tx, owner: string, code: string): Promise<Pairing> {
  const misses = await tx.db
    .selectFrom('pairing_misses')
    .select('at')
    .where('owner', '=', owner)
    .where('at', '>', tx.now - MISS_WINDOW)
    .execute();
  if (misses.length >= MISSES_ALLOWED) return { kind: 'too_many_tries' };
  const id = idInLongCode(code, tx.now);
  const session = await (id ? pairByLongCode(tx, owner, id) : pairByShortCode(tx, owner, code));
  if (!session) {
    await tx.db.insertInto('pairing_misses').values({ owner, at: tx.now }).execute();
    return { kind: 'unknown' };
  }
  tx.notify(sessionTopic(session.id));
  if (session.timezone) await noteTimezone(tx, session, session.timezone);
  return { kind: 'paired', session };
}

function pairByLongCode({ db, now }: Tx, owner: string, id: string): Promise<Session | undefined> {
  return db
    .insertInto('sessions')
    .values({ id, owner, browser: UNNAMED_BROWSER, created_at: now, expires_at: now + SESSION_LIFE })
    .onConflict((conflict) => conflict.column('id').doNothing())
    .returningAll()
    .executeTakeFirst();
}

async function pairByShortCode({ db, now }: Tx, owner: string, code: string): Promise<Session | undefined> {
  const waiting = await db.selectFrom('sessions').selectAll().where('code', '=', code).where('expires_at', '>', now).execute();
  const [found] = waiting;
  if (!found || waiting.length > 1 || !(await mayPair(db, found, owner))) return undefined;
  // Unless another owner has sent the code meanwhile, or the browser has moved on to another's link.
  return db
    .updateTable('sessions')
    .set({ owner, code: null, created_at: now, expires_at: now + SESSION_LIFE })
    .where((row) => row.and({ id: found.id, code, link: found.link }))
    .returningAll()
    .executeTakeFirst();
}

async function mayPair(db: Db, session: Session, owner: string): Promise<boolean> {
  if (!session.link) return true;
  const link = await linkById(db, session.link);
  return link !== undefined && (await workspaceById(db, link.workspace))?.owner === owner;
}

/** The zone that the browser reports becomes the owner's, unless they have one. */
export async function noteTimezone(tx: Tx, session: Session, name: string): Promise<void> {
  const timezone = zoneNamed(name);
  if (!timezone) return;
  // The row says whose it is: another process may have been pairing it.
  const noted = tx.db.updateTable('sessions').set({ timezone }).where('id', '=', session.id);
  const owner = (await noted.returning('owner').executeTakeFirst())?.owner;
  if (!owner) return;
  const { id } = await openWorkspace(tx, owner);
  await tx.db.updateTable('workspaces').set({ timezone }).where('id', '=', id).where('timezone', 'is', null).execute();
}

export function listSessions(db: Db, owner: string, now: number): Promise<Session[]> {
  return db
    .selectFrom('sessions')
    .selectAll()
    .where('owner', '=', owner)
    .where('expires_at', '>', now)
    .orderBy('created_at', 'desc')
    .execute();
}

/** Ends one of the owner's sessions, or all of them. Returns how many there were. */
export async function endSessions(tx: Tx, owner: string, id?: string): Promise<number> {
  const all = tx.db.deleteFrom('sessions').where('owner', '=', owner);
  return (await (id === undefined ? all : all.where('id', '=', id)).returning('id').execute()).length;
}

/** Whether some browser is showing this code. */
export async function isAwaitedCode({ db, now }: Tx, code: string): Promise<boolean> {
  if (idInLongCode(code, now)) return true;
  return (await db.selectFrom('sessions').select('id').where('code', '=', code).executeTakeFirst()) !== undefined;
}
