import { paragraphs } from '../../../actions/layout.ts';
import { actionsIn } from '../../../actions/registry.ts';
import type { ReadChat } from '../../../actions/sources.ts';
import type { Stop } from '../../../actions/stop.ts';
import type { Schedule } from '../../../actions/time/schedule.ts';
import type { Moment } from '../../../actions/time/span.ts';
import { ownAccounts } from '../../../connections/accounts/accounts.ts';
import { approvalFor, askApproval } from '../../../connections/gate/asking/approvals.ts';
import { NO_STANDING, widened } from '../../../connections/gate/asking/standing.ts';
import { draftOf } from '../../../connections/rules/draft.ts';
import { addRule, checkRoom } from '../../../connections/rules/manage.ts';
import { rehearse } from '../../../connections/rules/rehearse.ts';
import { type Draft, listRules, type Rule, type Work, zonesOf } from '../../../connections/rules/rule.ts';
import { ruleQuestion, stateOf } from '../../../connections/rules/wording.ts';
import type { Workspace } from '../../../connections/workspaces.ts';
import { Refusal } from '../../../core/refusal.ts';
import { md } from '../../../core/text/markdown.ts';
import { passFilesOn } from '../../../store/files.ts';
import type { Tx } from '../../../store/store.ts';
import { roomById } from '../../state/rooms.ts';
import { isUnprompted, updateTask } from '../../state/tasks.ts';
import { callerAt, type Turn } from '../turn.ts';

/** A rule as it was asked for. */
export interface RuleOrder {
  work: Work;
  schedule: Schedule | undefined;
  moment: Moment;
  /** It is to post in the room that asked. */
  here?: boolean;
}

/** `commit` stores the rule, in the transaction that answers its request, and gives that answer. */
export type RuleSet = { kind: 'ready'; commit(tx: Tx): Promise<string> } | (Stop & { choice?: number });

/** A rule's cards count down from here, apart from the steps of any call. */
const FIRST_STEP = -2;

/** Tries the rule, and has the owner approve it where it reads at `ask`, costs money, writes or posts in a shared room. */
export async function setRule(
  turn: Turn,
  { work, schedule, moment, here }: RuleOrder,
  chat: ReadChat | undefined,
): Promise<RuleSet> {
  const { context, task, workspace } = turn;
  const { store, connections, catalog } = context;
  const now = store.clock.now();
  if (isUnprompted(task)) throw new Refusal('invalid', 'One rule sets no other.');
  const room = here && task.channel_kind === 'room' ? task.room : null;
  if (room && work.kind !== 'read' && work.kind !== 'watch')
    throw new Refusal(
      'invalid',
      'I post in a shared room only what public tools read. Ask for yourself, with no “here” or “us”, and I’ll tell you alone.',
    );
  checkRoom(await listRules(store.db, workspace.id));
  let [step, granted] = [FIRST_STEP, NO_STANDING];
  for (; ; step--) {
    const approval = await approvalFor(store.db, callerAt(turn, step), '', now);
    if (approval?.subject.kind !== 'rule') break;
    if (approval.state !== 'approved') return { kind: 'needs_approval', approval: approval.id };
    granted = widened(granted, approval.subject.standing);
  }
  const setting = { actions: actionsIn(catalog), accounts: await ownAccounts(store.db, workspace.id), moment, now };
  const caller = callerAt(turn, step);
  const tried = await rehearse({ connections, caller }, { ...draftOf(work, schedule, setting), granted, room }, moment, chat);
  if (tried.kind !== 'draft') return tried;
  const { draft } = tried;
  const standing = draft.wanted?.standing ?? NO_STANDING;
  const isApproved = standing.writes.length > 0 && standing.writes.every((write) => granted.writes.includes(write));
  if (draft.wanted ? isApproved : !room || step < FIRST_STEP) return { kind: 'ready', commit: (tx) => commit(tx, turn, draft) };

  const name = room ? ((await roomById(store.db, room))?.name ?? 'the room that you asked in') : undefined;
  const question = ruleQuestion(draft, { now, zoneAt: zonesOf(workspace), room: name });
  const subject = { kind: 'rule', actor: caller.actor, conversation: caller.conversation, standing } as const;
  const approval = await turn.write((tx) => askApproval(tx, caller, { fingerprint: task.id, subject, question }));
  return { kind: 'needs_approval', approval };
}

async function commit(tx: Tx, { task, workspace }: Turn, draft: Draft): Promise<string> {
  const rule = await addRule(tx, workspace, draft);
  await updateTask(tx, task.id, { rule: rule.id });
  if (rule.isNew) await passFilesOn(tx, task.id, rule.id);
  return paragraphs(!rule.isNew && 'You have that already.', confirmationOf(rule, workspace, tx.now), hintOn(rule, workspace));
}

export function confirmationOf(rule: Rule, workspace: Workspace, now: number): string {
  return md`**Rule ${rule.number}:** ${rule.title}. ${stateOf(rule, now, zonesOf(workspace))}`;
}

function hintOn({ number, work, schedule, room }: Rule, { timezone, quiet_hours }: Workspace): string {
  const hints = [
    work.kind === 'watch' && `I start from what is there now${room ? ', and post in the room' : ''}.`,
    work.kind === 'watch' &&
      work.choices.some(({ operation }) => operation) &&
      'I see only as much as the service gives at once.',
    `Say “end rule ${number}” to call it off.`,
    !timezone && 'wall' in schedule && 'If you don’t live in UTC, send `!timezone` and your city, and the rule will follow.',
    work.kind === 'watch' && !quiet_hours && '`!quiet 10pm to 7am` keeps the night’s news for the morning.',
  ];
  return hints.filter(Boolean).join(' ');
}
