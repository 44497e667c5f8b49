import type { Connections } from '../../connections/connections.ts';
import { createLink, mintPath } from '../../connections/sign-in/links.ts';
import { beginPairing, pair, type Session } from '../../connections/sign-in/sessions.ts';
import { openWorkspace, setTimezone } from '../../connections/workspaces.ts';
import { seal } from '../../core/seal.ts';
import type { Gitea } from '../servers/gitea.ts';
import type { Google } from '../servers/google.ts';

export const OWNER = '@owner:localhost';

const GOOGLE_APPS = ['googlecalendar', 'gmail', 'googledrive'];
/** As the connect page has them. */
const levels = { reads: 'allow', writes: 'ask' } as const;

/** Does what the owner's browser would, for each of the trial's apps. Returns the workspace's id. */
export async function connectAll({ store, signIn }: Connections, gitea: Gitea, google: Google): Promise<string> {
  const { workspace, session } = await store.write(async (tx) => {
    const { id } = await openWorkspace(tx, OWNER);
    // The sample events are at this machine's times.
    await setTimezone(tx, id, Intl.DateTimeFormat().resolvedOptions().timeZone);
    const pairing = await pair(tx, OWNER, (await beginPairing(tx, 'eval', null)).session.code ?? '');
    return { workspace: id, session: (pairing as { session: Session }).session };
  });
  for (const app of ['gitea', ...GOOGLE_APPS]) {
    const path = await store.write(async (tx) =>
      mintPath(tx, await createLink(tx, { workspace, purpose: 'connect', apps: [{ name: app }] })),
    );
    const token = path.replace('/connect/', '');
    const form = { app, method: app === 'gitea' ? 'key' : 'oauth', fields: {}, levels } as const;
    const { key, publicKey, binding } = await signIn.prepare(token, session, form);
    if (form.method === 'key') {
      const secrets = { access_token: await seal(publicKey, binding, 'access_token', gitea.token) };
      await signIn.submitKey(token, session, { ...form, key, secrets });
      continue;
    }
    const authorize = await signIn.beginOAuth(token, session, { ...form, key, secrets: {} });
    const outcome = await signIn.finishOAuth(session, await consent(authorize, google.accounts[0]));
    if (outcome.kind === 'refused') throw new Error(`${app} was not connected: ${outcome.message}`);
  }
  return workspace;
}

/** Presses the account's button on the emulator's page, and returns what the browser would be sent back with. */
async function consent(authorize: string, email: string): Promise<Record<string, string>> {
  const { origin, pathname, searchParams } = new URL(authorize);
  searchParams.set('email', email);
  const response = await fetch(`${origin}${pathname}/callback`, { method: 'POST', body: searchParams, redirect: 'manual' });
  return Object.fromEntries(new URL(response.headers.get('location') ?? '').searchParams);
}
