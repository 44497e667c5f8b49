import { listAccounts, makeDefault } from '../../../connections/accounts/accounts.ts';
import { untestedNote } from '../../../connections/accounts/refusals.ts';
import { closeJournal } from '../../../connections/gate/journal.ts';
import { closeLink } from '../../../connections/sign-in/links.ts';
import { findWorkspace, lockWorkspace, workspaceById } from '../../../connections/workspaces.ts';
import type { WaitEnding } from '../../../core/cards.ts';
import { isOwner } from '../../../core/people.ts';
import { md } from '../../../core/text/markdown.ts';
import { addJob } from '../../../store/jobs/add-job.ts';
import type { Db, Tx } from '../../../store/store.ts';
import { areConnected, listed } from '../../cards/wording.ts';
import { cardById, changeCard } from '../../state/cards.ts';
import { openTask, queueOf } from '../../state/tasks.ts';
import { type Continuity, verdictOf } from '../../state/wait-outcome.ts';
import { closeWait, metAt, readyAt, type Wait } from '../../state/waits.ts';
import type { Context } from '../context.ts';
import { closeTask, reply } from '../reply.ts';

export const NO_DATA: Record<Exclude<Continuity, 'same'>, string> = {
  user_changed: 'Your workspace has changed since you asked, so I haven’t run this. Please ask again.',
  unverified: 'I couldn’t confirm that your workspace is still the one that asked, so I haven’t run this.',
};

export const EARLIER_STEPS = 'What I did for this request before that step stands.';

const OPERATIONS = { timeout: 'timeout', user_changed: 'account', unverified: 'unverified' } as const;

export async function checkContinuity({ settings }: Context, db: Db, owner: string, asked: string | null): Promise<Continuity> {
  const current = isOwner(owner, settings.people) ? await findWorkspace(db, owner) : undefined;
  if (!current || !asked || !(await workspaceById(db, asked))) return 'unverified';
  return current.id === asked ? 'same' : 'user_changed';
}

/** Ends the wait if it is due to end, and says how. `ready` is the ending for one whose apps are all connected. */
export async function endWaitIfDue(
  tx: Tx,
  context: Context,
  wait: Wait,
  ready: 'connected' | 'claim' = 'connected',
): Promise<WaitEnding | undefined> {
  await lockWorkspace(tx, wait.workspace);
  const verdict = verdictOf({
    now: tx.now,
    deadline: wait.deadline_at,
    readyAt: readyAt(wait.needs, await listAccounts(tx.db, wait.workspace)),
    continuity: await checkContinuity(context, tx.db, wait.owner, wait.workspace),
  });
  if (verdict === 'waiting') return undefined;
  const ending = verdict === 'connected' ? ready : verdict;
  return (await endWait(tx, wait, ending)) ? ending : undefined;
}

/** Ends the wait and does all that follows from it, unless somebody else has ended it. */
export async function endWait(
  tx: Tx,
  wait: Wait,
  ending: WaitEnding,
  { absorbedBy, keepLink }: { absorbedBy?: string; keepLink?: boolean } = {},
): Promise<boolean> {
  if (!(await closeWait(tx, wait.id, ending))) return false;
  const stored = await cardById(tx.db, wait.id);
  const labels = stored?.card.kind === 'connect' ? stored.card.apps.map(({ label }) => label) : [];
  const resumes = ending === 'connected' || ending === 'claim';
  const note =
    ending === 'timeout'
      ? timeoutNote(wait, labels)
      : ending === 'user_changed' || ending === 'unverified'
        ? NO_DATA[ending]
        : undefined;
  // A card with no event in the DM says everything itself.
  const line = stored?.message ? undefined : resumes ? areConnected(labels) : ending === 'cancelled' ? 'Cancelled.' : note;
  const accounts = resumes ? await listAccounts(tx.db, wait.workspace) : [];
  for (const [at, need] of wait.needs.entries()) {
    if (accounts.some((account) => account.untested && metAt(need, [account]) !== undefined))
      await changeCard(tx, wait.id, { line: untestedNote(labels[at] ?? need.name), quietly: true });
  }
  await changeCard(tx, wait.id, { status: ending, line, absorbedBy, quietly: ending === 'expired', answerFirst: resumes });
  // The others stay usable: an owner who is late, or on an older card, can still finish signing in.
  if (ending !== 'timeout' && ending !== 'superseded' && !keepLink) await closeLink(tx, wait.link, resumes ? 'used' : 'revoked');
  if (ending === 'superseded') return true;
  if (resumes && wait.mode === 'switch') await preferNewAccounts(tx, wait);

  for (const id of wait.tasks) {
    const task = await openTask(tx.db, id);
    if (!task) continue;
    if (resumes) await addJob(tx, queueOf(task), { kind: 'resume', task: id });
    else {
      const wrote = await closeJournal(tx, id);
      const quiet = ending === 'cancelled' || ending === 'expired';
      if (wrote && (quiet || !stored?.message))
        await changeCard(tx, wait.id, { line: EARLIER_STEPS, quietly: ending === 'expired' });
      if (quiet || !stored?.message) await closeTask(tx, id, quiet ? ending : wrote ? 'partial' : 'note');
      else {
        const markdown = md`${note ?? ''} ${wrote ? EARLIER_STEPS : ''}`.trimEnd();
        await reply(tx, task, {
          reach: 'unseen',
          alert: true,
          markdown,
          key: `${wait.id}:${OPERATIONS[ending]}`,
          ending: wrote ? 'partial' : 'note',
        });
      }
    }
  }
  return true;
}

/** Cancels a wait all of whose requests have ended some other way. */
export async function endWaitIfEmpty(tx: Tx, wait: Wait, keepLink = false): Promise<void> {
  for (const id of wait.tasks) if (await openTask(tx.db, id)) return;
  await endWait(tx, wait, 'cancelled', { keepLink });
}

/** The wait that stands for this one now: itself, or the last of those that absorbed it. */
export async function findSupersedingWait(db: Db, id: string): Promise<string> {
  const next = (await cardById(db, id))?.absorbed_by;
  return next ? findSupersedingWait(db, next) : id;
}

/** The owner asked to switch, so the new account takes over by whatever route it was connected. */
async function preferNewAccounts(tx: Tx, { workspace, needs }: Wait): Promise<void> {
  const accounts = await listAccounts(tx.db, workspace);
  for (const need of needs) {
    const fresh = accounts.filter((account) => metAt(need, [account]) !== undefined);
    if (fresh[0] && !fresh.some(({ is_default }) => is_default)) await makeDefault(tx, fresh[0]);
  }
}

function timeoutNote({ mode }: Wait, labels: readonly string[]): string {
  const missing = mode === 'switch' ? `another ${listed(labels)} account` : listed(labels);
  return `I waited 30 minutes for ${missing}, and have stopped. Ask again whenever you’re ready.`;
}
