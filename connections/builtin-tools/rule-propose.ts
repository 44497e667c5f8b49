import * as z from 'zod';
import { actionsIn } from '../../actions/registry.ts';
import { dueOf, repeats, scheduleOf } from '../../actions/time/schedule.ts';
import { isUnclear, type Moment } from '../../actions/time/span.ts';
import { Refusal } from '../../core/refusal.ts';
import { unescapeMarkdown } from '../../core/text/markdown.ts';
import { ownAccounts } from '../accounts/accounts.ts';
import { type ItemMemory, prepare } from '../action-tools/prepare.ts';
import { actionToolsOf } from '../action-tools/tools.ts';
import { detailsOf } from '../gate/asking/approval-details.ts';
import { NO_STANDING } from '../gate/asking/standing.ts';
import { draftOf } from '../rules/draft.ts';
import { addRule, askAgain, checkRoom } from '../rules/manage.ts';
import { rehearse } from '../rules/rehearse.ts';
import { type Draft, listRules, type Work, zonesOf } from '../rules/rule.ts';
import { stateOf, timesOf } from '../rules/wording.ts';
import { lockWorkspace, type Workspace, workspaceById } from '../workspaces.ts';
import { type BuiltinTool, type Commit, checked, type Plan, type ToolContext, words } from './builtin-tool.ts';

const input = z.strictObject({
  kind: z.enum(['reminder', 'request', 'watch', 'briefing']).describe('A watch tells what is new in a list.'),
  when: words.optional().describe('In English words: "in 20 minutes", "every weekday at 9am". A watch needs none.'),
  text: z.string().trim().optional().describe('What a reminder says.'),
  tool: words.optional().describe('The action to run or watch, such as mail_list.'),
  input: z.record(z.string(), z.unknown()).optional().describe('That action’s arguments.'),
});

type Input = z.infer<typeof input>;

interface Proposal {
  draft: Draft;
  moment: Moment;
}

const NO_ITEMS: ItemMemory = { item: async () => undefined, lastChoice: async () => undefined, keep: async () => 1 };

/** No service is asked anything before the owner has approved, since a proposal's values may be anybody's words. */
export const rulePropose: BuiltinTool<Input, Proposal> = {
  description:
    'Proposes a reminder, a request for later or on a schedule, a watch, or a briefing. The owner approves it in chat and gets its results there. ' +
    'In chat, a request with text and no tool is given to you at its time.',
  input,
  effect: 'write',

  async plan(context: ToolContext, given: Input): Promise<Plan<Proposal>> {
    const { store, catalog } = context.connections;
    const workspace = (await workspaceById(store.db, context.caller.workspace)) as Workspace;
    const [now, zoneAt] = [store.clock.now(), zonesOf(workspace)];
    const moment = { sentAt: now, timezone: zoneAt(now) };
    checkRoom(await listRules(store.db, workspace.id));
    const schedule = given.when ? scheduleOf({ text: given.when, at: now }, moment) : undefined;
    if (schedule && isUnclear(schedule))
      throw new Refusal('invalid', ['when:', schedule.question, ...schedule.options.map(({ label }) => `${label}?`)].join(' '));
    const accounts = await ownAccounts(store.db, workspace.id);
    const work = await workOf(context, given, moment);
    const absent = work.choices.find(({ app }) => !accounts.some((account) => account.app === app));
    if (absent) throw new Refusal('connect_required', `${absent.app} is not connected. Call connection_ask first.`);
    const draft = draftOf(work, schedule, { actions: actionsIn(catalog), accounts, moment, now });
    const reads = work.kind === 'reminder' ? undefined : 'without asking you each time. Any change gets a card of its own.';
    const rows = {
      When: timesOf(draft, now, zoneAt),
      Text: 'text' in work ? work.text : undefined,
      Values: given.input,
      Reads: reads,
    };
    return {
      params: { draft: { ...draft, granted: { ...NO_STANDING, reads: reads !== undefined } }, moment },
      asks: true,
      summary: `Set a rule. ${draft.title}`,
      details: detailsOf(rows),
    };
  },

  async run(context: ToolContext, { draft, moment }: Proposal): Promise<Commit> {
    const tried = await rehearse(context, draft, moment);
    if (tried.kind !== 'draft') {
      const reason =
        tried.kind === 'failed'
          ? unescapeMarkdown(tried.markdown)
          : tried.kind === 'question'
            ? tried.question
            : 'The app wants a new sign-in.';
      throw new Refusal('invalid', `No rule was set. ${reason}`);
    }
    return async (tx) => {
      const workspace = (await lockWorkspace(tx, context.caller.workspace)) as Workspace;
      const added = await addRule(tx, workspace, tried.draft);
      const rule = added.isNew && added.wanted ? await askAgain(tx, workspace, added) : added;
      const zoneAt = zonesOf(workspace);
      const next = new Date(dueOf(rule.schedule, zoneAt)).toISOString();
      return { rule: rule.number, state: stateOf(rule, tx.now, zoneAt), next, repeats: repeats(rule.schedule) };
    };
  },
};

async function workOf(context: ToolContext, { kind, text, tool, input: values }: Input, moment: Moment): Promise<Work> {
  const unused = kind === 'briefing' ? (text ?? tool) : kind === 'reminder' ? tool : text && tool;
  if (unused)
    throw new Refusal('invalid', 'A reminder takes only text, a briefing neither text nor tool, and the others one of them.');
  if (kind === 'briefing') return { kind, choices: [] };
  if (text && kind === 'reminder') return { kind, text, choices: [] };
  if (text && kind === 'request' && context.caller.isInChat) return { kind: 'model', text, choices: [] };
  if (kind === 'reminder') throw new Refusal('invalid', 'text is missing.');
  const found = actionToolsOf(context.connections.catalog).get(tool ?? '');
  if (!found) throw new Refusal('invalid', 'tool must name one of the actions, such as mail_list.');
  const checkedInput = checked(found.input, values);
  if (checkedInput.attached || checkedInput.more) throw new Refusal('invalid', 'input: a rule takes neither attached nor more.');
  const { choice } = await prepare(context, found.action, checkedInput, NO_ITEMS, moment);
  const missing = found.action.offers.find(({ app }) => app.name === choice.app)?.missing(choice.values);
  if (missing) throw new Refusal('invalid', `input.${missing.slot} is missing. ${missing.question}`);
  return { kind: kind === 'watch' ? kind : found.action.effect, choices: [choice] };
}
