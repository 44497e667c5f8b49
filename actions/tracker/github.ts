import * as z from 'zod';
import type { Page } from '../layout.ts';
import { issueOf, issueShape, made, nextPage, PAGE, placeOf, repositoriesShape } from './forge.ts';
import type { IssuePage, Project, TrackerApp } from './tracker.ts';

const WHOSE = { mine: 'involves:@me', assigned: 'assignee:@me', created: 'author:@me', review: 'review-requested:@me' };
const searchShape = z.object({ total_count: z.number(), incomplete_results: z.boolean().optional(), items: z.array(issueShape) });
const operations = { create: 'issues_create', comment: 'issues_create_comment' };

/** Text that GitHub cannot take for a qualifier. */
const quoted = (text: string): string =>
  /^[\p{L}\p{N}]+$/u.test(text) && !/^(OR|AND|NOT)$/.test(text) ? text : `"${text.replace(/["\\]/g, ' ')}"`;

export const github: TrackerApp = {
  holds: 'repository',
  operations,
  mine: 'that involve you',

  async projects(run, cursor = '1'): Promise<Page<Project>> {
    const page = Number(cursor);
    const call = { operation: 'repos_list_for_authenticated_user', params: { sort: 'pushed', per_page: PAGE, page } };
    const things = await run.read(call, repositoriesShape);
    return { things, cursor: nextPage(page, things.length) };
  },

  async issues(run, { pulls, state, project, whose, label, words }, cursor = '1'): Promise<IssuePage | undefined> {
    // With neither, it would search all of GitHub.
    if (!project && !whose) return undefined;
    const page = Number(cursor);
    const q = [
      project && `repo:${project}`,
      pulls ? 'is:pr' : 'is:issue',
      state !== 'all' && `is:${state}`,
      whose && WHOSE[whose],
      label && `label:${quoted(label)}`,
      ...(words?.split(/\s+/).map(quoted) ?? []),
    ];
    const params = { q: q.filter(Boolean).join(' '), sort: project ? 'created' : 'updated', per_page: PAGE, page };
    // The list of a repository's issues would hold its pull requests too.
    const found = await run.read({ operation: 'search_issues_and_pull_requests', params }, searchShape);
    return {
      things: found.items.map((issue) => issueOf(issue, project)),
      cursor: page * PAGE < found.total_count ? String(page + 1) : undefined,
      partial: found.incomplete_results,
    };
  },

  issue: async (run, { project, number }) =>
    issueOf(
      await run.read({ operation: 'issues_get', params: { ...placeOf(project), issue_number: number } }, issueShape),
      project,
    ),
  create: ({ key }, title, body) => ({ operation: operations.create, params: { ...placeOf(key), body: { title, body } } }),
  made,
  comment: ({ project, number }, body) => ({
    operation: operations.comment,
    params: { ...placeOf(project), issue_number: number, body: { body } },
  }),
  setState: ({ project, number }, state) => ({
    operation: 'issues_update',
    params: { ...placeOf(project), issue_number: number, body: { state } },
  }),
};
