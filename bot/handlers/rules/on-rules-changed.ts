import { actionsIn } from '../../../actions/registry.ts';
import { dueOf } from '../../../actions/time/schedule.ts';
import { listAccounts } from '../../../connections/accounts/accounts.ts';
import { deleteRule, isOrphan, resumeRule } from '../../../connections/rules/manage.ts';
import { listRules, runIdOf, updateRule, zonesOf } from '../../../connections/rules/rule.ts';
import { findWorkspace } from '../../../connections/workspaces.ts';
import { md } from '../../../core/text/markdown.ts';
import type { Tx } from '../../../store/store.ts';
import { tell } from '../../outbox/tell.ts';
import { mayHaveActed } from '../../state/tasks.ts';
import type { Context } from '../context.ts';

/** Brings the owner's rules into line with their accounts, their time zone and their quiet hours. */
export async function reviewRules(tx: Tx, { catalog }: Context, { owner }: { owner: string }): Promise<void> {
  const workspace = await findWorkspace(tx.db, owner);
  const rules = workspace ? await listRules(tx.db, workspace.id) : [];
  if (!workspace || rules.length === 0) return;
  const accounts = await listAccounts(tx.db, workspace.id);
  const offered = (id: string): string[] =>
    actionsIn(catalog).flatMap((action) => (action.id === id ? action.offers.map(({ app }) => app.name) : []));
  const ended: string[] = [];
  for (const rule of rules) {
    // A change that has been sent is still owed its answer.
    if (isOrphan(rule, accounts, offered) && !(await mayHaveActed(tx.db, runIdOf(rule)))) {
      await deleteRule(tx, rule);
      if (rule.ended_at === null) ended.push(md`- Rule ${rule.number}: ${rule.title}`);
    } else if (rule.paused === 'sign_in') {
      const own = accounts.filter(({ app }) => rule.work.choices.some((choice) => choice.app === app));
      if (own.some(({ status, signed_in_at }) => status === 'active' && signed_in_at >= (rule.ran_at ?? 0)))
        await resumeRule(tx, workspace, rule);
    } else if (rule.due_at !== null && rule.watched?.isPutOff && rule.failures === 0) {
      await updateRule(tx, rule, { due_at: tx.now });
    } else if (rule.due_at !== null && 'wall' in rule.schedule) {
      await updateRule(tx, rule, { due_at: dueOf(rule.schedule, zonesOf(workspace)) });
    }
  }
  if (ended.length > 0)
    await tell(tx, owner, `These rules needed the account that you disconnected, so they have ended:\n\n${ended.join('\n')}`, {
      tone: 'plain',
    });
}
