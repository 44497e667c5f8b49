import { paragraphs } from '../../../actions/layout.ts';
import type { Stop } from '../../../actions/stop.ts';
import { dueLabel, dueOf, nextAfter, repeats } from '../../../actions/time/schedule.ts';
import { closeJournal } from '../../../connections/gate/journal.ts';
import { keepUndo, noteWrite } from '../../../connections/gate/last-write.ts';
import type { RuleCalls } from '../../../connections/rules/calls.ts';
import { askAgain, STOPPED, showCard } from '../../../connections/rules/manage.ts';
import { isPolled, type Rule, runIdOf, updateRule, zonesOf } from '../../../connections/rules/rule.ts';
import type { Workspace } from '../../../connections/workspaces.ts';
import { HOUR, MINUTE } from '../../../core/clock.ts';
import { bodiesOf } from '../../../core/text/bodies.ts';
import { codeSpan, md } from '../../../core/text/markdown.ts';
import { clipped } from '../../../core/text/plain.ts';
import type { Tx } from '../../../store/store.ts';
import type { Result } from './result.ts';
import { tellNews } from './tell.ts';

/** In a row, before a rule pauses. A watch says nothing of those before, which take about five hours. */
const MOST_FAILURES = { polled: 8, timed: 3 };
/** However long a service asks for in `Retry-After`. */
const LONGEST_WAIT = 6 * HOUR;
const IN_PART =
  'I made the first part of this change and stopped, since the rest was not on the card that you approved. Please check it.';

type Calls = Pick<RuleCalls, 'wanted' | 'account' | 'wait'>;

/** Ends the run: says what it has to say and plans the next, or pauses the rule. */
export async function conclude(tx: Tx, workspace: Workspace, rule: Rule, result: Result, calls?: Calls): Promise<void> {
  const wrote = (await closeJournal(tx, runIdOf(rule))) && rule.work.kind === 'write';
  const goesOnWithout = rule.work.kind === 'briefing' && result.kind === 'ran';
  const wanted = wrote || goesOnWithout ? undefined : calls?.wanted;
  if (result.kind === 'overdue') {
    const due = dueLabel(rule.running ?? 0, tx.now, zonesOf(workspace));
    return void (await askAgain(
      tx,
      workspace,
      await noted(tx, rule, 'It was overdue, so I asked again.'),
      `It was due ${due}, which is too long ago to do it unasked.`,
    ));
  }
  if (wanted && (rule.work.kind === 'write' || wanted.standing.writes.length === 0)) {
    const why = wanted.standing.writes.length > 0 ? 'What it would change is no longer as you saw it.' : '';
    return void (await askAgain(tx, workspace, await noted(tx, rule, 'It needs your approval.', { wanted }), why));
  }
  if (result.kind === 'ran') {
    if (result.news) await tellNews(tx, rule, result.news);
    const outcome = result.news || !isPolled(rule.work) ? 'I told you.' : 'There was nothing new.';
    const next = await planNext(tx, workspace, await noted(tx, rule, outcome, { ...result.change, failures: 0 }), result);
    if (goesOnWithout && calls?.wanted && next.ended_at === null)
      await showCard(tx, workspace, { ...next, wanted: calls.wanted }, `Rule ${rule.number} had to leave a part out.`);
  } else {
    const stop: Stop = wrote && calls?.wanted ? { kind: 'failed', markdown: IN_PART } : result;
    await fail(tx, workspace, rule, stop, { wrote, wait: calls?.wait ?? 0 });
  }
  if (wrote) await offerUndo(tx, rule, result, calls?.account);
}

function noted(tx: Tx, rule: Rule, outcome: string, more: Partial<Rule> = {}): Promise<Rule> {
  return updateRule(tx, rule, { ...more, outcome, ran_at: tx.now, runs: rule.runs + 1 });
}

async function planNext(
  tx: Tx,
  workspace: Workspace,
  rule: Rule,
  { again = Infinity, notBefore = 0, isLast }: { again?: number; notBefore?: number; isLast?: boolean },
): Promise<Rule> {
  const zoneAt = zonesOf(workspace);
  // The owner's zone may have changed since the run began, and this time must not come round again.
  const past = Math.max(tx.now, notBefore, isPolled(rule.work) ? 0 : dueOf(rule.schedule, zoneAt));
  const schedule = isLast ? undefined : await nextAfter(rule.schedule, past, zoneAt);
  // A last look that has failed is made again.
  const due_at = Math.min(schedule ? dueOf(schedule, zoneAt) : notBefore || Infinity, again);
  if (!isLast && due_at < Infinity) return updateRule(tx, rule, { ...STOPPED, schedule: schedule ?? rule.schedule, due_at });
  await tx.db.deleteFrom('files').where('holder', '=', rule.id).execute();
  return updateRule(tx, rule, { ...STOPPED, ended_at: tx.now, wanted: null, watched: null });
}

async function fail(
  tx: Tx,
  workspace: Workspace,
  rule: Rule,
  stop: Stop,
  { wrote, wait }: { wrote: boolean; wait: number },
): Promise<void> {
  const { work, number } = rule;
  const failures = rule.failures + 1;
  const reason = reasonOf(stop);
  const isStuck = stop.kind !== 'failed' || stop.cause === 'denied' || stop.cause === 'declined';
  const pauses = !wrote && (isStuck || failures >= MOST_FAILURES[isPolled(work) ? 'polled' : 'timed']);
  const mend =
    stop.kind === 'needs_apps'
      ? 'I have paused this rule, and it goes on once you have.'
      : `I have paused this rule. Say “resume rule ${number}” once that is mended.`;
  const notAgain = !repeats(rule.schedule) && 'I won’t try it again.';
  if (pauses || !isPolled(work))
    await tellNews(tx, rule, { markdown: paragraphs(reason, pauses ? mend : notAgain), private: true });
  const failed = await noted(tx, rule, `It failed. ${clipped(bodiesOf(reason).body, 300)}`, { failures });
  if (pauses)
    return void (await updateRule(tx, failed, { ...STOPPED, paused: stop.kind === 'needs_apps' ? 'sign_in' : 'trouble' }));
  // A service in trouble is left alone for longer each time. A meeting does not wait, so that rule tries sooner.
  const backoff = Math.min(2 ** (failures - 1) * (work.kind === 'before' ? MINUTE : 5 * MINUTE), HOUR);
  const pause = Math.max(backoff, Math.min(wait, LONGEST_WAIT));
  const isSoon = work.kind === 'before' && stop.kind === 'failed' && stop.status !== 429;
  await planNext(
    tx,
    workspace,
    failed,
    isPolled(work) ? { notBefore: tx.now + pause, again: isSoon ? tx.now + pause : undefined } : {},
  );
}

function reasonOf(stop: Stop): string {
  if (stop.kind === 'question') return md`I would have had to ask you: ${stop.question}`;
  if (stop.kind === 'needs_approval') return 'That needs your approval.';
  if (stop.kind === 'needs_apps')
    return `Its app wants a new sign-in. Send ${codeSpan(`!connect ${stop.apps[0]}`)}, and sign in.`;
  return stop.cause === 'denied' ? `${stop.markdown} ${codeSpan('!level TOOL allow')} does that.` : stop.markdown;
}

/** "Undo" after the news of this change must not reach past it. */
async function offerUndo(tx: Tx, rule: Rule, result: Result, account: string | undefined): Promise<void> {
  const request = { id: runIdOf(rule), step: 0, write: <T>(work: (own: Tx) => Promise<T>): Promise<T> => work(tx) };
  await noteWrite(tx, { id: account ?? '', workspace: rule.workspace }, request);
  if (result.kind === 'ran' && result.undo) await keepUndo({ request, isInChat: true }, result.undo);
}
