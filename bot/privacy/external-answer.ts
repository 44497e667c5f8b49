import { type Account, listAccounts } from '../../connections/accounts/accounts.ts';
import type { CallResult } from '../../connections/gate/call.ts';
import { TOKEN } from '../../connections/tokens/tokens.ts';
import { bodiesOf } from '../../core/text/bodies.ts';
import type { Db, Tx } from '../../store/store.ts';
import { partsOf } from '../cards/parts.ts';
import type { BotSettings } from '../settings.ts';
import type { Handoff } from '../state/handoffs.ts';
import type { Task } from '../state/tasks.ts';
import { speaksOfConnectingApp } from './connecting.ts';
import { knowledgeFor, mayHearAll } from './external-knowledge.ts';

/**
 * Nothing proves which task an outside agent's call is for.
 * So a call counts against every task that is open in its workspace.
 */
export async function noteCall(tx: Tx, settings: BotSettings, workspace: string, result: CallResult): Promise<void> {
  const open = tx.db
    .updateTable('handoffs')
    .where('closed_at', 'is', null)
    .where('state', '=', 'open')
    .where('workspace', '=', workspace);
  // An agent that waits for the owner's approval has not gone silent.
  const deadline_at = tx.now + settings.agentTimeout;
  if (result.kind === 'needs_approval') await open.set({ deadline_at }).where('deadline_at', '<', deadline_at).execute();
  else if (result.kind === 'needs_app') await open.set({ needs: JSON.stringify(result) }).execute();
  else {
    const saw = result.kind === 'ok' ? result.visibility : 'private';
    await open.set({ saw }).where('saw', '!=', 'private').execute();
    if (saw === 'private') await taintWaiting(tx, workspace);
  }
}

/** An agent may work on after it has asked for a card, and what it reads then is at hand for the resumed answer. */
async function taintWaiting({ db }: Tx, workspace: string): Promise<void> {
  const waiting = db
    .selectFrom('handoffs')
    .select('task')
    .where('closed_at', 'is', null)
    .where('state', '=', 'waiting')
    .where('workspace', '=', workspace);
  await db.updateTable('tasks').set({ tainted: 1 }).where('id', 'in', waiting).execute();
}

/** Lower-case words, each between spaces, so that one such text is found in another only as whole words. */
function spaced(text: string): string {
  return ` ${(text.toLowerCase().match(/[\p{L}\p{N}\p{M}]+/gu) ?? []).join(' ')} `;
}

/** Whether the text has a label that the room has not had from the owner. A public action's link may hold a login. */
function namesAnAccount(text: string, accounts: readonly Account[], task: Task): boolean {
  const [said, heard] = [spaced(text.replace(/https?:\/\/[^\s"<>)]+/gi, ' ')), spaced(`${task.user_id} ${task.text}`)];
  return accounts
    .map(({ label }) => spaced(label.replace(/ \(\d+\)$/, '')))
    .some((label) => label.trim() && said.includes(label) && !heard.includes(label));
}

interface Setting {
  settings: BotSettings;
  publicUrl: string;
  /** Of every app that the owner has or could have. */
  labels: readonly string[];
}

/** What the agent was shown decides. The look at the text can only make an answer private: a public result may name the account. */
export async function mayBePublic(
  db: Db,
  { settings, publicUrl, labels }: Setting,
  handoff: Handoff,
  task: Task,
  markdown: string,
): Promise<boolean> {
  if (handoff.saw !== 'public') return false;
  if (!mayHearAll(task.room, await knowledgeFor(db, handoff, settings.agentIsFresh))) return false;
  const bodies = partsOf(markdown).map(bodiesOf);
  const text = [markdown, ...bodies.flatMap((each) => Object.values(each))].join('\n');
  const accounts = await listAccounts(db, handoff.workspace);
  const addresses = accounts.flatMap(({ label }) => label.match(/[^\s<(]+@[^\s>)]+/g) ?? []);
  const lower = text.toLowerCase();
  const marks = [`${publicUrl}/connect`, `${publicUrl}/settings`, ...addresses];
  return !(
    /\/connect\/[\w-]{32}/.test(text) ||
    TOKEN.test(text) ||
    marks.some((mark) => lower.includes(mark.toLowerCase())) ||
    namesAnAccount(bodies.map(({ body }) => body).join('\n'), accounts, task) ||
    speaksOfConnectingApp(text, labels)
  );
}
