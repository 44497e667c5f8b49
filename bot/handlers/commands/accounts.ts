import { accountsNamed, listAccounts, makeDefault } from '../../../connections/accounts/accounts.ts';
import { needsSignIn } from '../../../connections/accounts/refusals.ts';
import { appAt, mayHoldSecret, startsWithUrl } from '../../../connections/remote-mcp/typed-address.ts';
import { Refusal } from '../../../core/refusal.ts';
import { md } from '../../../core/text/markdown.ts';
import { listed } from '../../cards/wording.ts';
import { updateTask } from '../../state/tasks.ts';
import { cardApp, leadingApps, unknownApp } from '../app-names.ts';
import type { Turn } from '../turn.ts';
import { startWait } from '../waits/start-wait.ts';
import { settingsLink } from './browser.ts';
import { NOT_A_COMMAND, usage } from './command.ts';
import type { Intent } from './reading/intent.ts';

/** The apps that the arguments name. A sentence that goes on about something else is no command. */
async function appsIn({ context, workspace }: Turn, { command, args, sentence }: Intent): Promise<string[] | undefined> {
  if (!args) throw usage(`!${command} APP`, `!${command} gmail`);
  const { apps, rest } = await leadingApps(context, context.store.db, workspace.id, args, undefined, true);
  if (!rest) return apps;
  if (sentence && args.split(' ').length > 2) return undefined;
  throw unknownApp(context, rest);
}

const SECRET_IN_ADDRESS =
  'That address has a user name, or a part after ? or #, which may hold a secret, so I haven’t kept it. Send it without that part, and I’ll ask for any key on a page of its own. Keep settings such as `?read_only=true`. If the part limits what the server may do, don’t drop it: it needs a spec. If it did hold one, delete your message and replace that key.';

export async function connect(turn: Turn, intent: Intent): Promise<unknown> {
  const { connections, store } = turn.context;
  const isServer = startsWithUrl(intent.args) && !(intent.sentence && intent.args.split(' ').length > 3);
  if (isServer && mayHoldSecret(intent.args)) {
    return turn.finish(async (tx) => {
      await tx.db.updateTable('tasks').set({ text: '' }).where('id', '=', turn.task.id).execute();
      return { reach: 'unseen', markdown: SECRET_IN_ADDRESS };
    });
  }
  const server = isServer ? await appAt(connections, store.db, turn.workspace.id, intent.args) : undefined;
  const apps = server ? [server.name] : await appsIn(turn, intent);
  if (!apps) return NOT_A_COMMAND;
  return turn.finish(async (tx) => {
    await updateTask(tx, turn.task.id, { plan: { kind: 'report', apps } });
    const accounts = await listAccounts(tx.db, turn.workspace.id, apps[0]);
    const asked = /\breconnect\b/i.test(turn.task.text) ? accounts.find(({ is_default }) => is_default) : undefined;
    const out = apps.length === 1 ? (accounts.find(needsSignIn) ?? asked) : undefined;
    const reconnect = out && ({ account: out.id, cause: needsSignIn(out) ? 'credential' : 'asked' } as const);
    return startWait(tx, turn, {
      mode: reconnect ? 'reconnect' : 'connect',
      apps,
      reconnect,
      specs: server && { [server.name]: server.spec },
      promise: 'tell you when it’s ready',
    });
  });
}

export function disconnect(turn: Turn): Promise<void> {
  const markdown = `I never disconnect an account myself. You can do that in ${settingsLink(turn)}.`;
  return turn.finish(async () => ({ reach: 'unseen', markdown }));
}

export async function setDefault(turn: Turn, { args, sentence }: Intent): Promise<unknown> {
  const { context, workspace } = turn;
  const {
    apps: [name],
    rest,
  } = await leadingApps(context, context.store.db, workspace.id, args, 1);
  if (!name && sentence) return NOT_A_COMMAND;
  if (!name && args) throw unknownApp(context, args.split(/\s/, 1)[0] ?? '');
  if (!name || !rest) throw usage('!default APP ACCOUNT', '!default gmail work');
  return turn.finish(async (tx) => {
    const { label } = await cardApp(context, tx.db, workspace.id, name);
    const accounts = await listAccounts(tx.db, workspace.id, name);
    if (accounts.length === 0) throw new Refusal('connect_required', `${label} is not connected. Send !connect ${name} first.`);
    const found = accountsNamed(accounts, rest);
    const [account] = found;
    if (!account || found.length > 1) {
      const among = listed((account ? found : accounts).map((each) => each.label));
      throw new Refusal(
        'invalid',
        account ? `That fits ${among}. Which one do you mean?` : `No ${label} account fits that. You have ${among}.`,
      );
    }
    await makeDefault(tx, account);
    return { reach: 'private', markdown: md`**${account.label}** is now your default ${label} account.` };
  });
}
