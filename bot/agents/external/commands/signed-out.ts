import { type Account, accountsNamed } from '../../../../connections/accounts/accounts.ts';
import { needsSignIn } from '../../../../connections/accounts/refusals.ts';
import type { NeedsApp } from '../../../../connections/gate/call.ts';
import { Refusal } from '../../../../core/refusal.ts';
import { handoffNamed } from '../../../state/handoffs.ts';
import type { KnownApp } from './apps.ts';
import type { Invocation } from './command.ts';

/** The sign-in that the task's account needs, if it needs one. That is judged from the service's own answers, never the agent's word. */
export async function reconnectFor(
  { context, workspace }: Invocation,
  task: string,
  app: KnownApp,
  named?: string,
): Promise<NeedsApp['reconnect']> {
  const handoff = await handoffNamed(context.store.db, workspace.owner, task);
  const judged = handoff?.needs ? (JSON.parse(handoff.needs) as NeedsApp).reconnect : undefined;
  const account = meant(app, named, judged?.account);
  if (needsSignIn(account)) return { account: account.id, cause: 'credential' };
  return judged?.account === account.id && account.signed_in_at <= (handoff?.created_at ?? 0) ? judged : undefined;
}

/** The account that is named, else the one that the gate last turned down, else the default. */
function meant({ spec, accounts }: KnownApp, named: string | undefined, judged: string | undefined): Account {
  const [account, other] = named
    ? accountsNamed(accounts, named)
    : [accounts.find(({ id }) => id === judged) ?? accounts.find(({ is_default }) => is_default) ?? accounts[0]];
  if (account && !other) return account;
  throw new Refusal('invalid', `--account must name one ${spec.label} account. "connect-bot status" lists them.`);
}
