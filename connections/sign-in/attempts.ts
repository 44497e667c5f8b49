import type { OAuthSpec } from '../../catalog/spec/spec.ts';
import { digest, randomToken } from '../../core/ids.ts';
import type { Credential } from '../../egress/protocol.ts';
import type { Tx } from '../../store/store.ts';
import type { LevelChoice } from '../toolsets/levels.ts';
import { LINK_LIFE } from './links.ts';
import type { Session } from './sessions.ts';

/** What is kept while the browser is at the provider. */
export interface Attempt {
  app: string;
  verifier: string;
  credential: Credential;
  together?: Credential[];
  levels: LevelChoice;
  discovered?: OAuthSpec['discovered'];
  /** The spec that the owner saw, and the one that it is to replace. */
  source?: string;
  replaces?: string;
}

/** Returns the `state` with which the provider sends the browser back. */
export async function saveAttempt({ db, now }: Tx, session: Session, link: string, attempt: Attempt): Promise<string> {
  const state = randomToken();
  await db
    .insertInto('oauth_states')
    .values({ id: digest(state), session: session.id, link, attempt: JSON.stringify(attempt), expires_at: now + LINK_LIFE })
    .execute();
  return state;
}

/** Once only, and only for the browser that began it. */
export async function takeAttempt(
  { db, now }: Tx,
  session: Session,
  state: string,
): Promise<{ link: string; attempt: Attempt } | undefined> {
  const row = await db
    .deleteFrom('oauth_states')
    .where('id', '=', digest(state))
    .where('session', '=', session.id)
    .where('expires_at', '>', now)
    .returningAll()
    .executeTakeFirst();
  return row && { link: row.link, attempt: JSON.parse(row.attempt) as Attempt };
}
