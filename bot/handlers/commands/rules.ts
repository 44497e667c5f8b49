import { paragraphs } from '../../../actions/layout.ts';
import { likeness } from '../../../actions/names.ts';
import { readTime } from '../../../actions/time/pieces.ts';
import { repeatLabel, scheduleOf } from '../../../actions/time/schedule.ts';
import { readShift } from '../../../actions/time/shift.ts';
import { isUnclear } from '../../../actions/time/span.ts';
import { draftOf } from '../../../connections/rules/draft.ts';
import { addRule, endRule, pauseRule, resumeRule, retimeRule } from '../../../connections/rules/manage.ts';
import { quietSentence, setQuietHours } from '../../../connections/rules/quiet-hours.ts';
import { listLiveRules, listRules, type Rule, ruleById, updateRule, zonesOf } from '../../../connections/rules/rule.ts';
import type { Workspace } from '../../../connections/workspaces.ts';
import { MINUTE } from '../../../core/clock.ts';
import { Refusal } from '../../../core/refusal.ts';
import { md } from '../../../core/text/markdown.ts';
import type { Db, Tx } from '../../../store/store.ts';
import { rowByEvent } from '../../outbox/outbox.ts';
import { isUnprompted, type Task, taskById, updateTask } from '../../state/tasks.ts';
import { lastSaidBefore } from '../agent-talk.ts';
import { remember } from '../memory.ts';
import { confirmationOf } from '../rules/set-rule.ts';
import type { Turn } from '../turn.ts';
import { NOT_A_COMMAND, usage } from './command.ts';
import { type Intent, plainOf } from './reading/intent.ts';
import { type RulesMeant, rulesMeant } from './reading/rule-words.ts';

/** For so long after a message about a rule, "it" may be that rule. */
const JUST_SAID = 30 * MINUTE;
/** Reminders that came so close together could each be the one to snooze. */
const TOGETHER = MINUTE;
const NONE = 'You have no rules. Try “remind me in 20 minutes to call Kim”, or “brief me every weekday at 8am”.';

const SORTS: Record<NonNullable<RulesMeant['noun']>, (rule: Rule) => boolean> = {
  rule: () => true,
  reminder: ({ work }) => work.kind === 'reminder' || work.kind === 'before',
  watch: ({ work }) => work.kind === 'watch' || work.kind === 'change',
  briefing: ({ work }) => work.kind === 'briefing',
};

const linesOf = (rules: readonly Rule[], workspace: Workspace, now: number): string =>
  rules.map((rule) => `- ${confirmationOf(rule, workspace, now)}`).join('\n');

/** Nothing, if there are none. Afterwards a bare number means no item of an older list. */
export async function ruleList(tx: Tx, { task, workspace }: Turn): Promise<string> {
  const rules = await listLiveRules(tx.db, workspace.id);
  if (rules.length === 0) return '';
  await remember(tx, task, undefined, true);
  const { number } = rules[0] as Rule;
  const ways = `Say “pause rule ${number}”, “resume rule ${number}”, “change rule ${number} to 9am” or “end rule ${number}”.`;
  return paragraphs(`Your rules:\n${linesOf(rules, workspace, tx.now)}`, ways);
}

/** The rule that the message replies to, or that the bot has just spoken of. What a rule said unasked counts only with `unprompted`. */
async function findRuleSpokenOf(
  db: Db,
  { task, workspace }: Turn,
  unprompted: boolean,
): Promise<(Rule & { unprompted: boolean; request: string }) | undefined> {
  const row = task.reply_to ? await rowByEvent(db, task.reply_to) : await lastSaidBefore(db, task);
  const about: Task | undefined = row?.task ? await taskById(db, row.task) : undefined;
  const isMeant =
    about && (task.reply_to || ((unprompted || !isUnprompted(about)) && (row?.tried_at ?? 0) > task.created_at - JUST_SAID));
  const rule = isMeant && about.rule ? await ruleById(db, about.rule) : undefined;
  return about && rule?.workspace === workspace.id
    ? { ...rule, unprompted: isUnprompted(about), request: about.text }
    : undefined;
}

/** "Pause it", "undo" and "make it 6pm" are about a rule only just after one was spoken of. */
export async function ruleIntentOf(turn: Turn): Promise<Intent | undefined> {
  const args = plainOf(turn.task.text);
  const { verb, to = '' } = rulesMeant(args) ?? {};
  const spoken = verb && (await findRuleSpokenOf(turn.context.store.db, turn, verb === 'pause' || verb === 'resume'));
  if (spoken?.ended_at !== null) return undefined;
  // In reply to a rule's news, "delete it" and "move it" are about the thing in that.
  const isAboutItem =
    spoken.unprompted &&
    spoken.work.kind !== 'reminder' &&
    /^(?:delete|remove|undo|cancel)|\b(?:move|make|change|resched|postp|push|delay|shift)/i.test(args);
  const isTime = readTime(to) ?? readTime(`at ${to}`) ?? readShift(to);
  return isAboutItem || (verb === 'change' && !isTime) ? undefined : { command: 'rules', args, sentence: true };
}

export function widensRules({ args, sentence }: Intent): boolean {
  const verb = rulesMeant(args, !sentence)?.verb;
  return verb === 'resume' || verb === 'change';
}

export async function rules(turn: Turn, { args, sentence }: Intent): Promise<unknown> {
  const { context, task, workspace } = turn;
  const { db } = context.store;
  const live = await listLiveRules(db, workspace.id);
  // An outside agent may keep reminders of its own.
  if (sentence && context.converses && live.length === 0) return NOT_A_COMMAND;
  if (!args) return turn.finish(async (tx) => ({ reach: 'private', markdown: (await ruleList(tx, turn)) || NONE }));
  const meant = rulesMeant(args, !sentence);
  if (!meant) throw usage('!rules pause|resume|end|change NUMBER', '!rules change 2 to 9am');
  const { verb } = meant;
  const spoken = await findRuleSpokenOf(db, turn, true);
  // After a pause or a change, these words take back that, and must not end the rule.
  const wasChanged = spoken && (/^[!！]/.test(spoken.request) || rulesMeant(plainOf(spoken.request)) !== undefined);
  if (wasChanged && !meant.noun && /undo|cancel|scratch|mind/i.test(args)) {
    const ways = ['resume', 'pause', 'end'].map((each) => `“${each} rule ${spoken.number}”`).join(', ');
    throw new Refusal('invalid', `Please say what is to become of it: ${ways}, or “change rule ${spoken.number} to” a time.`);
  }
  return turn.finish(async (tx) => {
    const chosen = chosenOf(meant, await listLiveRules(tx.db, workspace.id), spoken);
    if (chosen.length > 1 && !meant.all && meant.numbers.length === 0) {
      const markdown = `Which one? Say “${verb} rule” and its number.\n\n${linesOf(chosen, workspace, tx.now)}`;
      return { reach: 'private', markdown };
    }
    const lines: string[] = [];
    for (const rule of chosen) lines.push(await apply(tx, workspace, rule, meant));
    if (chosen.length === 1) await updateTask(tx, task.id, { rule: chosen[0]?.id });
    return { reach: 'private', markdown: lines.join('\n\n') };
  });
}

/** Throws if there is none. */
function chosenOf({ noun, numbers, words, all }: RulesMeant, live: Rule[], spoken: Rule | undefined): Rule[] {
  const listing = live.length > 0 ? '!rules lists those that you have.' : 'You have no rules.';
  const absent = numbers.find((number) => !live.some((rule) => rule.number === number));
  if (absent !== undefined) throw new Refusal('invalid', `There is no rule ${absent}, so I have changed nothing. ${listing}`);
  if (numbers.length > 0) return live.filter(({ number }) => numbers.includes(number));
  const sort = live.filter(SORTS[noun ?? 'rule']);
  const own = sort.filter(({ id }) => id === spoken?.id);
  const name = ({ title, schedule }: Rule): string => `${title} ${repeatLabel(schedule) ?? ''}`;
  const general = new Set(['morn', 'daili', 'new']);
  const found = words ? likeness(words, sort, { name, general }).close : !noun || (own.length > 0 && !all) ? own : sort;
  if (found.length === 0)
    throw new Refusal(
      'invalid',
      `You have no ${noun ?? 'such rule'}${words && ` like “${words}”`}. ${live.length > 0 ? listing : ''}`.trim(),
    );
  return found;
}

async function apply(tx: Tx, workspace: Workspace, rule: Rule, { verb, to = '' }: RulesMeant): Promise<string> {
  if (verb === 'end') {
    await endRule(tx, rule);
    return md`**Rule ${rule.number}** has ended: ${rule.title}.`;
  }
  if (verb === 'pause') return confirmationOf(await pauseRule(tx, rule), workspace, tx.now);
  if (verb === 'resume') return confirmationOf(await resumeRule(tx, workspace, rule), workspace, tx.now);
  const text = /^say (.+)$/i.exec(to)?.[1]?.replace(/^"(.+)"$/, '$1');
  if (!text)
    return confirmationOf(
      await retimeRule(tx, workspace, rule, readTime(to) || readShift(to) ? to : `at ${to}`),
      workspace,
      tx.now,
    );
  if (rule.work.kind !== 'reminder')
    throw new Refusal('invalid', 'Only a reminder has a text. End that rule, and ask for another.');
  const { work, title } = reminderOf(tx, { ...rule.work, text }, rule.schedule);
  return confirmationOf(await updateRule(tx, rule, { work, title }), workspace, tx.now);
}

function reminderOf({ now }: Tx, work: Rule['work'], schedule: Rule['schedule']): ReturnType<typeof draftOf> {
  return draftOf(work, schedule, { actions: [], accounts: [], moment: { sentAt: now, timezone: 'UTC' }, now });
}

/** Sets the reminder that was replied to, or the last that came, once more. */
export async function snooze(turn: Turn, { args, sentence }: Intent): Promise<unknown> {
  const { context, task, workspace } = turn;
  const { db } = context.store;
  const rung = (await listRules(db, workspace.id))
    .filter(({ work, ran_at }) => work.kind === 'reminder' && ran_at !== null && ran_at <= task.created_at)
    .sort((one, other) => (other.ran_at ?? 0) - (one.ran_at ?? 0));
  const spoken = await findRuleSpokenOf(db, turn, true);
  const isElsewhere = task.reply_to || (spoken && spoken.work.kind !== 'reminder' && spoken.unprompted);
  const [rule, other] = isElsewhere ? rung.filter(({ id }) => id === spoken?.id) : rung;
  if (!rule && sentence && context.converses) return NOT_A_COMMAND;
  if (!rule)
    throw new Refusal(
      'invalid',
      'I have no reminder here to snooze. For anything else, reply to it with “remind me about this in an hour”.',
    );
  if (other && (rule.ran_at ?? 0) - (other.ran_at ?? 0) < TOGETHER)
    throw new Refusal('invalid', 'More than one reminder has just come. Please send that as a reply to the one that you mean.');
  const said =
    args.replace(/^(?:for|by) (?:another )?|^(?:until|till?|to) |^another /i, '').replace(/^(\d+)$/, '$1 minutes') ||
    '10 minutes';
  const text = [`in ${said}`, said, `at ${said}`].find((each) => readTime(each)) ?? said;
  const schedule = scheduleOf({ text }, { sentAt: task.sent_at, timezone: zonesOf(workspace)(task.sent_at) });
  if (isUnclear(schedule) || repeatLabel(schedule))
    throw new Refusal('invalid', `I can’t tell from “${args}” until when. Say “snooze 10 minutes”, or “snooze until 3pm”.`);
  return turn.finish(async (tx) => {
    const again = await addRule(tx, workspace, reminderOf(tx, rule.work, schedule));
    await updateTask(tx, task.id, { rule: again.id });
    return { reach: 'private', markdown: `Snoozed. ${confirmationOf(again, workspace, tx.now)}` };
  });
}

export function quietHours(turn: Turn, { args }: Intent): Promise<void> {
  return turn.finish(async (tx) => {
    const workspace = args ? await setQuietHours(tx, turn.workspace, args) : turn.workspace;
    const how = workspace.quiet_hours ? '`!quiet off` ends that.' : 'Set some with `!quiet 10pm to 7am`.';
    return { reach: 'private', markdown: `${md`${quietSentence(workspace)}`} ${how}` };
  });
}
