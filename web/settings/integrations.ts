import { Hono } from 'hono';
import { html } from 'hono/html';
import * as z from 'zod';
import { type Standing, standingOf } from '../../catalog/catalog.ts';
import type { App, Spec } from '../../catalog/spec/spec.ts';
import type { Account } from '../../connections/accounts/accounts.ts';
import { type Archived, listArchived } from '../../connections/accounts/archived.ts';
import type { Connections } from '../../connections/connections.ts';
import { type Integration, listIntegrations, type SignInWish } from '../../connections/settings.ts';
import { isDrafted } from '../../connections/sign-in/drafts.ts';
import type { Workspace } from '../../connections/workspaces.ts';
import { parsed } from '../guard.ts';
import { banner, type Html, tile } from '../layout.ts';
import { action, badge, dateOf, type Signed, searchBox, settingsPage, wordsSchema } from './frame.ts';

export function integrationRoutes(connections: Connections): Hono<Signed> {
  const { catalog } = connections;
  return new Hono<Signed>().get('/', async (c) => {
    const { q } = parsed(z.object({ q: wordsSchema }), c.req.query());
    const integrations = await listIntegrations(connections, c.var.workspace.id);
    const connected = new Set(integrations.flatMap(({ accounts }) => accounts.map(({ app }) => app)));
    const found = catalog.search(q ?? '');
    const unconnected = [...found, ...catalog.offeredPresets()].filter(({ name }) => !connected.has(name));
    const apps = q ? (found.length > 0 ? found : catalog.find(q).suggestions) : unconnected;
    const archived = await listArchived(connections.store.db, c.var.workspace.id);
    const content = html`<section aria-label="Your connections">
        ${integrations.length > 0 ? integrations.map(integrationCard) : html`<p class="empty">Nothing is connected yet. Pick an app below, or just ask the bot for something in chat.</p>`}
      </section>
      <section id="catalog">
        <h2>Add an app</h2>
        <form action="/settings#catalog" role="search" data-in-place>${searchBox('Search the catalog', q)}</form>
        <ul class="catalog">${apps.map((app) => catalogCard(app, connected.has(app.name)))}</ul>
        ${apps.length === 0 && html`<p class="empty">${q ? `No app in the catalog matches “${q}”.` : 'Every app in the catalog is connected.'}</p>`}
      </section>
      ${archived.length > 0 && html`<section id="archived"><h2>Archived</h2><ul class="card rows">${archived.map((each) => archivedRow(each, connections.specs.tryOf(each), c.var.workspace))}</ul></section>`}`;
    return settingsPage(c, 'Integrations', 'The apps that the bot can use for you.', content);
  });
}

function archivedRow({ name, created_at, archived_at }: Archived, spec: Spec | undefined, workspace: Workspace): Html {
  const label = spec?.label ?? name;
  const [from, until] = [created_at, archived_at].map((at) => dateOf(at, workspace, 'd LLL yyyy'));
  return html`<li class="row">
    <div>
      <p>${label} ${badge('Archived')}</p>
      <p class="hint">${[name, ...(spec?.hosts ?? []), `${from} to ${until}`].join(' · ')}</p>
    </div>
    <a class="button quiet" href="/settings/events?q=${name}" aria-label="Events of ${label}">Events</a>
  </li>`;
}

function signInButton(words: string, label: string, wish: SignInWish, style?: string): Html {
  return action(words, { path: '/settings/sign-in', values: { ...wish }, label, style });
}

const STANDINGS: Record<Standing, string> = {
  tested: 'Tested.',
  preset: 'Preset of its MCP server, not tested.',
  unchecked: 'Generated from APIs.guru, and unchecked.',
  operator: 'Added by this bot’s operator.',
};

function catalogCard(app: App, connected: boolean): Html {
  const { name, spec } = app;
  const state = connected ? badge('Connected', 'good') : spec.coming_soon && badge('Coming soon');
  return html`<li class="card app">
    ${tile(spec)}
    <div><h3>${spec.label}</h3><p class="hint">${spec.about} ${STANDINGS[standingOf(app)]}</p></div>
    ${state || signInButton('Connect', `Connect ${spec.label}`, { purpose: 'connect', app: name })}
  </li>`;
}

function integrationCard(integration: Integration): Html {
  const { connection, label, spec, accounts } = integration;
  const app = connection.name;
  const about = {
    catalog: spec?.about,
    preset: spec?.about,
    directory: `Generated from APIs.guru, as ${app}`,
    agent: `${isDrafted(connection.spec) ? 'Drafted from its address' : 'Written by an agent'}, as ${app}`,
    app: 'An app of your own',
  }[connection.origin];
  const [other, third] = accounts.filter(({ is_default, status }) => !is_default && status === 'active');
  const signIns =
    accounts.length > 0
      ? [
          signInButton('Add account', `Add account to ${label}`, { purpose: 'add', app }, 'quiet add'),
          other && !third
            ? action('Switch', {
                path: `/settings/accounts/${other.id}/default`,
                label: `Switch ${label} to ${other.label}`,
                style: 'quiet add',
              })
            : signInButton('Switch', `Switch account of ${label}`, { purpose: 'switch', app }, 'quiet add'),
        ]
      : signInButton('Connect', `Connect an account to ${label}`, { purpose: 'connect', app }, 'primary');
  return html`<article class="card rows" aria-label="${label}">
    <header class="app">
      ${tile(spec ?? { label })}
      <div><h2>${label}</h2><p class="hint">${about}</p></div>
      <a class="button" href="/settings/tools?app=${app}" aria-label="Tools of ${label}">Tools</a>
    </header>
    ${!spec && html`<div>${banner('bad', 'Unavailable: its spec has left the catalog, or no longer reads.')}</div>`}
    ${connection.origin !== 'app' && accounts.map((account) => accountRow(account, integration))}
    <footer><div class="actions">
      ${spec && connection.origin !== 'app' && signIns}
      <a class="button quiet last" href="/settings/connections/${connection.id}/archive" aria-label="Archive ${label}">Archive</a>
    </div></footer>
  </article>`;
}

function accountRow({ id, app, label, status, is_default, untested, refusal }: Account, { spec, accounts }: Integration): Html {
  const signedOut = status === 'signed_out';
  const path = `/settings/accounts/${id}`;
  return html`<div class="row">
    <p>${label} ${is_default === 1 && accounts.length > 1 && badge('Default', 'good')} ${signedOut ? badge('Signed out', 'bad') : refusal ? badge('Key refused', 'bad') : untested === 1 && badge('Not tested yet')}</p>
    <div class="actions">
      ${!is_default && !signedOut && action('Make default', { path: `${path}/default`, label: `Make default: ${label}`, style: 'quiet' })}
      ${spec && signInButton('Reconnect', `Reconnect ${label}`, { purpose: 'reconnect', app, account: id }, signedOut ? 'primary' : 'quiet')}
      <a class="button quiet" href="${path}/disconnect" aria-label="Disconnect ${label}">Disconnect</a>
    </div>
  </div>`;
}
