import { itemsIn } from '../../actions/slots.ts';
import { rescheduled } from '../../actions/time/reschedule.ts';
import { dueOf, nextAfter, repeats } from '../../actions/time/schedule.ts';
import { isUnclear } from '../../actions/time/span.ts';
import { stringifyJson } from '../../catalog/json.ts';
import { randomId } from '../../core/ids.ts';
import { Refusal } from '../../core/refusal.ts';
import type { Tx } from '../../store/store.ts';
import type { Row } from '../../store/tables.ts';
import { type Approval, askApproval, openApprovals, type Subject, settleApproval } from '../gate/asking/approvals.ts';
import { widened } from '../gate/asking/standing.ts';
import { type Finished, PRIVATE_RESULT } from '../gate/call.ts';
import { closeJournal } from '../gate/journal.ts';
import { lockWorkspace, type Workspace } from '../workspaces.ts';
import {
  columnsOf,
  type Draft,
  isPolled,
  listRules,
  lookAtRules,
  MOST_RULES,
  type Rule,
  ruleById,
  runIdOf,
  updateRule,
  zonesOf,
} from './rule.ts';
import { ruleQuestion } from './wording.ts';

// Every change of a rule. The caller holds the workspace's lock.

/** Throws if the owner has as many rules as they may. */
export function checkRoom(rules: readonly Rule[]): void {
  if (rules.filter(({ ended_at }) => ended_at === null).length >= MOST_RULES)
    throw new Refusal('too_large', `You have ${MOST_RULES} rules, and I keep no more for one owner. End one, and ask again.`);
}

/** The same rule again is the one that is there. `isNew` says which it was. */
export async function addRule(tx: Tx, workspace: Workspace, draft: Draft): Promise<Rule & { isNew: boolean }> {
  const rules = await listRules(tx.db, workspace.id);
  const same = rules.find((rule) => rule.ended_at === null && !rule.paused && essenceOf(rule) === essenceOf(draft));
  if (same) return { ...(await updateRule(tx, same, { granted: widened(same.granted, draft.granted) })), isNew: false };
  checkRoom(rules);
  const taken = new Set(rules.map(({ number }) => number));
  let number = 1;
  while (taken.has(number)) number++;
  const rule: Rule = {
    ...draft,
    id: randomId(),
    workspace: workspace.id,
    owner: workspace.owner,
    number,
    calls: Number(draft.work.kind !== 'reminder'),
    // A meeting may be about to start.
    due_at: draft.work.kind === 'before' ? tx.now : dueOf(draft.schedule, zonesOf(workspace)),
    running: null,
    started_at: null,
    paused: null,
    ended_at: null,
    runs: 0,
    failures: 0,
    ran_at: null,
    outcome: null,
  };
  await tx.db
    .insertInto('rules')
    .values(columnsOf(rule) as Row<'rules'>)
    .execute();
  await lookAtRules(tx);
  return { ...rule, isNew: true };
}

function essenceOf({ work, schedule, room }: Draft): string {
  const series = 'wall' in schedule ? { ...schedule.series, first: undefined, said: undefined } : undefined;
  const when = 'at' in schedule ? (schedule.minutes ?? schedule.at) : [schedule.wall, schedule.zone, series, schedule.interval];
  return stringifyJson([work, when, room]);
}

/** Stops the run that is under way, unless it has sent its change. */
async function interrupt(tx: Tx, rule: Rule): Promise<void> {
  if (rule.running !== null && (await closeJournal(tx, runIdOf(rule))) && rule.work.kind === 'write')
    throw new Refusal('unavailable', `Rule ${rule.number} is making its change at this moment. I’ll tell you how that went.`);
  await withdrawCards(tx, rule);
}

async function withdrawCards(tx: Tx, { id, workspace }: Rule): Promise<void> {
  for (const approval of await openApprovals(tx.db, workspace)) {
    if (approval.subject.kind === 'rule' && approval.subject.rule === id) await settleApproval(tx, approval, 'withdrawn');
  }
}

export const STOPPED = { due_at: null, running: null, started_at: null };

export async function pauseRule(tx: Tx, rule: Rule): Promise<Rule> {
  await interrupt(tx, rule);
  // Another reason says what must happen before it can go on.
  return updateRule(tx, rule, { ...STOPPED, paused: rule.paused === 'sign_in' ? 'owner' : (rule.paused ?? 'owner') });
}

export async function endRule(tx: Tx, rule: Rule): Promise<void> {
  await interrupt(tx, rule);
  await deleteRule(tx, rule);
}

export async function deleteRule(tx: Tx, rule: Rule): Promise<void> {
  await withdrawCards(tx, rule);
  await closeJournal(tx, runIdOf(rule));
  await tx.db.deleteFrom('rules').where('id', '=', rule.id).execute();
  await tx.db.deleteFrom('files').where('holder', '=', rule.id).execute();
  await lookAtRules(tx);
}

/** One that needs an approval first gets its card, and stays paused. */
export async function resumeRule(tx: Tx, workspace: Workspace, rule: Rule): Promise<Rule> {
  if (!rule.paused) return rule;
  if (rule.paused === 'approval' || (rule.paused === 'restored' && rule.work.kind === 'write'))
    return askAgain(tx, workspace, rule);
  return activate(tx, workspace, rule);
}

/** What repeats passes over the times that it was paused for. What happens once is late. */
async function activate(tx: Tx, workspace: Workspace, rule: Rule): Promise<Rule> {
  const zoneAt = zonesOf(workspace);
  const schedule = repeats(rule.schedule) ? await nextAfter(rule.schedule, tx.now, zoneAt) : rule.schedule;
  const going = { ...STOPPED, paused: null, failures: 0 };
  // A watch whose times are over still owes what has come meanwhile.
  if (isPolled(rule.work)) return updateRule(tx, rule, { ...going, schedule: schedule ?? rule.schedule, due_at: tx.now });
  return updateRule(
    tx,
    rule,
    schedule ? { ...going, schedule, due_at: dueOf(schedule, zoneAt) } : { ...going, ended_at: tx.now },
  );
}

/** Pauses the rule, and shows the owner a card for what it wants. */
export async function askAgain(tx: Tx, workspace: Workspace, rule: Rule, why = ''): Promise<Rule> {
  await showCard(tx, workspace, rule, `Rule ${rule.number} is paused. ${why}`.trim());
  return updateRule(tx, rule, { ...STOPPED, paused: 'approval' });
}

/** For what the rule wants. It takes the place of an earlier one. */
export async function showCard(tx: Tx, workspace: Workspace, rule: Rule, why: string): Promise<void> {
  const { id, owner, wanted } = rule;
  if (!wanted) throw new Error('The rule wants nothing.');
  const question = ruleQuestion(rule, { now: tx.now, zoneAt: zonesOf(workspace), why });
  const asker = { actor: owner, conversation: id };
  await withdrawCards(tx, rule);
  await askApproval(
    tx,
    { ...asker, workspace: workspace.id, tier: 'owner' },
    { fingerprint: randomId(), question, subject: { ...asker, kind: 'rule', rule: id, standing: wanted.standing } },
  );
}

export async function approveRule(
  tx: Tx,
  approval: Approval,
  { rule: id = '', standing }: Subject & { kind: 'rule' },
): Promise<Finished> {
  const workspace = await lockWorkspace(tx, approval.workspace);
  const rule = await ruleById(tx.db, id);
  if (!workspace || !rule) return { kind: 'failed', code: 'unavailable', message: 'That rule has ended.' };
  const granted = widened(rule.granted, standing);
  // A briefing has gone on without the part that it asked for.
  if (!rule.paused && rule.work.kind === 'briefing') await updateRule(tx, rule, { granted });
  if (rule.paused !== 'approval') return PRIVATE_RESULT;
  const isOverdue = rule.work.kind === 'write' && dueOf(rule.schedule, zonesOf(workspace)) < tx.now;
  const change = { granted, schedule: isOverdue ? { at: tx.now } : rule.schedule };
  await activate(tx, workspace, await updateRule(tx, rule, change));
  return PRIVATE_RESULT;
}

/** `words` are a new time, or what differs from the old: "at 10". */
export async function retimeRule(tx: Tx, workspace: Workspace, rule: Rule, words: string): Promise<Rule> {
  const zoneAt = zonesOf(workspace);
  const schedule = await rescheduled(rule.schedule, words, tx.now, zoneAt);
  const refusal = (text: string): Refusal => new Refusal('invalid', `Rule ${rule.number} is as it was. ${text}`);
  if (isUnclear(schedule)) throw refusal([schedule.question, ...schedule.options.map(({ label }) => `${label}?`)].join(' '));
  if (rule.work.kind === 'write' && repeats(schedule)) throw refusal('I change nothing again and again by myself.');
  if (isPolled(rule.work) && !repeats(schedule)) throw refusal('It looks again and again, so say how often: “every hour”.');
  if (rule.work.kind === 'before') throw refusal('It goes by your meetings. End it, and ask for another.');
  await interrupt(tx, rule);
  // What costs money was approved for so many calls.
  const granted = { ...rule.granted, tools: [] };
  const changed = await updateRule(tx, rule, {
    ...STOPPED,
    schedule,
    granted,
    due_at: rule.paused ? null : dueOf(schedule, zoneAt),
  });
  return changed.paused === 'approval' ? askAgain(tx, workspace, changed) : changed;
}

/** Whether an account that the rule cannot do without has been disconnected. `offered` are the apps that do an action. */
export function isOrphan(
  { work }: Rule,
  accounts: readonly { id: string; app: string }[],
  offered: (action: string) => string[],
): boolean {
  const has = (id: string | undefined): boolean => accounts.some((account) => account.id === id);
  if (work.kind === 'reminder') return work.item !== undefined && !has(work.item.account);
  return work.choices.some(({ action, app, account, everywhere, values }) => {
    const items = itemsIn(values);
    if (items.length > 0) return !items.every((item) => has(item.account));
    if (everywhere && work.kind !== 'write') return !accounts.some((each) => offered(action).includes(each.app));
    return account ? !has(account) : !accounts.some((each) => each.app === app);
  });
}
