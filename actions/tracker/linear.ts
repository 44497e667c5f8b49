import * as z from 'zod';
import { listOf, objectOf, textOf } from '../../catalog/json.ts';
import type { Toolset } from '../../catalog/operation.ts';
import type { App } from '../../catalog/spec/spec.ts';
import { toolsetOf } from '../../catalog/toolset.ts';
import { DEFAULT_LIMITS } from '../../core/limits.ts';
import type { Call } from '../calls.ts';
import type { Page } from '../layout.ts';
import type { Issue, IssuePage, Project, TrackerApp } from './tracker.ts';

const PAGE = 20;
const text = z
  .string()
  .nullish()
  .transform((value) => value || undefined);
const issueShape = z
  .object({
    identifier: z.string(),
    title: z.string(),
    url: text,
    description: text,
    priorityLabel: text,
    state: z.object({ name: z.string(), type: text }),
    assignee: z.object({ name: z.string() }).nullish(),
  })
  .transform(({ identifier, title, url, description, priorityLabel, state, assignee }): Issue => {
    const [project = '', number] = identifier.split('-');
    return {
      project,
      number: Number(number),
      title,
      isPull: false,
      open: !['completed', 'canceled', 'duplicate'].includes(state.type ?? ''),
      state: [state.name, priorityLabel].filter(Boolean).join(', '),
      url,
      body: description,
      labels: [],
      assignees: assignee ? [assignee.name] : [],
    };
  });
const listShape = z.object({ nodes: z.array(issueShape), pageInfo: z.object({ hasNextPage: z.boolean() }).optional() });
const mineShape = z.object({ data: z.object({ viewer: z.object({ assignedIssues: listShape }) }) });
const foundShape = z.object({ data: z.object({ searchIssues: listShape }) });
const oneShape = z.object({ data: z.object({ issue: issueShape.nullable() }) });
const teamShape = z.object({ id: z.string(), key: z.string(), name: z.string() });
const teamsShape = z.object({ data: z.object({ teams: z.object({ nodes: z.array(teamShape) }) }) });

const operations = { create: 'create_issue', comment: 'add_comment' };

/** Each of the spec's operations takes one fixed query, which is read from its schema. */
export function linear({ spec }: App): TrackerApp {
  let toolset: Toolset | undefined;
  const call = (operation: string, variables?: object): Call => {
    const field = (schema: unknown, name: string): unknown => objectOf(objectOf(schema).properties)[name];
    toolset ??= toolsetOf(spec, DEFAULT_LIMITS);
    const schema = toolset.get(operation) && toolset.inputSchema(operation);
    const [query] = listOf(objectOf(field(field(schema, 'body'), 'query')).enum);
    return { operation, params: { body: { query, variables } } };
  };
  return {
    holds: 'team',
    operations,
    mine: 'that are assigned to you',

    async projects(run): Promise<Page<Project>> {
      return { things: (await run.read(call('list_teams'), teamsShape)).data.teams.nodes };
    },

    async issues(run, { pulls, state, project, whose, label, words }, cursor = '0'): Promise<IssuePage | undefined> {
      const isMine = whose === 'mine' || whose === 'assigned';
      if (pulls || label || (words ? whose : !isMine)) return undefined;
      const { nodes, pageInfo } = words
        ? (await run.read(call('find_issues', { term: words }), foundShape)).data.searchIssues
        : (await run.read(call('list_my_issues'), mineShape)).data.viewer.assignedIssues;
      const all = nodes.filter(
        (issue) => (state === 'all' || issue.open === (state === 'open')) && (!project || issue.project === project),
      );
      const [from, until] = [Number(cursor), Number(cursor) + PAGE];
      return {
        things: all.slice(from, until),
        cursor: until < all.length ? String(until) : undefined,
        partial: pageInfo?.hasNextPage,
      };
    },

    async issue(run, { project, number }): Promise<Issue> {
      const id = `${project}-${number}`;
      return (await run.read(call('show_issue', { id }), oneShape)).data.issue ?? run.fail(`${spec.label} has no issue ${id}.`);
    },

    create: ({ id }, title, description) => call(operations.create, { teamId: id, title, description }),

    made(answer): { url?: string; number?: number } {
      const { url, identifier } = objectOf(objectOf(objectOf(objectOf(answer).data).issueCreate).issue);
      return { url: textOf(url), number: Number(textOf(identifier).split('-')[1]) || undefined };
    },

    comment: ({ project, number }, body) => call(operations.comment, { issueId: `${project}-${number}`, body }),
  };
}
