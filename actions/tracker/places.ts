import type { Missing } from '../action.ts';
import { gather } from '../layout.ts';
import type { Run } from '../run.ts';
import type { NewItem, Slot, ValuesOf } from '../slots.ts';
import type { IssueKey, Project, TrackerApp } from './tracker.ts';

// How an owner says which project, and which issue.

const FULL_NAME = /^[\w.-]+\/[\w.-]+$/;
const TEAM_KEY = /^[A-Z][A-Z0-9]{0,9}$/;
const IN_REPOSITORY = /^((?:[\w.-]+\/)?[\w.-]+)?#(\d{1,9})$/;
const IN_TEAM = /^([a-z][a-z0-9]{0,9})-(\d{1,9})$/i;
const MOST_OFFERED = 20;
const MOST_AT_ONCE = 25;

export const ISSUE = '(issue|ticket|bug|PR|pull request)';

export const PROJECT_SLOTS = {
  repo: {
    type: 'word',
    distinct: true,
    about: 'the repository, as owner/name',
    parse: (said) => (FULL_NAME.test(said) ? said : undefined),
  },
  project: { type: 'person', about: 'a repository’s short name, or a team' },
} as const satisfies Record<string, Slot>;

export const ISSUE_SLOTS = {
  ...PROJECT_SLOTS,
  item: { type: 'item', of: 'issue', many: true, implied: true, about: 'the issues' },
  numbers: { type: 'number', many: true, about: 'the issue’s number' },
  keys: {
    type: 'word',
    many: true,
    distinct: true,
    about: 'the issue, as owner/name#1 or ENG-1',
    parse: (said) => (IN_REPOSITORY.test(said) || IN_TEAM.test(said) ? said : undefined),
  },
} as const satisfies Record<string, Slot>;

export const LABELS = { type: 'text', about: 'the labels, between commas' } as const satisfies Slot;
export const ASSIGNEES = { type: 'person', many: true, sets: true, about: 'the assignees' } as const satisfies Slot;
export const meSlot = (phrases: string) =>
  ({ type: 'choice', sets: true, about: 'the owner as an assignee', choices: { me: phrases } }) as const satisfies Slot;

type Place = ValuesOf<typeof PROJECT_SLOTS>;
export type Which = ValuesOf<typeof ISSUE_SLOTS>;

export function fitsApp({ repo, project = '', keys = [] }: Which, { holds }: TrackerApp): boolean {
  if (holds === 'team') return !repo && keys.every((key) => IN_TEAM.test(key));
  return !TEAM_KEY.test(project) && keys.every((key) => IN_REPOSITORY.test(key));
}

export function missingProject({ repo, project }: Place, { holds }: TrackerApp): Missing | undefined {
  const question = holds === 'team' ? 'In which team?' : 'In which repository? Give it as owner/name.';
  return repo || project ? undefined : { slot: holds === 'team' ? 'project' : 'repo', question };
}

export function missingIssue(values: Which, app: TrackerApp): Missing | undefined {
  const { item, numbers, keys } = values;
  if (item) return undefined;
  if (!numbers && !keys) {
    const inTeam = app.holds === 'team';
    return inTeam
      ? { slot: 'keys', question: 'Which issue? Give its identifier, such as ENG-1.' }
      : { slot: 'numbers', question: 'Which issue number?' };
  }
  return numbers || keys?.some((key) => key.startsWith('#')) ? missingProject(values, app) : undefined;
}

/** The project that was named. With none named, the owner's only one. */
export async function projectOf(run: Run, app: TrackerApp, { repo, project }: Place): Promise<Pick<Project, 'id' | 'key'>> {
  if (repo) return { id: repo, key: repo };
  const { things, cursor } = await gather((from) => app.projects(run, from), Infinity);
  const isNamed = ({ key, name }: Project): boolean => [key, name].some((own) => own.toLowerCase() === project?.toLowerCase());
  const found = project ? things.filter(isNamed) : things;
  const [only, other] = found;
  if (only && !other && !cursor) return only;
  const slot = app.holds === 'team' ? 'project' : 'repo';
  const options = (only ? found : things).slice(0, MOST_OFFERED).map(({ key }) => ({ label: key, values: { [slot]: key } }));
  return run.ask(
    `${only || !project ? '' : `I found no ${app.holds} called “${project}”. `}Which ${app.holds} do you mean?`,
    slot,
    options,
  );
}

export async function issueKeysOf(run: Run, app: TrackerApp, values: Which): Promise<IssueKey[]> {
  const { item, numbers = [], keys = [] } = values;
  if (item) return item.map(({ data }) => ({ project: String(data?.project), number: Number(data?.number) }));
  const said = [...numbers.map((number) => `#${number}`), ...keys];
  if (said.length > MOST_AT_ONCE) run.fail(`I take ${MOST_AT_ONCE} issues at most at once.`);
  const found: IssueKey[] = [];
  const projects = new Map<string, string>();
  for (const key of new Set(said)) {
    const [, name = '', number] = IN_REPOSITORY.exec(key) ?? IN_TEAM.exec(key.toUpperCase()) ?? [];
    const isWhole = name.includes('/') || !key.includes('#');
    const place = !name || values.repo ? values : { project: name };
    if (!projects.has(name)) projects.set(name, isWhole ? name : (await projectOf(run, app, place)).key);
    found.push({ project: projects.get(name) ?? name, number: Number(number) });
  }
  return found;
}

export function keyLabel({ project, number }: IssueKey): string {
  return project.includes('/') ? `${project} #${number}` : `${project}-${number}`;
}

export function itemOf({ project, number }: IssueKey, title?: string): NewItem {
  const id = keyLabel({ project, number });
  return { kind: 'issue', id, label: title ? `${id} “${title}”` : id, data: { project, number } };
}
