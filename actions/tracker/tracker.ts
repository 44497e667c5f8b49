import { actionsFor } from '../action.ts';
import type { Call } from '../calls.ts';
import type { Page } from '../layout.ts';
import type { Run } from '../run.ts';

/** A repository, or a team. */
export interface Project {
  id: string;
  /** As people write it: owner/name, or ENG. */
  key: string;
  name: string;
  about?: string;
  url?: string;
  private?: boolean;
}

export interface IssueKey {
  project: string;
  number: number;
}

/** A label, or somebody to whom issues can be assigned. */
export interface Named {
  id: string;
  name: string;
  /** A person's full name or address. */
  also?: string;
}

export interface Comment {
  author?: string;
  /** RFC 3339. */
  created?: string;
  text: string;
}

/** `duplicate` and `dropped` are closed, and not done. */
export type State = 'open' | 'closed' | 'duplicate' | 'dropped';

export interface Issue extends IssueKey {
  title: string;
  isPull: boolean;
  open: boolean;
  /** In the tracker's own word. */
  state: string;
  url?: string;
  author?: string;
  /** RFC 3339. */
  created?: string;
  body?: string;
  labels: Named[];
  assignees: Named[];
  /** How many there are. */
  comments?: number;
  /** Where each team has states of its own: the id of the one that it is in, and of those that it can be put in. */
  stateIds?: Partial<Record<State | 'now', string>>;
}

export interface IssueQuery {
  pulls: boolean;
  state: 'open' | 'closed' | 'all';
  project?: string;
  /** `mine` is what is assigned to the owner or was opened by them. */
  whose?: 'mine' | 'assigned' | 'created' | 'review' | 'nobody';
  assignee?: Named;
  label?: string;
  words?: string;
  /** Only those opened since, in RFC 3339. */
  since?: string;
}

export interface IssuePage extends Page<Issue> {
  /** The service gave up before it had looked at everything, or gives no more than so many. */
  partial?: 'incomplete' | 'capped';
}

export interface NewIssue {
  title: string;
  body?: string;
  labels: readonly Named[];
  assignees: readonly Named[];
}

export interface Difference {
  add: readonly Named[];
  remove: readonly Named[];
}

/** What the answer to a write says. `labels` and `assignees` are there where a service may pass over some in silence. */
export interface Made extends Partial<Pick<Issue, 'url' | 'number' | 'labels' | 'assignees'>> {
  id?: string;
}

/** What an app needs to be a tracker. */
export interface TrackerApp {
  /** Its issues are owner/name#1 in a repository, or ENG-1 in a team, where each has one assignee at most. */
  holds: 'repository' | 'team';
  /** The operations of `create` and `comment`. */
  operations: { create: string; comment: string };
  /** What `whose: mine` covers in this app, completing "issues ...". */
  mine: string;
  me(run: Run): Promise<Named>;
  projects(run: Run, cursor?: string): Promise<Page<Project>>;
  labels(run: Run, project: string, cursor?: string): Promise<Page<Named>>;
  members(run: Run, project: string, cursor?: string): Promise<Page<Named>>;
  /** Nothing, if it cannot list by these things. */
  issues(run: Run, query: IssueQuery, cursor?: string): Promise<IssuePage | undefined>;
  issue(run: Run, key: IssueKey): Promise<Issue>;
  /** The last ones, oldest first. With a cursor, there are earlier ones. */
  comments(run: Run, issue: Issue, most: number): Promise<Page<Comment>>;
  create(project: Pick<Project, 'id' | 'key'>, issue: NewIssue): Call;
  made(answer: unknown): Made;
  comment(key: IssueKey, text: string): Call;
  deleteComment(key: IssueKey, id: string): Call;
  /** `now` puts it back into the state that it was read in. Nothing, if the issue's team has no such state. */
  setState(issue: IssueKey & Partial<Issue>, state: State | 'now'): Call | undefined;
  label(issue: Issue, difference: Difference): Call[];
  assign(issue: Issue, difference: Difference): Call[];
}

export const trackerAction = actionsFor<TrackerApp>();
