import { md } from '../../core/text/markdown.ts';
import { clipped } from '../../core/text/plain.ts';
import type { Answer } from '../action.ts';
import { link, paragraphs, rows } from '../layout.ts';
import { labelsNamed, membersNamed, namesOf } from './names.ts';
import {
  ASSIGNEES,
  fitsApp,
  ISSUE,
  ISSUE_SLOTS,
  issueKeysOf,
  itemOf,
  keyLabel,
  LABELS,
  meSlot,
  missingIssue,
  missingProject,
  PROJECT_SLOTS,
  projectOf,
} from './places.ts';
import { type Named, trackerAction } from './tracker.ts';

// Creating and commenting may be answered in a shared room, so their answers hold only what the owner said, and a link.

const CREATE = '(create|open|file|add|new|raise|report|log)';
const LONGEST_TITLE = 120;
/** With the rest of its card, this fits into one message. */
const LONGEST_TAKEN = 8000;

export const createIssue = trackerAction({
  id: 'tracker_create',
  about: 'Create an issue.',
  sample: 'create an issue in owner/repo titled TITLE',
  effect: 'write',
  gives: 'issue',
  slots: {
    ...PROJECT_SLOTS,
    title: { type: 'text', about: 'the title' },
    body: { type: 'message', about: 'the description', laterLines: true },
    labels: LABELS,
    assignees: ASSIGNEES,
    me: meSlot('assigned to me,assign it to me,assign to me,assign me,assign it to myself'),
    source: { type: 'source', wants: 'text', about: 'a mail or the like, to make it from' },
  },
  examples: [
    `${CREATE} [a new] (issue|ticket|bug|bug report)`,
    'create an issue (in|on|for|to|against|in the repo) {repo}',
    'create an issue (in|on|for|in team|for team|in the repo) {project}',
    'create an issue (titled|about|with the title|with title|that|saying) {title}',
    'create an issue titled {title} (in|on|for|in the repo) {repo}',
    'create an issue titled {title} (with|and) [the] (description|body) {body}',
    'create an issue titled {title} (with label|with the label|with labels|with the labels|labelled|labeled|and label it) {labels}',
    'create an issue titled {title} (assigned to|and assign it to|and assign to) {assignees}',
    'create an issue titled {title} [and] {me}',
    'create an issue with label {labels} [and] ({me}|assign it to {assignees}|titled {title}|in {repo}|with description {body})',
    'create an issue (from|out of|for) {source}',
    '(turn|convert|make) {source} [into] an (issue|ticket)',
  ],
  operation: ({ operations }) => operations.create,
  fits: fitsApp,
  missing: (values, app) =>
    (app.holds === 'repository' ? missingProject(values, app) : undefined) ??
    (values.title || values.source ? undefined : { slot: 'title', question: 'What shall its title be?' }),
  promise: ({ repo, project }) => `create the issue${repo || project ? ` in ${repo ?? project}` : ''}`,
  async run(values, app, run): Promise<Answer> {
    const { source } = values;
    const title = values.title ?? clipped((source?.title ?? source?.text ?? '').trim().split('\n')[0] ?? '', LONGEST_TITLE);
    if (!title) run.ask('What shall its title be?', 'title');
    const taken = source?.text?.trim() === title ? '' : clipped(source?.text ?? '', LONGEST_TAKEN);
    const body = paragraphs(values.body, taken) || undefined;
    const project = await projectOf(run, app, values);
    const labels = await labelsNamed(run, app, project.key, values);
    const assignees = await membersNamed(run, app, project.key, values);
    const details = rows({
      Title: title,
      Description: body,
      Labels: namesOf(labels),
      'Assigned to': namesOf(assignees),
      'Taken from': source?.from,
    });
    const [answer] = await run.write({ summary: `Create an issue in ${project.key}`, details }, [
      app.create(project, { title, body, labels, assignees }),
    ]);
    const made = app.made(answer?.data);
    const key = made.number ? { project: project.key, number: made.number } : undefined;
    if (key) run.focus = itemOf(key, title);
    const closing = key && app.setState(key, 'dropped');
    run.undoWith(
      closing
        ? {
            summary: 'Close the new issue, since I can’t delete one',
            details: rows({ Issue: itemOf(key, title).label }),
            calls: [closing],
            markdown: `Closed ${link(title, made.url)}.`,
          }
        : { cannot: `I can’t delete an issue in ${run.app.spec.label}. You can ask me to close it.` },
    );
    const passedOver = (asked: Named[], got = asked): Named[] => asked.filter(({ id }) => !got.some((each) => each.id === id));
    const refused = namesOf([...passedOver(labels, made.labels), ...passedOver(assignees, made.assignees)]);
    const where = app.holds === 'team' && key ? `as ${keyLabel(key)}` : `in ${project.key}`;
    return {
      markdown: paragraphs(
        `Created ${link(title, made.url)} ${md`${where}`}.`,
        refused && md`${run.app.spec.label} did not take ${refused}: this account may not set that there.`,
      ),
      private: refused ? true : undefined,
    };
  },
});

export const commentOnIssue = trackerAction({
  id: 'tracker_comment',
  about: 'Comment on an issue or a pull request.',
  sample: 'comment on issue 1 in owner/repo saying TEXT',
  effect: 'write',
  gives: 'issue',
  slots: { ...ISSUE_SLOTS, text: { type: 'message', about: 'the comment', laterLines: true } },
  examples: [
    `(comment|add a comment|leave a comment|post a comment|write a comment) (on|to) ${ISSUE} [{numbers}]`,
    '(comment|add a comment|leave a comment|post a comment) (on|to) [issue] ({keys}|{item})',
    'comment on issue {numbers} (in|of|on) ({repo}|{project}) (saying|that|saying that) {text}',
    '(reply|respond) (on|to) (issue {numbers}|{keys}|{item})',
    'comment saying {text}',
    '(add|leave|post|write) a comment (saying|that|that says) {text}',
  ],
  operation: ({ operations }) => operations.comment,
  fits: fitsApp,
  missing: (values, app) =>
    missingIssue(values, app) ?? (values.text ? undefined : { slot: 'text', question: 'What shall the comment say?' }),
  promise: () => 'add your comment',
  async run(values, app, run): Promise<Answer> {
    const { text = '', item = [] } = values;
    const keys = await issueKeysOf(run, app, values);
    const details = rows({ On: keys.map((key, at) => item[at]?.label ?? keyLabel(key)).join(', '), Comment: text });
    const answers = await run.write(
      { summary: 'Add a comment', details },
      keys.map((key) => ({ ...app.comment(key, text), label: keyLabel(key) })),
    );
    const comments = keys.map((key, at) => ({ key, ...app.made(answers[at]?.data) }));
    const calls = comments.flatMap(({ key, id }) => (id ? { ...app.deleteComment(key, id), label: keyLabel(key) } : []));
    if (calls.length === keys.length)
      run.undoWith({ summary: 'Delete your comment', details, calls, markdown: 'Deleted your comment.' });
    if (keys[0] && keys.length === 1) run.focus = item[0] ?? itemOf(keys[0]);
    return {
      markdown: paragraphs(...comments.map(({ key, url }) => `Added ${link('your comment', url)} ${md`to ${keyLabel(key)}.`}`)),
    };
  },
});
