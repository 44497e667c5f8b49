import * as z from 'zod';
import { words } from '../../../../connections/builtin-tools/builtin-tool.ts';
import { slugFor } from '../../../../core/cards.ts';
import type { KnownApp } from './apps.ts';
import { appsFor, cardInput, showCard } from './card.ts';
import { command, type Printed } from './command.ts';
import { reconnectFor } from './signed-out.ts';

/** It chooses between two ways of saying no, and never signs an account out: that is judged from the service's own answer. */
const AUTH_ERROR =
  /connect_required|\b401\b|unauthori[sz]ed|unauthenticated|invalid[_ ](?:grant|token|auth|credentials)|(?:token|credential|session)\w*[_ ](?:\w+ ){0,3}(?:expired|revoked)|expired[_ ]token|signed out|insufficient[_ ]scope/i;

export const reauth = command({
  like: 'connection_ask',
  input: cardInput.extend({ slugs: z.tuple([words.min(1)]), error: z.string().trim().min(1), account: words.min(1).optional() }),
  async run(invocation, input) {
    const apps = await appsFor(invocation, input);
    const app = apps[0] as KnownApp;
    const no = (reason: string): Printed => ({ yes: false, output: { wait_id: null, toolkit: slugFor(app.name), reason } });
    if (app.accounts.length === 0) return no('use_card');
    const reconnect = await reconnectFor(invocation, input.task, app, input.account);
    if (!reconnect) return no(AUTH_ERROR.test(input.error.slice(0, 4000)) ? 'still_active' : 'not_an_auth_error');
    return showCard(invocation, input, [{ ...app, connected: false }], { mode: 'reconnect', apps: [app.name], reconnect }, true);
  },
});
