import { Hono } from 'hono';
import { html } from 'hono/html';
import * as z from 'zod';
import {
  acceptIdentity,
  codeOf,
  type Pin,
  type Published,
  readPin,
  readProtection,
  turnOff,
  turnOn,
} from '../../bot/trust/pins.ts';
import type { Parts } from '../../connections/parts.ts';
import type { Session } from '../../connections/sign-in/sessions.ts';
import type { Workspace } from '../../connections/workspaces.ts';
import { Refusal } from '../../core/refusal.ts';
import { formOf } from '../guard.ts';
import type { Html } from '../layout.ts';
import { action, badge, confirmation, dateOf, type Signed } from './frame.ts';

const BACK = '/settings/workspace';
const HERE = `${BACK}/identity`;
const TURN_OFF = 'Anyone with your Matrix password could then read your private answers and use your apps.';
const TOO_OLD = 'This browser was signed in before the bot began to check your devices, so it cannot change that.';

/** Before the pin, a password was enough to pair a browser. */
function mayChange(session: Session, pin: Pin): boolean {
  return session.created_at >= pin.pinnedAt;
}

export function identityRoutes(store: Parts['store']): Hono<Signed> {
  const change = (session: Session & { owner: string }, work: typeof turnOff): Promise<void> =>
    store.write(async (tx) => {
      const pin = await readPin(tx.db, session.owner);
      if (!pin) throw new Refusal('invalid', 'The bot does not check your devices, so there is nothing to change.');
      if (!mayChange(session, pin)) throw new Refusal('denied', TOO_OLD);
      await work(tx, session.owner);
    });
  return new Hono<Signed>()
    .post('/accept', async (c) => {
      const { code } = await formOf(c, z.object({ code: z.string().max(40) }));
      await change(c.var.session, (tx, owner) => acceptIdentity(tx, owner, code));
      return c.var.done(BACK, 'Your new identity is accepted.');
    })
    .get('/off', (c) => c.html(confirmation('Stop checking your devices?', TURN_OFF, 'Turn off', BACK)))
    .post('/off', async (c) => {
      await change(c.var.session, turnOff);
      return c.var.done(BACK, 'The bot no longer checks your devices.');
    })
    .post('/on', async (c) => {
      await store.write((tx) => turnOn(tx, c.var.session.owner));
      return c.var.done(BACK, 'The bot checks your devices again once you write from a verified one.');
    });
}

export async function identitySection(store: Parts['store'], session: Session, workspace: Workspace): Promise<Html> {
  const protection = await readProtection(store.db, workspace.owner);
  const rows =
    protection.state === 'on'
      ? pinnedRows(protection, session, workspace)
      : html`<li class="row">
          <div>
            Not checked ${badge(protection.state === 'off' ? 'Turned off' : 'No verified device yet', 'caution')}
            <p class="hint">Anyone with your Matrix password can act as you. Send <code>!trust</code> in chat to learn why.</p>
          </div>
          ${protection.state === 'off' && action('Turn on', { path: `${HERE}/on`, label: 'Turn the check of devices on' })}
        </li>`;
  return html`<section>
    <header><h2>Matrix devices</h2><p class="muted">While they are checked, only those that you have verified speak for you.</p></header>
    <ul class="card rows">${rows}</ul>
  </section>`;
}

function pinnedRows(pin: Pin, session: Session, workspace: Workspace): Html {
  const allowed = mayChange(session, pin);
  return html`<li class="row">
      <div>
        Checked ${badge(`Since ${dateOf(pin.pinnedAt, workspace)}`, 'good')}
        ${!allowed && html`<p class="hint">${TOO_OLD}</p>`}
      </div>
      ${allowed && html`<a class="button danger" href="${HERE}/off">Turn off…</a>`}
    </li>
    ${pin.changed && changedRow(pin.changed, allowed)}`;
}

function changedRow(changed: Published, allowed: boolean): Html {
  const code = codeOf(changed);
  return html`<li class="row">
    <div>
      Your identity has been reset ${badge(code, 'caution')}
      <p class="hint">Accept it only if you did that yourself. It has verified: ${changed.signed.join(', ') || 'no device yet'}.</p>
    </div>
    ${allowed && action('Accept', { path: `${HERE}/accept`, values: { code }, label: 'Accept the new identity' })}
  </li>`;
}
