import * as z from 'zod';
import type { Answered, Call } from '../calls.ts';
import type { Page } from '../layout.ts';
import type { Run } from '../run.ts';
import type { Comment, Issue, IssueKey, Made, Named, Project, State } from './tracker.ts';

// Gitea's answers follow GitHub's, so both are read here.

export const PAGE = 20;

const text = z
  .string()
  .nullish()
  .transform((value) => value || undefined);
export const personShape = z
  .object({ login: z.string(), full_name: text, name: text })
  .transform(({ login, full_name, name }): Named => ({ id: login, name: login, also: full_name ?? name }));
export const labelShape = z
  .object({ id: z.unknown().optional(), name: z.string() })
  .transform(({ id, name }): Named => ({ id: String(id), name }));
export const commentsShape = z.array(
  z
    .object({ user: personShape.nullish(), created_at: text, body: text })
    .transform(({ user, created_at, body = '' }): Comment => ({ author: user?.name, created: created_at, text: body })),
);

export const issueShape = z.object({
  number: z.number(),
  title: z.string(),
  state: z.string(),
  html_url: text,
  body: text,
  created_at: text,
  comments: z.number().optional(),
  user: personShape.nullish(),
  assignees: z.array(personShape).nullish(),
  labels: z.array(labelShape).nullish(),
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
    author: issue.user?.name,
    created: issue.created_at,
    body: issue.body,
    labels: issue.labels ?? [],
    assignees: issue.assignees ?? [],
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

export const inRepository = (operation: string, project: string, params: object = {}): Call => ({
  operation,
  params: { ...placeOf(project), ...params },
  about: `repository ${project}`,
});

export const issueName = ({ project, number }: IssueKey): string => `issue ${number} in ${project}`;

/** Both say in `Link` whether a list goes on. A server may cut its pages shorter than was asked, so their length tells nothing. */
function nextPage(page: number, { headers }: Answered): string | undefined {
  return /rel="next"/.test(headers.link ?? '') ? String(page + 1) : undefined;
}

export async function readPage<T>(run: Run, call: Call, shape: z.ZodType<T[]>, cursor = '1'): Promise<Page<T>> {
  const page = Number(cursor);
  const answer = await run.call({ ...call, params: { ...(call.params as object), page } });
  return { things: run.shaped(answer.data, shape), cursor: nextPage(page, answer) };
}

export const isOpenIn = (issue: Partial<Issue>, state: State | 'now'): boolean =>
  state === 'now' ? issue.open === true : state === 'open';

const madeShape = issueShape.extend({ id: z.unknown() }).partial().catch({});

export function made(answer: unknown): Made {
  const { id, html_url, number, labels, assignees } = madeShape.parse(answer);
  const listed = (some: Named[] | null | undefined): Named[] | undefined => (some === null ? [] : some);
  return {
    id: id === undefined ? undefined : String(id),
    url: html_url,
    number,
    labels: listed(labels),
    assignees: listed(assignees),
  };
}
