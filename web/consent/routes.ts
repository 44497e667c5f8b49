import { type Context, Hono } from 'hono';
import type { Connections } from '../../connections/connections.ts';
import { approvalTopic } from '../../connections/gate/asking/approvals.ts';
import { listIntegrations } from '../../connections/settings.ts';
import { callbackUrl, readAuthorizationRequest } from '../../connections/tokens/authorization-request.ts';
import { askConsent, type Consent, findConsent, stateOf, takeCode } from '../../connections/tokens/consent.ts';
import { resourceOf } from '../../connections/tokens/grants.ts';
import { findWorkspace, openWorkspace } from '../../connections/workspaces.ts';
import { Refusal } from '../../core/refusal.ts';
import { formOf } from '../guard.ts';
import { longPoll } from '../long-poll.ts';
import type { OwnerSession, Pairing } from '../pairing.ts';
import { limitsInWords, limitsOf, limitsSchema } from './limits.ts';
import { consentPage, refusedPage, usedPage, waitingPage } from './pages.ts';

const DENIED = { error: 'access_denied' };
const REFUSED = {
  declined: 'You said no in your chat.',
  lapsed: 'The card lapsed after 30 minutes. Start again from the client.',
  withdrawn: 'The card was withdrawn. Start again from the client.',
};

/** The authorization endpoint. It reads nothing of a request until the browser is an owner's, so a stranger's makes the bot fetch nothing. */
export function consentRoutes(connections: Connections, pairing: Pairing): Hono {
  const { store, publicUrl } = connections;

  async function consentOf(c: Context): Promise<{ consent: Consent; session: OwnerSession }> {
    const session = await pairing.signedIn(c);
    const consent = session && (await findConsent(store.db, c.req.param('id') ?? '', session));
    if (session && consent) return { consent, session };
    throw new Refusal('link_unusable', 'This sign-in is over, or was started in another browser. Start again from the client.');
  }

  return new Hono()
    .on(['GET', 'POST'], '/', async (c) => {
      const session = await pairing.signedIn(c);
      if (!session && c.req.method === 'POST')
        throw new Refusal('not_signed_in', 'This browser is not signed in. Start again from the client.');
      if (!session) return pairing.page(c, null);
      const read = await readAuthorizationRequest(connections, new URL(c.req.url).searchParams);
      if (read.kind === 'faulty') {
        const { why, callback, error } = read;
        return c.html(refusedPage(why, callbackUrl(publicUrl, callback, { error, error_description: why })), 400);
      }
      const [{ request }, { owner }] = [read, session];
      const workspace = (await findWorkspace(store.db, owner)) ?? (await store.write((tx) => openWorkspace(tx, owner)));
      const integrations = await listIntegrations(connections, workspace.id);
      if (c.req.method !== 'POST')
        return c.html(consentPage(request, { owner, integrations, cancel: callbackUrl(publicUrl, request, DENIED) }));
      const limits = limitsOf(await formOf(c, limitsSchema), integrations);
      const wish = { request, limits, access: limitsInWords(limits, integrations) };
      return c.redirect(`/oauth/authorize/${await store.write((tx) => askConsent(tx, workspace, session, wish))}`, 303);
    })
    .get('/:id', async (c) => {
      // A HEAD would spend the code, and take it nowhere.
      if (c.req.method === 'HEAD') return c.body(null, 204);
      const { consent, session } = await consentOf(c);
      const state = stateOf(consent, store.clock.now());
      if (state === 'open') return c.html(waitingPage());
      if (state !== 'approved' && state !== 'used')
        return c.html(refusedPage(REFUSED[state], callbackUrl(publicUrl, consent.request, DENIED)));
      const code = await store.write((tx) => takeCode(tx, consent, session, resourceOf(publicUrl)));
      return code ? c.redirect(callbackUrl(publicUrl, consent.request, { code }), 303) : c.html(usedPage());
    })
    .post('/:id/wait', async (c) => {
      const isOver = await longPoll(store, {
        topic: approvalTopic(c.req.param('id')),
        signal: c.req.raw.signal,
        read: async () => stateOf((await consentOf(c)).consent, store.clock.now()) !== 'open',
        isNews: (over) => over,
      });
      return c.json(isOver);
    });
}
