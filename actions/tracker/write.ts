import { md } from '../../core/markdown.ts';
import { capitalised, clipped } from '../../core/text.ts';
import type { Answer, KindAction } from '../action.ts';
import { link, paragraphs, rows } from '../layout.ts';
import {
  fitsApp,
  ISSUE,
  ISSUE_SLOTS,
  issueKeysOf,
  itemOf,
  keyLabel,
  missingIssue,
  missingProject,
  PROJECT_SLOTS,
  projectOf,
} from './places.ts';
import { type Issue, type TrackerApp, trackerAction } from './tracker.ts';

// Creating and commenting may be answered in a shared room, so their answers hold only what the owner said, and a link.

const MOST_AT_ONCE = 20;
const CREATE = '(create|open|file|add|new|raise|report|log)';

const NEW_ISSUE_SLOTS = {
  ...PROJECT_SLOTS,
  title: { type: 'text', about: 'the title' },
  body: { type: 'message', about: 'the description', laterLines: true },
} as const;
const COMMENT_SLOTS = { ...ISSUE_SLOTS, text: { type: 'message', about: 'the comment', laterLines: true } } as const;

export const createIssue = trackerAction({
  id: 'tracker_create',
  about: 'Create an issue.',
  sample: 'create an issue in owner/repo titled TITLE',
  effect: 'write',
  gives: 'issue',
  slots: NEW_ISSUE_SLOTS,
  examples: [
    `${CREATE} [a new] (issue|ticket|bug|bug report)`,
    'create an issue (in|on|for|to|against|in the repo) {repo}',
    'create an issue (in|on|for|in team|for team|in the repo) {project}',
    'create an issue (titled|about|with the title|with title|that|saying) {title}',
    'create an issue titled {title} (in|on|for|in the repo) {repo}',
    'create an issue titled {title} (with|and) [the] (description|body) {body}',
  ],
  operation: ({ operations }) => operations.create,
  fits: fitsApp,
  missing: (values, app) =>
    (app.holds === 'repository' ? missingProject(values, app) : undefined) ??
    (values.title ? undefined : { slot: 'title', question: 'What shall its title be?' }),
  promise: ({ repo, project }) => `create the issue${repo || project ? ` in ${repo ?? project}` : ''}`,
  async run(values, app, run): Promise<Answer> {
    const { title = '', body } = values;
    const project = await projectOf(run, app, values);
    const card = { summary: `Create an issue in ${project.key}`, details: rows({ Title: title, Description: body }) };
    const [answer] = await run.write(card, [app.create(project, title, body)]);
    const { url, number } = app.made(answer?.data);
    if (number) run.focus = itemOf({ project: project.key, number }, title);
    const key = app.holds === 'team' && number ? `${project.key}-${number}` : undefined;
    return { markdown: `Created ${link(title, url)} ${md`${key ? `as ${key}` : `in ${project.key}`}`}.` };
  },
});

export const commentOnIssue = trackerAction({
  id: 'tracker_comment',
  about: 'Comment on an issue or a pull request.',
  sample: 'comment on issue 1 in owner/repo saying TEXT',
  effect: 'write',
  gives: 'issue',
  slots: COMMENT_SLOTS,
  examples: [
    `(comment|add a comment|leave a comment|post a comment|write a comment) (on|to) ${ISSUE} [{numbers}]`,
    '(comment|add a comment|leave a comment|post a comment) (on|to) [issue] ({keys}|{item})',
    'comment on issue {numbers} (in|of|on) ({repo}|{project}) (saying|that|saying that) {text}',
    '(reply|respond) (on|to) (issue {numbers}|{keys})',
  ],
  operation: ({ operations }) => operations.comment,
  fits: fitsApp,
  missing: (values, app) =>
    missingIssue(values, app) ?? (values.text ? undefined : { slot: 'text', question: 'What shall the comment say?' }),
  promise: () => 'add your comment',
  async run(values, app, run): Promise<Answer> {
    const { text = '', item } = values;
    const keys = await issueKeysOf(run, app, values);
    if (keys.length > MOST_AT_ONCE) run.fail(`I comment on ${MOST_AT_ONCE} issues at most at once.`);
    const labels = keys.map(keyLabel);
    const card = { summary: 'Add a comment', details: rows({ On: item?.label ?? labels.join(', '), Comment: text }) };
    const answers = await run.write(
      card,
      keys.map((key) => ({ ...app.comment(key, text), label: keyLabel(key) })),
    );
    if (keys[0] && keys.length === 1) run.focus = item ?? itemOf(keys[0]);
    return {
      markdown: paragraphs(
        ...answers.map((answer, at) => `Added ${link('your comment', app.made(answer.data).url)} ${md`to ${labels[at] ?? ''}.`}`),
      ),
    };
  },
});

function settingState(state: 'open' | 'closed', verb: string, verbs: string, done: string): KindAction<TrackerApp> {
  return trackerAction({
    id: `tracker_${verb}`,
    about: `${capitalised(verb)} issues or pull requests.`,
    sample: `${verb} issue 1 in owner/repo`,
    effect: 'write',
    gives: 'issue',
    slots: ISSUE_SLOTS,
    examples: [
      `${verbs} (issue|issues|ticket|tickets|bug|PR|pull request) [{numbers}]`,
      `${verbs} issue {numbers} (in|of|on) ({repo}|{project})`,
      `${verbs} ({keys}|{item})`,
    ],
    fits: fitsApp,
    missing: missingIssue,
    promise: () => `${verb} the issue`,
    async run(values, app, run): Promise<Answer> {
      const { setState } = app;
      if (!setState) return run.fail(`I can’t ${verb} an issue in ${run.app.spec.label}. I can show it, or comment on it.`);
      const keys = await issueKeysOf(run, app, values);
      if (keys.length > MOST_AT_ONCE) run.fail(`I ${verb} ${MOST_AT_ONCE} issues at most at once.`);
      const issues: (Pick<Issue, 'project' | 'number'> & Partial<Issue>)[] = [];
      for (const key of keys) issues.push({ ...(await run.unlessDenied(() => app.issue(run, key))), ...key });
      const labelOf = (issue: (typeof issues)[number]): string => itemOf(issue, issue.title && clipped(issue.title, 200)).label;
      const [already, due] = [true, false].map((is) => issues.filter(({ open }) => (open === (state === 'open')) === is)) as [
        typeof issues,
        typeof issues,
      ];
      const details = due.map((issue) => ({ name: issue.isPull ? 'Pull request' : 'Issue', value: labelOf(issue) }));
      const hasPull = due.some(({ isPull }) => isPull);
      const summary = `${capitalised(verb)} ${due.length > 1 ? `these ${due.length}` : hasPull ? 'a pull request' : 'an issue'}`;
      await run.write(
        { summary, details },
        due.map((issue) => ({ ...setState(issue, state), label: keyLabel(issue) })),
        hasPull,
      );
      if (issues[0] && issues.length === 1) run.focus = itemOf(issues[0], issues[0].title);
      return {
        markdown: paragraphs(
          ...due.map((issue) => `${done} ${link(labelOf(issue), issue.url)}.`),
          ...already.map((issue) => `${link(labelOf(issue), issue.url)} is ${state} already.`),
        ),
      };
    },
  });
}

export const closeIssue = settingState('closed', 'close', '(close|resolve)', 'Closed');
export const reopenIssue = settingState('open', 'reopen', 'reopen', 'Reopened');
