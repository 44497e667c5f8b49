import * as z from 'zod';
import type { Call } from '../calls.ts';
import type { Page } from '../layout.ts';
import type { Run } from '../run.ts';
import { failureIn } from '../stop.ts';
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
  readPage,
  repositoriesShape,
} from './forge.ts';
import type { Comment, IssueKey, IssuePage, IssueQuery, Named, TrackerApp } from './tracker.ts';

const WHOSE = {
  mine: 'involves:@me',
  assigned: 'assignee:@me',
  created: 'author:@me',
  review: 'review-requested:@me',
  nobody: 'no:assignee',
};
const REASONS: Record<string, string> = { duplicate: 'duplicate', dropped: 'not_planned' };
const searchShape = z.object({ total_count: z.number(), incomplete_results: z.boolean().optional(), items: z.array(issueShape) });
const operations = { create: 'issues_create', comment: 'issues_create_comment' };
const LONGEST_PAGE = 100;
/** Its search gives no more than so many. */
const MOST_FOUND = 1000;

const onIssue = (operation: string, key: IssueKey, params: object = {}): Call => ({
  ...inRepository(operation, key.project, { issue_number: key.number, ...params }),
  about: issueName(key),
});
const namesOf = (some: readonly Named[]): string[] | undefined => (some.length > 0 ? some.map(({ name }) => name) : undefined);

/** Text that GitHub cannot take for a qualifier. */
const quoted = (text: string): string =>
  /^[\p{L}\p{N}]+$/u.test(text) && !/^(OR|AND|NOT)$/.test(text) ? text : `"${text.replace(/["\\]/g, ' ')}"`;

/** The list of a repository's issues would hold its pull requests too. */
async function search(run: Run, query: IssueQuery, page: number): Promise<IssuePage> {
  const { pulls, state, project, whose, assignee, label, words, since } = query;
  const q = [
    project && `repo:${project}`,
    pulls ? 'is:pr' : 'is:issue',
    state !== 'all' && `is:${state}`,
    whose && WHOSE[whose],
    assignee && `assignee:${quoted(assignee.id)}`,
    label && `label:${quoted(label)}`,
    since && `created:>=${since}`,
    ...(words?.split(/\s+/).map(quoted) ?? []),
  ];
  const params = { q: q.filter(Boolean).join(' '), sort: project ? 'created' : 'updated', per_page: PAGE, page };
  const found = await run.read({ operation: 'search_issues_and_pull_requests', params }, searchShape);
  return {
    things: found.items.map((issue) => issueOf(issue, project)),
    cursor: page * PAGE < Math.min(found.total_count, MOST_FOUND) ? String(page + 1) : undefined,
    partial: found.incomplete_results ? 'incomplete' : found.total_count > MOST_FOUND ? 'capped' : undefined,
  };
}

export const github: TrackerApp = {
  holds: 'repository',
  operations,
  mine: 'that involve you',

  me: (run) => run.read({ operation: 'users_get_authenticated', params: {} }, personShape),
  projects: (run, cursor) =>
    readPage(
      run,
      { operation: 'repos_list_for_authenticated_user', params: { sort: 'pushed', per_page: PAGE } },
      repositoriesShape,
      cursor,
    ),
  labels: (run, project, cursor) =>
    readPage(run, inRepository('issues_list_labels_for_repo', project, { per_page: LONGEST_PAGE }), z.array(labelShape), cursor),
  members: (run, project, cursor) =>
    readPage(run, inRepository('issues_list_assignees', project, { per_page: LONGEST_PAGE }), z.array(personShape), cursor),

  async issues(run, query, cursor = '1'): Promise<IssuePage | undefined> {
    const { project, whose } = query;
    // It would search all of GitHub.
    if (!project && (!whose || whose === 'nobody')) return undefined;
    try {
      return await search(run, query, Number(cursor));
    } catch (error) {
      if (!project || failureIn(error)?.status !== 422) throw error;
      // Only the search does not know a repository by a name that it once had.
      const { full_name } = await run.read(inRepository('repos_get', project), z.object({ full_name: z.string() }));
      if (full_name.toLowerCase() === project.toLowerCase()) throw error;
      return search(run, { ...query, project: full_name }, Number(cursor));
    }
  },

  issue: async (run, key) => issueOf(await run.read(onIssue('issues_get', key), issueShape), key.project),

  async comments(run, issue, most): Promise<Page<Comment>> {
    const { comments: count = 0 } = issue;
    const pages = new Set([Math.max(count - most + 1, 1), count].map((nth) => Math.ceil(nth / LONGEST_PAGE)));
    const calls =
      count === 0 ? [] : [...pages].map((page) => onIssue('issues_list_comments', issue, { per_page: LONGEST_PAGE, page }));
    return {
      things: (await run.readAll(calls, commentsShape)).flat().slice(-most),
      cursor: count > most ? 'earlier' : undefined,
    };
  },

  create: ({ key }, { title, body, labels, assignees }) =>
    inRepository(operations.create, key, { body: { title, body, labels: namesOf(labels), assignees: namesOf(assignees) } }),
  made,
  comment: (key, body) => onIssue(operations.comment, key, { body: { body } }),
  deleteComment: ({ project }, id) => ({
    ...inRepository('issues_delete_comment', project, { comment_id: Number(id) }),
    about: 'such comment',
  }),
  setState: (issue, state) =>
    onIssue('issues_update', issue, {
      body: { state: isOpenIn(issue, state) ? 'open' : 'closed', state_reason: REASONS[state] },
    }),

  label: (issue, { add, remove }) => [
    ...remove.map(({ name }) => onIssue('issues_remove_label', issue, { name })),
    ...(add.length > 0 ? [onIssue('issues_add_labels', issue, { body: { labels: namesOf(add) } })] : []),
  ],
  assign: (issue, { add, remove }) => [
    ...(remove.length > 0 ? [onIssue('issues_remove_assignees', issue, { body: { assignees: namesOf(remove) } })] : []),
    ...(add.length > 0 ? [onIssue('issues_add_assignees', issue, { body: { assignees: namesOf(add) } })] : []),
  ],
};
