import { type Account, accountsNamed, listAccounts, makeDefault } from '../../../connections/accounts/accounts.ts';
import { Refusal } from '../../../core/refusal.ts';
import { md } from '../../../core/text/markdown.ts';
import { addJob } from '../../../store/jobs/add-job.ts';
import { listed } from '../../cards/wording.ts';
import { queueOf, updateTask } from '../../state/tasks.ts';
import { appNamed, cardApp, leadingApps, unknownApp } from '../app-names.ts';
import type { Turn } from '../turn.ts';
import { startWait } from '../waits/start-wait.ts';
import { NOT_A_COMMAND, usage } from './command.ts';
import type { Intent } from './reading/intent.ts';

/** Fewer letters are part of too many labels by chance. */
const SHORTEST_PART = 3;
const MOST_WORDS = 6;

/** An app's name alone asks for a sign-in to a new account. With words for a connected account, that becomes the default. */
export async function switchAccount(turn: Turn, intent: Intent): Promise<unknown> {
  const { context, workspace, task } = turn;
  const { args, sentence } = intent;
  const accounts = await listAccounts(context.store.db, workspace.id);
  if (!args) throw usage('!switch APP', '!switch gmail');
  const words = args.split(/\s+/);
  const isBack = /^back$/i.test(words[0] ?? '');
  const named = words.slice(Number(isBack)).join(' ');
  const { apps, rest } = await leadingApps(context, context.store.db, workspace.id, named);
  const own = (some: readonly string[]): Account[] => accounts.filter(({ app }) => some.length === 0 || some.includes(app));
  if (!rest) return isBack ? useAccounts(turn, intent, formerDefaults(own(apps))) : signInToAnother(turn, intent, apps);

  const said = apps.length > 0 ? { apps, part: rest } : await trailingApp(turn, rest);
  const among = own(said.apps);
  const found = said.part.length >= SHORTEST_PART || said.apps.length > 0 ? accountsNamed(among, said.part) : [];
  const rivals = found.filter((account) => found.some((other) => other !== account && other.app === account.app));
  if (rivals.length > 0) throw new Refusal('invalid', `That fits ${labelsOf(rivals)}. Which one do you mean?`);
  if (found.length > 0) return useAccounts(turn, intent, found);
  if (/\baccounts?\b/i.test(task.text) && among.length > 0 && words.length <= MOST_WORDS) {
    const advice = `To sign in to another, send !switch ${said.apps[0] ?? 'and the app’s name'}.`;
    throw new Refusal('invalid', `No account fits “${said.part.slice(0, 60)}”. You have ${labelsOf(among)}. ${advice}`);
  }
  if (said.apps.length > 0 && among.length === 0 && /\baccounts?\b/i.test(task.text))
    return signInToAnother(turn, intent, said.apps);
  // "Switch lunch to Friday" is about no account.
  if (sentence && (context.converses || words.length > 2 || /switch .+ to /i.test(task.text))) return NOT_A_COMMAND;
  throw unknownApp(context, rest);
}

const labelsOf = (accounts: readonly Account[]): string => listed([...new Set(accounts.map(({ label }) => label))].sort());

/** "Work Google Drive". */
async function trailingApp({ context, workspace }: Turn, text: string): Promise<{ apps: string[]; part: string }> {
  const words = text.split(' ');
  for (let at = Math.max(1, words.length - MOST_WORDS); at < words.length; at++) {
    const app = await appNamed(context, context.store.db, workspace.id, words.slice(at).join(' '));
    if (app)
      return {
        apps: [app],
        part: words
          .slice(0, at)
          .join(' ')
          .replace(/ (?:on|in|for)$/i, ''),
      };
  }
  return { apps: [], part: text };
}

/** The accounts that the last switch replaced. One switch may have changed several apps. */
function formerDefaults(accounts: readonly Account[]): Account[] {
  const last = Math.max(...accounts.map(({ replaced_at }) => replaced_at ?? 0));
  const former = accounts.filter(({ replaced_at }) => replaced_at === last);
  if (former.length === 0) throw new Refusal('invalid', 'There is no earlier account to switch back to. !status lists yours.');
  return [...new Map(former.map((account) => [account.app, account])).values()];
}

function useAccounts(turn: Turn, { afterwards }: Intent, accounts: readonly Account[]): Promise<void> {
  const { context, task, workspace } = turn;
  return turn.finish(async (tx) => {
    const lines: string[] = [];
    for (const account of accounts) {
      await makeDefault(tx, account);
      const { label } = await cardApp(context, tx.db, workspace.id, account.app);
      lines.push(md`**${account.label}** is ${account.is_default ? 'already' : 'now'} your default ${label} account.`);
    }
    if (!afterwards) return { reach: 'unseen', markdown: lines.join('\n\n') };
    await updateTask(tx, task.id, { plan: { kind: 'agent', text: afterwards } });
    await addJob(tx, queueOf(task), { kind: 'resume', task: task.id });
    return undefined;
  });
}

function signInToAnother(turn: Turn, { afterwards }: Intent, apps: string[]): Promise<void> {
  return turn.finish(async (tx) => {
    await updateTask(tx, turn.task.id, { plan: afterwards ? { kind: 'agent', text: afterwards } : { kind: 'report', apps } });
    const any = (await listAccounts(tx.db, turn.workspace.id)).some(({ app }) => apps.includes(app));
    return startWait(tx, turn, {
      mode: any ? 'switch' : 'connect',
      apps,
      promise: afterwards ? undefined : 'use it from then on',
    });
  });
}
