import { type Context, Hono } from 'hono';
import { html } from 'hono/html';
import * as z from 'zod';
import { tell } from '../../bot/outbox/tell.ts';
import type { Connections } from '../../connections/connections.ts';
import { type Integration, listIntegrations } from '../../connections/settings.ts';
import { resourceOf } from '../../connections/tokens/grants.ts';
import { limitsIn } from '../../connections/tokens/limits.ts';
import { createToken, endToken, type ListedToken, labelSchema, listTokens } from '../../connections/tokens/tokens.ts';
import type { Workspace } from '../../connections/workspaces.ts';
import { Refusal } from '../../core/refusal.ts';
import { md } from '../../core/text/markdown.ts';
import { limitFields, limitsInWords, limitsOf, limitsSchema } from '../consent/limits.ts';
import { formOf } from '../guard.ts';
import { banner, copyable, type Html } from '../layout.ts';
import { action, badge, dateOf, lastUse, type Signed, settingsPage } from './frame.ts';

const HERE = '/settings/clients';
const LEAD = 'The programs that use your apps, at your levels.';

export function clientRoutes(connections: Connections): Hono<Signed> {
  const { store, publicUrl } = connections;
  const address = copyable('address', resourceOf(publicUrl), 'address');
  const integrationsOf = (c: Context<Signed>): Promise<Integration[]> => listIntegrations(connections, c.var.workspace.id);

  return new Hono<Signed>()
    .get('/', async (c) => {
      const { workspace } = c.var;
      const [all, integrations] = [await listTokens(store.db, workspace.owner), await integrationsOf(c)];
      const list = (tokens: ListedToken[], none: string): Html =>
        tokens.length > 0
          ? html`<ul class="card rows">${tokens.map((token) => tokenRow(token, workspace, integrations))}</ul>`
          : html`<p class="empty">${none}</p>`;
      const [clients, tokens] = [all.filter(({ redirect }) => redirect), all.filter(({ redirect }) => !redirect)];
      const content = html`<section>
          <header><h2>MCP clients</h2><p class="muted">To add one, give it this address. It then sends you here to sign in.</p></header>
          ${address}
          ${list(clients, 'No client has signed in.')}
        </section>
        <section>
          <header><h2>API tokens</h2><p class="muted">A token is for a program that cannot sign in by itself.</p></header>
          ${list(tokens, 'There are none.')}
        </section>
        <section>
          <h2>Make a token</h2>
          <form class="card stack" method="post" action="${HERE}/tokens">
            <div><label for="label">Name</label><input id="label" name="label" required maxlength="60" autocomplete="off"></div>
            ${limitFields(integrations)}
            <button class="primary">Make the token</button>
          </form>
        </section>`;
      return settingsPage(c, 'Clients', LEAD, content);
    })
    .post('/tokens', async (c) => {
      const { workspace, session } = c.var;
      const [form, integrations] = [await formOf(c, limitsSchema.extend({ label: z.string() })), await integrationsOf(c)];
      const label = labelSchema.safeParse(form.label).data;
      if (!label) throw new Refusal('invalid', 'A token needs a name, on one line of at most 60 characters.');
      const limits = limitsOf(form, integrations);
      const access = limitsInWords(limits, integrations);
      const { token } = await store.write(async (tx) => {
        const made = await createToken(tx, { workspace: workspace.id, label, preview: false, limits }, session.owner);
        // A token outlasts the browser that made it, so signing that out would not be enough.
        const news = md`🔑 ${session.browser} has made the API token **${label}**. ${access}.`;
        await tell(tx, session.owner, `${news} If that wasn’t you, send \`!signout\`, and revoke it in \`!settings\`.`);
        return made;
      });
      const content = html`<section>
        <header><h2>The token “${label}”</h2><p class="muted">${access}.</p></header>
        ${banner('caution', 'Copy it now. The bot keeps only its hash, so it cannot be shown again.')}
        ${copyable('token', token, 'address')}
        <p class="muted">The client sends it as <code>Authorization: Bearer …</code> to this address:</p>
        ${address}
        <div class="actions"><a class="button" href="${HERE}">Done</a></div>
      </section>`;
      return settingsPage(c, 'Clients', LEAD, content);
    })
    .post('/revoke', async (c) => {
      const { id } = await formOf(c, z.object({ id: z.string() }));
      const { owner } = c.var.session;
      const token = (await listTokens(store.db, owner)).find((each) => each.id === id);
      if (!token) return c.var.done(HERE, 'That is revoked already.');
      await store.write((tx) => endToken(tx, token, owner));
      return c.var.done(HERE, `“${token.label}” is revoked.`);
    });
}

function tokenRow(token: ListedToken, workspace: Workspace, integrations: readonly Integration[]): Html {
  const { id, label, preview, connection, redirect, created_at, used_at, suspended_at } = token;
  const access = limitsInWords(connection ? { apps: [connection] } : limitsIn(token.limits), integrations);
  const origin = redirect ? `Signed in at ${new URL(redirect).host} on` : 'Made on';
  return html`<li class="row">
    <div>
      <bdi>${label}</bdi> ${preview === 1 && badge('Preview')} ${suspended_at !== null && badge('Suspended', 'caution')}
      <p class="hint">${preview === 1 ? 'Only searches' : access} · ${lastUse(used_at, workspace)}</p>
      <p class="hint">${origin} ${dateOf(created_at, workspace)} · ${id}</p>
    </div>
    ${action('Revoke', { path: `${HERE}/revoke`, values: { id }, label: `Revoke ${label}` })}
  </li>`;
}
