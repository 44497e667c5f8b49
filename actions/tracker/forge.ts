import * as z from 'zod';
import { objectOf, textOf } from '../../catalog/json.ts';
import type { Issue, Project, TrackerApp } from './tracker.ts';

// Gitea's answers follow GitHub's, so both are read here.

export const PAGE = 20;

const text = z
  .string()
  .nullish()
  .transform((value) => value || undefined);
const person = z.object({ login: text }).nullish();

export const issueShape = z.object({
  number: z.number(),
  title: z.string(),
  state: z.string(),
  html_url: text,
  body: text,
  created_at: text,
  comments: z.number().optional(),
  user: person,
  assignees: z.array(person).nullish(),
  labels: z.array(z.union([z.string(), z.object({ name: z.string() }).transform(({ name }) => name)])).nullish(),
  pull_request: z.unknown().optional(),
  repository: z.object({ full_name: text }).nullish(),
  repository_url: text,
});

export function issueOf(issue: z.infer<typeof issueShape>, asked = ''): Issue {
  return {
    project: issue.repository?.full_name ?? issue.repository_url?.split('/').slice(-2).join('/') ?? asked,
    number: issue.number,
    title: issue.title,
    isPull: Boolean(issue.pull_request),
    open: issue.state === 'open',
    state: issue.state,
    url: issue.html_url,
    author: issue.user?.login,
    created: issue.created_at,
    body: issue.body,
    labels: issue.labels ?? [],
    assignees: (issue.assignees ?? []).flatMap((each) => each?.login ?? []),
    comments: issue.comments,
  };
}

export const repositoriesShape = z.array(
  z.object({ full_name: z.string(), description: text, html_url: text, private: z.boolean().optional() }).transform(
    ({ full_name: key, description, html_url, private: hidden }): Project => ({
      id: key,
      key,
      name: key.slice(key.indexOf('/') + 1),
      about: description,
      url: html_url,
      private: hidden,
    }),
  ),
);

export function placeOf(project: string): { owner: string; repo: string } {
  const [owner = '', repo = ''] = project.split('/');
  return { owner, repo };
}

/** Their lists do not say whether they go on, so a full page is taken to. */
export function nextPage(page: number, size: number): string | undefined {
  return size >= PAGE ? String(page + 1) : undefined;
}

export const made: TrackerApp['made'] = (answer) => {
  const { html_url, number } = objectOf(answer);
  return { url: textOf(html_url), number: typeof number === 'number' ? number : undefined };
};
