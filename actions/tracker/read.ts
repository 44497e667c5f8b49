import { DateTime } from 'luxon';
import { md } from '../../core/text/markdown.ts';
import { capitalised, clipped, counted } from '../../core/text/plain.ts';
import type { Answer, Thing } from '../action.ts';
import { brief, dotted, gather, link, MORE, type Page, paragraphs, quotation } from '../layout.ts';
import type { Run } from '../run.ts';
import type { Content } from '../slots.ts';
import { dayLabel } from '../time/span.ts';
import { membersNamed, namesOf } from './names.ts';
import { fitsApp, ISSUE, ISSUE_SLOTS, issueKeysOf, itemOf, keyLabel, missingIssue, PROJECT_SLOTS, projectOf } from './places.ts';
import { type Issue, type IssueQuery, type TrackerApp, trackerAction } from './tracker.ts';

const MOST_SHOWN = 5;
const LAST_COMMENTS = 5;
const PLACE = '(in|of|for|on)';

function dayOf({ created }: { created?: string }, run: Run): string | undefined {
  const day = DateTime.fromISO(created ?? '', { zone: run.moment.timezone });
  return day.isValid ? dayLabel(day, run.now) : undefined;
}

/** "open issues in sample/website with the label “bug”". */
function labelOf({ pulls, state, project, whose, assignee, label, words }: IssueQuery, app: TrackerApp): string {
  const own = {
    mine: app.mine,
    assigned: 'that are assigned to you',
    created: 'that you opened',
    review: 'that wait for your review',
    nobody: 'that are assigned to nobody',
  };
  const parts = [
    state !== 'all' && state,
    pulls ? 'pull requests' : 'issues',
    project && `in ${project}`,
    whose && own[whose],
    assignee && `that are assigned to ${assignee.name}`,
    label && `with the label “${label}”`,
    words && `with the words “${words}”`,
  ];
  return parts.filter(Boolean).join(' ');
}

export const listIssues = trackerAction({
  id: 'tracker_list',
  about: 'List or search issues or pull requests: the owner’s own, or those of a repository.',
  sample: 'list my open issues',
  effect: 'read',
  gives: 'issue',
  lists: true,
  slots: {
    ...PROJECT_SLOTS,
    pulls: {
      type: 'choice',
      about: 'pull requests, and not issues',
      choices: { pulls: 'pr,prs,pull request,pull requests,merge requests' },
    },
    state: { type: 'choice', about: 'the state', choices: { open: 'open,unresolved,outstanding', closed: 'closed,resolved' } },
    whose: {
      type: 'choice',
      about: 'whose',
      choices: {
        assigned: 'assigned to me,my assigned,am i assigned,on my plate',
        created: 'i opened,i created,i filed,i reported,did i open,have i opened,opened by me,created by me',
        review:
          'my review,to review,review requests,review request,my reviews,me to review,waiting for me,waiting on me,wait for me,waits for me',
        nobody: 'unassigned,assigned to nobody,assigned to no one,with no assignee',
      },
    },
    mine: { type: 'choice', about: 'the owner’s own', choices: { mine: 'my,i have,mine' } },
    bugs: { type: 'choice', about: 'those with the label bug', choices: { bugs: 'bugs' } },
    assignees: { type: 'person', many: true, lead: 'assigned to', about: 'one assignee' },
    label: { type: 'name', about: 'a label' },
    words: { type: 'name', about: 'words to look for' },
  },
  examples: [
    `(issues|tickets|bugs|PRs|pull requests|merge requests)`,
    `issues ${PLACE} {repo}`,
    `(issues|bugs|PRs|pull requests) (in|in the repo|in team|for team) {project}`,
    `what is open ${PLACE} {repo}`,
    '=(assigned to me|on my plate)',
    '=(I|me|anything) [have|need] to review',
    '=my (review|review requests)',
    '=(issues|tickets|bugs|PRs|pull requests) (labelled|labeled|tagged|with the label|with label) {label}',
    '=(issue|ticket|bug|PR|pull request) (about|mentioning|matching|regarding) {words}',
    '(search|find in) (issues|tickets|bugs|PRs|pull requests|Linear|GitHub|Gitea) for {words}',
    '(find|search for) {words} (in|on) (Linear|GitHub|Gitea|my issues)',
  ],
  also: 'waiting waits wait need needs needing awaiting pending still already current that find anything',
  fits: (values, app) => fitsApp(values, app) && (app.holds !== 'team' || (!values.pulls && values.whose !== 'review')),
  promise: ({ repo, project, pulls, whose, words }) => {
    if (whose === 'review') return 'see what needs your review';
    const things = pulls ? 'pull requests' : 'issues';
    return words ? `search the ${things}` : repo || project ? `list the ${things} in ${repo ?? project}` : `list your ${things}`;
  },
  async run(values, app, run): Promise<Answer> {
    const { words, label = values.bugs && 'bug' } = values;
    const project = values.repo || values.project ? (await projectOf(run, app, values)).key : undefined;
    const pulls = values.pulls !== undefined || values.whose === 'review';
    if (values.assignees && !project && app.holds === 'repository')
      run.ask('In which repository? Give it as owner/name.', 'repo');
    const [assignee, other] = await membersNamed(run, app, project ?? run.app.spec.label, values);
    if (other) run.fail('I list the issues of one assignee at a time.');
    const isOwn = values.mine || (!project && !words && !label && !assignee);
    const query: IssueQuery = {
      pulls,
      state: values.state ?? (words ? 'all' : 'open'),
      project,
      whose: values.whose ?? (isOwn ? (pulls ? 'created' : 'mine') : undefined),
      assignee,
      label,
      words,
    };
    // An old issue can be assigned, labelled or closed at any time, so a watch reads such a list whole.
    const { watching } = run.settings;
    if (watching && !query.whose && !assignee && !label && query.state !== 'closed')
      query.since = new Date(watching.since).toISOString().replace(/\.\d+/, '');
    let [partial, incomplete] = [false, false];
    const page = async (cursor?: string): Promise<Page<Issue>> => {
      let found = await app.issues(run, query, cursor);
      // An app that cannot look everywhere can still look among the owner's own, and the answer says so.
      if (!found && !query.whose && !project) found = await app.issues(run, Object.assign(query, { whose: 'mine' }), cursor);
      partial ||= found?.partial !== undefined;
      incomplete ||= found?.partial === 'incomplete';
      return (
        found ?? run.fail(`I can’t list ${labelOf(query, app)} in ${run.app.spec.label}. Name a repository, or ask for your own.`)
      );
    };
    const { things, cursor } = await gather(page, 1, run.cursor as string | undefined);
    const issues = [
      ...new Map(
        things
          .filter(({ assignees }) => query.whose !== 'nobody' || assignees.length === 0)
          .map((issue) => [keyLabel(issue), issue]),
      ).values(),
    ];
    const subject = labelOf(query, app);
    const end = cursor ? MORE : partial && `${run.app.spec.label} did not give me all of them, so there may be more.`;
    if (issues.length === 0)
      return {
        markdown: paragraphs(md`I found no ${run.cursor ? 'further ' : ''}${subject}${end ? ' so far' : ''}.`, end),
        cursor,
        subject,
        incomplete,
      };
    const lines = issues.map((issue) => ({
      item: itemOf(issue, clipped(issue.title, 200)),
      line: dotted(
        link(clipped(issue.title, 200), issue.url),
        md`${project?.includes('/') ? `#${issue.number}` : keyLabel(issue)}`,
        (query.state === 'all' || app.holds === 'team') && md`${issue.state}`,
        issue.labels.length > 0 && brief(namesOf(issue.labels), 80),
      ),
    }));
    const count = end || run.cursor ? '' : ` ${issues.length}`;
    return { markdown: paragraphs(md`${capitalised(subject)}:${count}`, run.list(lines), end), cursor, subject, incomplete };
  },
});

async function commentsOn(run: Run, app: TrackerApp, issue: Issue): Promise<string> {
  const page = await run.unlessDenied(() => app.comments(run, issue, LAST_COMMENTS));
  if (!page) return 'I may not read its comments.';
  const comments = page.things.map((comment) =>
    paragraphs(
      dotted(`**${brief(comment.author ?? 'Somebody')}**`, md`${dayOf(comment, run) ?? ''}`),
      quotation(clipped(comment.text, 600)),
    ),
  );
  return paragraphs(page.cursor && `Its last ${page.things.length} comments, and ${link('the others', issue.url)}:`, ...comments);
}

export const showIssue = trackerAction({
  id: 'tracker_show',
  about: 'Show an issue or a pull request, with its last comments.',
  sample: 'show issue 1 in owner/repo',
  effect: 'read',
  gives: 'issue',
  supplies: { gives: 'text', lead: 'show' },
  slots: ISSUE_SLOTS,
  examples: [
    `${ISSUE} {numbers}`,
    'issue {numbers} (in|of|on) {repo}',
    `${ISSUE} {numbers} (in|of|on) {project}`,
    '[issue|ticket|PR|status of] {keys}',
    'show {project} {keys}',
    '[open|read|details of|more about] {item} [issue|ticket|PR]',
    'comments (on|of) {item}',
    '=(its|show) comments',
  ],
  also: 'open read about details status say up look comments its',
  fits: fitsApp,
  missing: missingIssue,
  promise: () => 'look up the issue',
  async run(values, app, run): Promise<Answer> {
    const keys = await issueKeysOf(run, app, values);
    if (keys.length > MOST_SHOWN) run.fail(`I show ${MOST_SHOWN} issues at most at once.`);
    const shown: string[] = [];
    let content: Content | undefined;
    let thing: Thing | undefined;
    for (const key of keys) {
      const issue = await app.issue(run, key);
      if (keys.length === 1) run.focus = itemOf(issue, clipped(issue.title, 200));
      const { state, assignees, comments = 0 } = issue;
      if (keys.length === 1) thing = { facts: { state, assignees: namesOf(assignees) || 'nobody', comments: String(comments) } };
      const opened = [issue.author && `opened by ${issue.author}`, dayOf(issue, run)].filter(Boolean).join(', ');
      const facts = [
        keyLabel(issue),
        `${issue.isPull ? 'pull request, ' : ''}${issue.state}`,
        opened,
        namesOf(issue.labels),
        issue.assignees.length > 0 ? `assigned to ${namesOf(issue.assignees)}` : 'unassigned',
        issue.comments && counted(issue.comments, 'comment'),
      ];
      const head = dotted(link(clipped(issue.title, 200), issue.url), ...facts.map((fact) => fact && brief(fact, 200)));
      const said = keys.length === 1 && !run.settings.supplying && (await commentsOn(run, app, issue));
      shown.push(paragraphs(head, issue.body && quotation(clipped(issue.body, 1500)), said));
      content = {
        from: keyLabel(issue),
        title: issue.title,
        text: paragraphs(content?.text, issue.title, issue.body, issue.url),
      };
    }
    return { markdown: paragraphs(...shown), content, thing };
  },
});

export const listRepositories = trackerAction({
  id: 'tracker_repositories',
  about: 'List the owner’s repositories.',
  sample: 'list my repositories',
  effect: 'read',
  slots: {},
  examples: ['list my repositories'],
  fits: (_, { holds }) => holds === 'repository',
  promise: () => 'list your repositories',
  async run(_, app, run): Promise<Answer> {
    const { things, cursor } = await gather((from) => app.projects(run, from), 1, run.cursor as string | undefined);
    if (things.length === 0) return { markdown: run.cursor ? 'That was all of them.' : 'You have no repositories.' };
    const lines = things.map(
      (repo) =>
        `- ${dotted(link(repo.key, repo.url) + (repo.private ? ' (private)' : ''), repo.about && brief(repo.about, 100))}`,
    );
    return { markdown: paragraphs('Your repositories:', lines.join('\n'), cursor && MORE), cursor };
  },
});
