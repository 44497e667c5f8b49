import * as z from 'zod';
import type { Page } from '../layout.ts';
import { issueOf, issueShape, made, nextPage, PAGE, placeOf, repositoriesShape } from './forge.ts';
import type { IssuePage, Project, TrackerApp } from './tracker.ts';

const WHOSE = {
  mine: [{ assigned: true }, { created: true }],
  assigned: [{ assigned: true }],
  created: [{ created: true }],
  review: [{ review_requested: true }],
};
const operations = { create: 'issue_create_issue', comment: 'issue_create_comment' };

export const gitea: TrackerApp = {
  holds: 'repository',
  operations,
  mine: 'that are assigned to you or that you opened',

  async projects(run, cursor = '1'): Promise<Page<Project>> {
    const page = Number(cursor);
    const things = await run.read({ operation: 'user_current_list_repos', params: { limit: PAGE, page } }, repositoriesShape);
    return { things, cursor: nextPage(page, things.length) };
  },

  async issues(run, { pulls, state, project, whose, label, words }, cursor = '1'): Promise<IssuePage> {
    const page = Number(cursor);
    const common = { state, type: pulls ? 'pulls' : 'issues', q: words, labels: label, limit: PAGE, page };
    const calls =
      project && !whose
        ? [{ operation: 'issue_list_issues', params: { ...placeOf(project), ...common } }]
        : (whose ? WHOSE[whose] : [{}]).map((filter) => ({ operation: 'issue_search_issues', params: { ...common, ...filter } }));
    const lists = await run.readAll(calls, z.array(issueShape));
    const same = (one: string, other: string): boolean => one.toLowerCase() === other.toLowerCase();
    const things = lists
      .flat()
      .map((issue) => issueOf(issue, project))
      // Gitea passes over a label that does not exist, and so would list every issue.
      .filter(
        (issue) =>
          (!project || !whose || same(issue.project, project)) && (!label || issue.labels.some((own) => same(own, label))),
      );
    return { things, cursor: nextPage(page, Math.max(...lists.map(({ length }) => length))) };
  },

  issue: async (run, { project, number }) =>
    issueOf(
      await run.read({ operation: 'issue_get_issue', params: { ...placeOf(project), index: number } }, issueShape),
      project,
    ),
  create: ({ key }, title, body) => ({ operation: operations.create, params: { ...placeOf(key), body: { title, body } } }),
  made,
  comment: ({ project, number }, body) => ({
    operation: operations.comment,
    params: { ...placeOf(project), index: number, body: { body } },
  }),
  setState: ({ project, number }, state) => ({
    operation: 'issue_edit_issue',
    params: { ...placeOf(project), index: number, body: { state } },
  }),
};
