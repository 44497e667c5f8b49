import { z } from 'zod';
import { type Account, accountsNamed } from '../../../../connections/accounts/accounts.ts';
import { words } from '../../../../connections/builtin-tools/builtin-tool.ts';
import type { NeedsApp } from '../../../../connections/gate/call.ts';
import { slugFor } from '../../../../core/cards.ts';
import { Refusal } from '../../../../core/refusal.ts';
import { handoffNamed } from '../../../state/handoffs.ts';
import type { KnownApp } from './apps.ts';
import { appsFor, cardInput, showCard } from './card.ts';
import { command, type Printed } from './command.ts';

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
    const handoff = await handoffNamed(invocation.context.store.db, invocation.workspace.owner, input.task);
    const judged = handoff?.needs ? (JSON.parse(handoff.needs) as NeedsApp).reconnect : undefined;
    const account = meant(app, input.account, judged?.account);
    const reconnect: NeedsApp['reconnect'] =
      account.status !== 'active'
        ? { account: account.id, cause: 'credential' }
        : judged?.account === account.id && account.signed_in_at <= (handoff?.created_at ?? 0)
          ? judged
          : undefined;
    if (!reconnect) return no(AUTH_ERROR.test(input.error.slice(0, 4000)) ? 'still_active' : 'not_an_auth_error');
    return showCard(invocation, input, [{ ...app, connected: false }], { mode: 'reconnect', apps: [app.name], reconnect }, true);
  },
});

/** The account that is named, else the one that the gate last turned down, else the default. */
function meant({ spec, accounts }: KnownApp, named: string | undefined, judged: string | undefined): Account {
  const [account, other] = named
    ? accountsNamed(accounts, named)
    : [accounts.find(({ id }) => id === judged) ?? accounts.find(({ is_default }) => is_default) ?? accounts[0]];
  if (account && !other) return account;
  throw new Refusal('invalid', `--account must name one ${spec.label} account. "connect-bot status" lists them.`);
}
