import type { Connections } from '../../connections/connections.ts';
import { createLink, mintPath } from '../../connections/sign-in/links.ts';
import { beginPairing, pair, type Session } from '../../connections/sign-in/sessions.ts';
import { openWorkspace, setTimezone } from '../../connections/workspaces.ts';
import { seal } from '../../core/seal.ts';
import { consent } from '../servers/consent.ts';

export const OWNER = '@owner:localhost';

export const APPS = ['gitea', 'googlecalendar', 'gmail', 'googledrive', 'slack'];
/** As the connect page has them. */
const levels = { reads: 'allow', writes: 'ask' } as const;

export interface Browser {
  workspace: string;
  session: Session;
}

/** Gives the owner a workspace in this zone, and a browser that is paired with it. */
export function openBrowser({ store }: Connections, zone: string): Promise<Browser> {
  return store.write(async (tx) => {
    const { id } = await openWorkspace(tx, OWNER);
    await setTimezone(tx, id, zone);
    const pairing = await pair(tx, OWNER, (await beginPairing(tx, 'eval', null)).session.code ?? '');
    return { workspace: id, session: (pairing as { session: Session }).session };
  });
}

/** Does what the owner's browser would, for each of the apps. */
export async function connect(
  { store, signIn }: Connections,
  { workspace, session }: Browser,
  apps: readonly string[],
  giteaToken: string,
): Promise<void> {
  for (const app of apps) {
    const path = await store.write(async (tx) =>
      mintPath(tx, await createLink(tx, { workspace, purpose: 'connect', apps: [{ name: app }] })),
    );
    const token = path.replace('/connect/', '');
    const form = { app, method: app === 'gitea' ? 'key' : 'oauth', fields: {}, levels } as const;
    const { key, publicKey, binding } = await signIn.prepare(token, session, form);
    if (form.method === 'key') {
      const secrets = { access_token: await seal(publicKey, binding, 'access_token', giteaToken) };
      await signIn.submitKey(token, session, { ...form, key, secrets });
      continue;
    }
    const authorize = await signIn.beginOAuth(token, session, { ...form, key, secrets: {} });
    const outcome = await signIn.finishOAuth(session, await consent(authorize));
    if (outcome.kind === 'refused') throw new Error(`${app} was not connected: ${outcome.message}`);
  }
}
