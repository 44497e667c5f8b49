import { md } from '../../core/text/markdown.ts';
import { capitalised, clipped } from '../../core/text/plain.ts';
import type { Answer, KindAction } from '../action.ts';
import type { Answered, Call, Write } from '../calls.ts';
import { link, paragraphs, rows } from '../layout.ts';
import type { Run } from '../run.ts';
import { labelsNamed, membersNamed, namesOf } from './names.ts';
import {
  ASSIGNEES,
  fitsApp,
  ISSUE_SLOTS,
  issueKeysOf,
  itemOf,
  keyLabel,
  LABELS,
  meSlot,
  missingIssue,
  type Which,
} from './places.ts';
import { type Difference, type Issue, type IssueKey, type Named, type State, type TrackerApp, trackerAction } from './tracker.ts';

type Known = IssueKey & Partial<Issue>;

const labelOf = (issue: Known): string => itemOf(issue, issue.title && clipped(issue.title, 200)).label;
const rowOf = (issue: Known): { name: string; value: string } => ({
  name: issue.isPull ? 'Pull request' : 'Issue',
  value: labelOf(issue),
});
const some = (issues: readonly Known[]): string =>
  issues.length > 1 ? `these ${issues.length}` : issues[0]?.isPull ? 'a pull request' : 'an issue';
const forIssue = (issue: Known, calls: (Call | undefined)[]): Write[] =>
  calls.flatMap((call) => (call ? { ...call, label: keyLabel(issue) } : []));

/** The ways to name issues, after a verb. */
function naming(verbs: string): string[] {
  return [
    `${verbs} (issue|issues|ticket|tickets|bug|PR|pull request) [{numbers}]`,
    `${verbs} issue {numbers} (in|of|on) ({repo}|{project})`,
    `${verbs} ({keys}|{item})`,
  ];
}

async function setStates(run: Run, app: TrackerApp, values: Which, state: State, comment?: string): Promise<Answer> {
  const [verb, done, reverse] = state === 'open' ? ['Reopen', 'Reopened', 'Close'] : ['Close', 'Closed', 'Reopen'];
  const issues: Known[] = [];
  for (const key of await issueKeysOf(run, app, values)) {
    const read = (): Promise<Issue> => app.issue(run, key);
    // A team's states are known only from its issue.
    issues.push((await (app.holds === 'team' ? read() : run.unlessDenied(read))) ?? key);
  }
  const already = issues.filter(({ open }) => open === (state === 'open'));
  const due = issues.filter((issue) => !already.includes(issue));
  const calls = due.flatMap((issue) => [
    ...(comment ? [{ ...app.comment(issue, comment), label: `the comment on ${keyLabel(issue)}` }] : []),
    ...forIssue(issue, [app.setState(issue, state) ?? run.fail(`The team of ${keyLabel(issue)} has no state for that.`)]),
  ]);
  const As = { duplicate: 'a duplicate', dropped: 'not planned' }[state as string];
  const details = [...due.map(rowOf), ...rows({ As, Comment: comment })];
  await run.write(
    { summary: `${verb} ${some(due)}`, details },
    calls,
    due.some(({ isPull }) => isPull),
  );
  run.undoWith({
    summary: `${reverse} ${some(due)} again${comment ? ', and leave the comment' : ''}`,
    details: due.map(rowOf),
    calls: due.flatMap((issue) => forIssue(issue, [app.setState({ open: state !== 'open', ...issue }, 'now')])),
    markdown: paragraphs(
      ...due.map((issue) => `${link(labelOf(issue), issue.url)} is ${state === 'open' ? 'closed' : 'open'} again.`),
    ),
  });
  if (issues[0] && issues.length === 1) run.focus = itemOf(issues[0], issues[0].title);
  return {
    markdown: paragraphs(
      ...due.map((issue) => `${done} ${link(labelOf(issue), issue.url)}${As ? ` as ${As}` : ''}.`),
      ...already.map((issue) => `${link(labelOf(issue), issue.url)} is ${state === 'open' ? 'open' : 'closed'} already.`),
    ),
  };
}

export const closeIssue = trackerAction({
  id: 'tracker_close',
  about: 'Close issues or pull requests.',
  sample: 'close issue 1 in owner/repo',
  effect: 'write',
  gives: 'issue',
  slots: {
    ...ISSUE_SLOTS,
    reason: {
      type: 'choice',
      sets: true,
      about: 'why',
      choices: {
        closed: 'as done,as fixed,as completed',
        duplicate: 'as a duplicate,as duplicate,as a dupe',
        dropped: "as not planned,as won't fix,as wontfix,as won't do",
      },
    },
    original: {
      type: 'word',
      sets: true,
      lead: 'of,of issue',
      about: 'the issue that it duplicates',
      parse: (said: string) =>
        /^#?\d{1,9}$/.test(said)
          ? `#${said.replace('#', '')}`
          : /^(?:[\w./-]+#|[a-z]\w*-)\d{1,9}$/i.test(said)
            ? said
            : undefined,
    },
    text: { type: 'message', about: 'a comment to leave', laterLines: true },
  },
  examples: [...naming('(close|resolve)'), 'close ({item}|{keys}) {reason} (saying|with the comment|with comment) {text}'],
  vague: ['close {project} {numbers}'],
  fits: (values, app) => fitsApp(values, app) && (!values.original || values.reason === 'duplicate'),
  missing: (values, app) => missingIssue(values, app),
  promise: () => 'close the issue',
  run(values, app, run): Promise<Answer> {
    const { reason = 'closed', original, text } = values;
    return setStates(run, app, values, reason, paragraphs(original && `Duplicate of ${original}`, text) || undefined);
  },
});

export const reopenIssue = trackerAction({
  id: 'tracker_reopen',
  about: 'Reopen issues or pull requests.',
  sample: 'reopen issue 1 in owner/repo',
  effect: 'write',
  gives: 'issue',
  slots: ISSUE_SLOTS,
  examples: naming('reopen'),
  vague: ['reopen {project} {numbers}'],
  fits: fitsApp,
  missing: missingIssue,
  promise: () => 'reopen the issue',
  run: (values, app, run) => setStates(run, app, values, 'open'),
});

type Said = { labels?: string; assignees?: string[]; me?: string; only?: string };

const has = (all: readonly Named[], { id }: Named): boolean => all.some((each) => each.id === id);

/** Puts labels or people on issues, or takes them off. With none named, all come off. */
async function differ(
  run: Run,
  app: TrackerApp,
  values: Which & Said,
  what: 'labels' | 'assignees',
  adds: boolean,
): Promise<Answer> {
  const [named, calls] = what === 'labels' ? [labelsNamed, app.label] : [membersNamed, app.assign];
  const isSingle = what === 'assignees' && app.holds === 'team';
  const said = values[what] ?? values.me;
  const known = new Map<string, Named[]>();
  const changes: (Difference & { issue: Issue })[] = [];
  for (const key of await issueKeysOf(run, app, values)) {
    const issue = await app.issue(run, key);
    const wanted = said ? (known.get(issue.project) ?? (await named(run, app, issue.project, values))) : issue[what];
    known.set(issue.project, wanted);
    const add = adds ? wanted.filter((each) => !has(issue[what], each)) : [];
    const replaces = values.only !== undefined || (isSingle && add.length > 0);
    const remove = issue[what].filter((each) => (adds ? replaces && !has(wanted, each) : has(wanted, each)));
    changes.push({ issue, add, remove });
  }
  const due = changes.filter(({ add, remove }) => add.length + remove.length > 0);
  const detailsOf = (all: typeof due): { name: string; value: string }[] =>
    all.flatMap(({ issue, add, remove }) => [rowOf(issue), ...rows({ Add: namesOf(add), Remove: namesOf(remove) })]);
  const writesOf = (all: typeof due): Write[][] => all.map((change) => forIssue(change.issue, calls(change.issue, change)));
  const summary = `Change the ${what} of ${some(due.map(({ issue }) => issue))}`;
  const writes = writesOf(due);
  const answers = await run.write(
    { summary, details: detailsOf(due) },
    writes.flat(),
    due.some(({ issue }) => issue.isPull),
  );

  const after = ({ issue, add, remove }: (typeof due)[number]): Named[] => [
    ...issue[what].filter((each) => !has(remove, each)),
    ...add,
  ];
  const lineOf = (issue: Issue, now: readonly Named[]): string =>
    `${link(labelOf(issue), issue.url)}${md`: ${now.length > 0 ? `${what} ${namesOf(now)}` : `no ${what}`}.`}`;
  const back = due.map((change) => ({
    issue: { ...change.issue, [what]: after(change) },
    add: change.remove,
    remove: change.add,
  }));
  const markdown = paragraphs(...due.map(({ issue }) => lineOf(issue, issue[what])));
  run.undoWith({ summary: `${summary} back`, details: detailsOf(back), calls: writesOf(back).flat(), markdown });
  if (changes[0] && changes.length === 1) run.focus = itemOf(changes[0].issue, changes[0].issue.title);
  const lines = changes.map((change) => {
    const at = due.indexOf(change);
    if (at < 0) return `Nothing to change in ${lineOf(change.issue, change.issue[what])}`;
    const last: Answered | undefined = answers[writes.slice(0, at + 1).flat().length - 1];
    const now = app.made(last?.data)[what] ?? after(change);
    const refused = change.add.filter((each) => !has(now, each));
    return lineOf(change.issue, now) + (refused.length > 0 ? md` ${run.app.spec.label} did not take ${namesOf(refused)}.` : '');
  });
  return { markdown: paragraphs(...lines) };
}

const ONLY = { type: 'choice', sets: true, about: 'take the others off', choices: { only: 'reassign' } } as const;

function differing(verb: string, what: 'labels' | 'assignees', sample: string, examples: string[]): KindAction<TrackerApp> {
  const adds = !verb.startsWith('un');
  const people = {
    assignees: ASSIGNEES,
    ...(adds && { only: ONLY }),
    me: meSlot(adds ? "to me,to myself,assign me,assign myself,I'll take" : 'unassign me,unassign myself,take me,remove me'),
  };
  const slots = { ...ISSUE_SLOTS, ...(what === 'labels' ? { labels: LABELS } : people) } as typeof ISSUE_SLOTS &
    typeof people & { labels: typeof LABELS };
  const question = what === 'labels' ? 'Which label?' : 'To whom?';
  return trackerAction({
    id: `tracker_${verb}`,
    about: `${capitalised(adds ? 'add' : 'remove')} ${what} of issues or pull requests.`,
    sample,
    effect: 'write',
    gives: 'issue',
    slots,
    examples,
    fits: fitsApp,
    missing: (values, app) =>
      missingIssue(values, app) ?? (values[what] || values.me || verb === 'unassign' ? undefined : { slot: what, question }),
    promise: () => `change the issue’s ${what}`,
    run: (values, app, run) => differ(run, app, values, what, adds),
  });
}

export const assignIssue = differing('assign', 'assignees', 'assign issue 1 in owner/repo to me', [
  ...naming('assign'),
  'assign ({item}|{keys}) (to {assignees}|{me}|{me} and {assignees})',
  'assign {assignees} to (issue {numbers}|{keys}|{item})',
  '(give|hand|reassign) ({item}|{keys}) (to {assignees}|{me})',
  "I'll take ({item}|{keys})",
]);
export const unassignIssue = differing('unassign', 'assignees', 'unassign issue 1 in owner/repo', [
  ...naming('unassign'),
  '(unassign|remove|take) {assignees} (from|off) (issue {numbers}|{keys})',
  'unassign {assignees} from {item}',
  '(take|remove) me (from|off) (issue {numbers}|{keys}|{item})',
]);
export const labelIssue = differing('label', 'labels', 'label issue 1 in owner/repo as bug', [
  ...naming('(label|tag)'),
  'label ({item}|{keys}) [as|with] {labels}',
  'add the (label|labels) {labels} to (issue {numbers}|{keys}|{item})',
  'add the {labels} label to (issue {numbers}|{keys}|{item})',
]);
export const unlabelIssue = differing('unlabel', 'labels', 'remove the label bug from issue 1 in owner/repo', [
  '(remove|take) the (label|labels) {labels} (from|off) (issue {numbers}|{keys}|{item})',
  '(remove|take) the {labels} label (from|off) (issue {numbers}|{keys}|{item})',
  'remove the label {labels} from issue {numbers} (in|of|on) ({repo}|{project})',
]);
