import { type Context, Hono } from 'hono';
import * as z from 'zod';
import { makeDefault } from '../../connections/accounts/accounts.ts';
import type { Disconnected } from '../../connections/accounts/disconnect.ts';
import { disconnect } from '../../connections/accounts/disconnect.ts';
import { archiving } from '../../connections/builtin-tools/connections.ts';
import type { Connections } from '../../connections/connections.ts';
import { accountIn, type Integration, listIntegrations, startSignIn } from '../../connections/settings.ts';
import { formOf } from '../guard.ts';
import { confirmation, type Signed } from './frame.ts';
import { isStillValid, revocationSentences } from './revocations.ts';

const wishSchema = z.object({
  purpose: z.enum(['connect', 'add', 'switch', 'reconnect']),
  app: z.string(),
  account: z.string().optional(),
});

/** What the buttons under Integrations do. */
export function accountRoutes(connections: Connections): Hono<Signed> {
  const { store, catalog } = connections;

  async function integration(c: Context<Signed>, test: (each: Integration) => boolean): Promise<Integration | undefined> {
    return (await listIntegrations(connections, c.var.workspace.id)).find(test);
  }

  return new Hono<Signed>()
    .post('/sign-in', async (c) => {
      const wish = await formOf(c, wishSchema);
      return c.redirect(await store.write((tx) => startSignIn(tx, c.var.workspace.id, wish, catalog.listed(wish.app))), 303);
    })
    .post('/accounts/:id/default', async (c) => {
      const account = await accountIn(store.db, c.var.workspace.id, c.req.param('id'));
      await store.write((tx) => makeDefault(tx, account));
      return c.var.done('/settings', `${account.label} is the default now.`);
    })
    .on(['GET', 'POST'], '/accounts/:id/disconnect', async (c) => {
      const id = c.req.param('id');
      const found = await integration(c, ({ accounts }) => accounts.some((each) => each.id === id));
      const account = found?.accounts.find((each) => each.id === id);
      if (!found || !account) return c.var.done('/settings', 'That account is disconnected already.');
      if (c.req.method !== 'POST') {
        const text = `The bot forgets this ${found.label} sign-in. The levels of its tools are kept, and you can connect it again at any time.`;
        return c.html(confirmation(`Disconnect ${account.label}?`, text, 'Disconnect', '/settings'));
      }
      return report(c, `${account.label} is disconnected.`, await disconnect(connections, [account], c.var.session.owner));
    })
    .on(['GET', 'POST'], '/connections/:id/archive', async (c) => {
      const found = await integration(c, ({ connection }) => connection.id === c.req.param('id'));
      if (!found) return c.var.done('/settings', 'That connection is archived already.');
      if (c.req.method !== 'POST') {
        const text =
          'The bot forgets its sign-ins and stops using its tools. Its events are kept. If you connect it again, it starts afresh.';
        return c.html(confirmation(`Archive ${found.label}?`, text, 'Archive', '/settings'));
      }
      const { disconnected, commit } = await archiving(connections, found.connection, c.var.session.owner);
      await store.write(commit);
      return report(c, `${found.label} is archived.`, disconnected);
    });
}

function report(c: Context<Signed>, done: string, disconnected: Disconnected[]): Response {
  const text = [done, ...revocationSentences(disconnected)].join(' ');
  return c.var.done('/settings', text, disconnected.some(isStillValid) ? 'caution' : 'good');
}
