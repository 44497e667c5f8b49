import * as z from 'zod';
import type { Call } from '../calls.ts';
import { gather, type Page } from '../layout.ts';
import {
  commentsShape,
  inRepository,
  isOpenIn,
  issueName,
  issueOf,
  issueShape,
  labelShape,
  made,
  PAGE,
  personShape,
  placeOf,
  readPage,
  repositoriesShape,
} from './forge.ts';
import type { Comment, Issue, IssueKey, IssuePage, Named, TrackerApp } from './tracker.ts';

const WHOSE = {
  mine: [{ assigned: true }, { created: true }],
  assigned: [{ assigned: true }],
  created: [{ created: true }],
  review: [{ review_requested: true }],
  nobody: [{}],
};
const operations = { create: 'issue_create_issue', comment: 'issue_create_comment' };
const LONGEST_PAGE = 50;

const onIssue = (operation: string, key: IssueKey, params: object = {}): Call => ({
  ...inRepository(operation, key.project, { index: key.number, ...params }),
  about: issueName(key),
});
const same = (one: string, other: string): boolean => one.toLowerCase() === other.toLowerCase();
const some = <T>(list: T[]): T[] | undefined => (list.length > 0 ? list : undefined);

export const gitea: TrackerApp = {
  holds: 'repository',
  operations,
  mine: 'that are assigned to you or that you opened',

  me: (run) => run.read({ operation: 'user_get_current', params: {} }, personShape),
  projects: (run, cursor) =>
    readPage(run, { operation: 'user_current_list_repos', params: { limit: PAGE } }, repositoriesShape, cursor),

  async labels(run, project, cursor): Promise<Page<Named>> {
    const list = (call: Call, from?: string): Promise<Page<Named>> => readPage(run, call, z.array(labelShape), from);
    const own = await list(inRepository('issue_list_labels', project, { limit: LONGEST_PAGE }), cursor);
    if (own.cursor) return own;
    // An organisation's labels hold in all its repositories. A person has none, and a token may lack the scope.
    const call = { operation: 'org_list_labels', params: { org: placeOf(project).owner, limit: LONGEST_PAGE } };
    const shared = await run.glance(() => gather((from) => list(call, from), Infinity));
    return { things: [...own.things, ...(shared?.things ?? [])] };
  },

  members: async (run, project) => ({
    things: await run.read(inRepository('repo_get_assignees', project), z.array(personShape)),
  }),

  async issues(run, { pulls, state, project, whose, assignee, label, words, since }, cursor): Promise<IssuePage | undefined> {
    if (!project && (assignee || whose === 'nobody')) return undefined;
    const common = { state, type: pulls ? 'pulls' : 'issues', q: words, labels: label, since, limit: PAGE };
    const me = project && whose && whose !== 'review' && whose !== 'nobody' ? (await gitea.me(run)).id : undefined;
    const calls = (whose ? WHOSE[whose] : [{}]).map((filter): Call => {
      if (!project || whose === 'review') return { operation: 'issue_search_issues', params: { ...common, ...filter } };
      const people = { assigned_by: 'assigned' in filter ? me : assignee?.id, created_by: 'created' in filter ? me : undefined };
      return inRepository('issue_list_issues', project, { ...common, ...people });
    });
    const pages: Page<z.infer<typeof issueShape>>[] = [];
    for (const call of calls) pages.push(await readPage(run, call, z.array(issueShape), cursor));
    // Gitea passes over a label that does not exist, and so would list every issue. Its `since` is about the last change.
    const fits = (issue: Issue): boolean =>
      (whose !== 'review' || !project || same(issue.project, project)) &&
      (!since || Date.parse(issue.created ?? since) >= Date.parse(since)) &&
      (!label || issue.labels.some(({ name }) => same(name, label)));
    const things = pages.flatMap((page) => page.things.map((issue) => issueOf(issue, project))).filter(fits);
    return { things, cursor: pages.find((page) => page.cursor)?.cursor };
  },

  issue: async (run, key) => issueOf(await run.read(onIssue('issue_get_issue', key), issueShape), key.project),

  async comments(run, issue, most): Promise<Page<Comment>> {
    const all = issue.comments === 0 ? [] : await run.read(onIssue('issue_get_comments', issue), commentsShape);
    return { things: all.slice(-most), cursor: all.length > most ? 'earlier' : undefined };
  },

  create: ({ key }, { title, body, labels, assignees }) =>
    inRepository(operations.create, key, {
      body: { title, body, labels: some(labels.map(({ id }) => Number(id))), assignees: some(assignees.map(({ id }) => id)) },
    }),
  made,
  comment: (key, body) => onIssue(operations.comment, key, { body: { body } }),
  deleteComment: ({ project }, id) => ({
    ...inRepository('issue_delete_comment', project, { id: Number(id) }),
    about: 'such comment',
  }),
  setState: (issue, state) => onIssue('issue_edit_issue', issue, { body: { state: isOpenIn(issue, state) ? 'open' : 'closed' } }),

  label: (issue, { add, remove }) => [
    ...remove.map(({ id }) => onIssue('issue_remove_label', issue, { id: Number(id) })),
    ...(add.length > 0 ? [onIssue('issue_add_label', issue, { body: { labels: add.map(({ id }) => Number(id)) } })] : []),
  ],

  assign(issue, { add, remove }): Call[] {
    const staying = issue.assignees.filter(({ id }) => ![...add, ...remove].some((other) => other.id === id));
    return [onIssue('issue_edit_issue', issue, { body: { assignees: [...staying, ...add].map(({ id }) => id) } })];
  },
};
