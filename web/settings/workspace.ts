import { Hono } from 'hono';
import { html } from 'hono/html';
import * as z from 'zod';
import { listAccounts } from '../../connections/accounts/accounts.ts';
import { type Disconnected, removeAccounts } from '../../connections/accounts/disconnect.ts';
import type { Connections } from '../../connections/connections.ts';
import { endSessions, listSessions, type Session } from '../../connections/sign-in/sessions.ts';
import { staySentences } from '../../connections/stays.ts';
import { lockWorkspace, resetWorkspace, setTimezone, type Workspace } from '../../connections/workspaces.ts';
import { allZones } from '../../core/zones.ts';
import { formOf } from '../guard.ts';
import { banner, type Html, messagePage, SETTINGS_LINK } from '../layout.ts';
import { action, badge, confirmation, dateOf, lastUse, type Signed, settingsPage } from './frame.ts';
import { identitySection } from './identity.ts';
import { isStillValid, revocationSentences } from './revocations.ts';

const HERE = '/settings/workspace';
const START_OVER =
  'The bot forgets every sign-in, level, client, API token and event of yours, and its copies of your requests and private answers. Requests that are waiting end, and all your browsers are signed out. This cannot be undone.';

export function workspaceRoutes(connections: Connections): Hono<Signed> {
  const { store } = connections;
  return new Hono<Signed>()
    .get('/', async (c) => {
      const { workspace, session } = c.var;
      const content = html`${timezone(workspace, store.clock.now())}
        ${await identitySection(store, session, workspace)}
        ${browsers(await listSessions(store.db, workspace.owner, store.clock.now()), session, workspace)}
        <section>
          <h2>Start over</h2>
          <div class="card rows"><div class="row">
            <p class="muted">Forget every connection, and begin with an empty workspace.</p>
            <a class="button danger" href="${HERE}/start-over">Start over…</a>
          </div></div>
        </section>`;
      return settingsPage(c, 'Workspace', 'Your time zone, and who can act as you.', content);
    })
    .post('/timezone', async (c) => {
      const { zone } = await formOf(c, z.object({ zone: z.string().max(100) }));
      return c.var.done(HERE, `Your time zone is ${await store.write((tx) => setTimezone(tx, c.var.workspace.id, zone))}.`);
    })
    .post('/sign-out', async (c) => {
      const { id } = await formOf(c, z.object({ id: z.string().optional() }));
      await store.write((tx) => endSessions(tx, c.var.session.owner, id));
      return id && id !== c.var.session.id ? c.var.done(HERE, 'That browser is signed out.') : c.redirect('/settings', 303);
    })
    .get('/start-over', (c) => c.html(confirmation('Start over?', START_OVER, 'Forget everything', HERE)))
    .post('/start-over', async (c) => {
      const { workspace, session } = c.var;
      const revoke = await store.write(async (tx) => {
        await lockWorkspace(tx, workspace.id);
        const revoking = await removeAccounts(tx, connections, await listAccounts(tx.db, workspace.id), session.owner);
        await resetWorkspace(tx, workspace);
        return revoking;
      });
      return c.html(startedOver(await revoke()));
    });
}

/** It is the answer to the form itself, since this browser is signed out and sees no other page of Settings. */
function startedOver(disconnected: Disconnected[]): Html {
  const cautions = revocationSentences(disconnected.filter(isStillValid)).map((sentence) => banner('caution', sentence));
  return messagePage({
    icon: 'check',
    title: 'Your workspace is empty again',
    text: 'All your browsers are signed out, this one too.',
    more: html`${cautions}${SETTINGS_LINK}`,
  });
}

function timezone(workspace: Workspace, now: number): Html {
  const current = workspace.timezone;
  const stays = staySentences(workspace, now);
  const zones = [...new Set([current ?? 'UTC', 'UTC', ...allZones()])].sort();
  const options = zones.map(
    (zone) => html`<option value="${zone}" ${zone === (current ?? 'UTC') && 'selected'}>${zone.replaceAll('_', ' ')}</option>`,
  );
  return html`<section>
    <header><h2><label for="zone">Time zone</label></h2><p class="muted">It decides what “tomorrow” and “9 am” mean.</p></header>
    ${stays.length > 0 && html`<p>${stays.join(' ')} Saving a zone here ends that.</p>`}
    <form class="search" method="post" action="${HERE}/timezone" data-in-place>
      <select id="zone" name="zone">${options}</select><button id="save-zone">Save</button>
    </form>
  </section>`;
}

function browsers(sessions: Session[], current: Session, workspace: Workspace): Html {
  const path = `${HERE}/sign-out`;
  const rows = sessions.map(
    ({ id, browser, created_at, expires_at, used_at }) => html`<li class="row">
      <div>
        ${browser} ${id === current.id && badge('This browser', 'good')}
        <p class="hint">${lastUse(used_at, workspace)}</p>
        <p class="hint">Signed in ${dateOf(created_at, workspace, 'd LLL, HH:mm')}, until ${dateOf(expires_at, workspace)}</p>
      </div>
      ${action('Sign out', { path, values: { id }, label: `Sign out ${id === current.id ? 'this browser' : `${browser}. ${lastUse(used_at, workspace)}`}` })}
    </li>`,
  );
  return html`<section>
    <header><h2>Browsers</h2><p class="muted">Each of these can open your links and change these settings.</p></header>
    <ul class="card rows">${rows}</ul>
    ${sessions.length > 1 && action('Sign out everywhere', { path, label: 'Sign out everywhere' })}
  </section>`;
}
