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
  labels: string[];
  assignees: string[];
  comments?: number;
}

export interface IssueQuery {
  pulls: boolean;
  state: 'open' | 'closed' | 'all';
  project?: string;
  /** `mine` is what is assigned to the owner or was opened by them. */
  whose?: 'mine' | 'assigned' | 'created' | 'review';
  label?: string;
  words?: string;
}

export interface IssuePage extends Page<Issue> {
  /** The service gave up before it had looked at everything. */
  partial?: boolean;
}

/** What an app needs to be a tracker. */
export interface TrackerApp {
  /** Its issues are owner/name#1 in a repository, or ENG-1 in a team. */
  holds: 'repository' | 'team';
  /** The operations of `create` and `comment`. */
  operations: { create: string; comment: string };
  /** What `whose: mine` covers in this app, completing "issues ...". */
  mine: string;
  projects(run: Run, cursor?: string): Promise<Page<Project>>;
  /** Nothing, if it cannot list by these things. */
  issues(run: Run, query: IssueQuery, cursor?: string): Promise<IssuePage | undefined>;
  issue(run: Run, key: IssueKey): Promise<Issue>;
  create(project: Pick<Project, 'id' | 'key'>, title: string, body: string | undefined): Call;
  /** Where the answer to `create` or `comment` says that it is. */
  made(answer: unknown): { url?: string; number?: number };
  comment(key: IssueKey, text: string): Call;
  setState?(key: IssueKey, state: 'open' | 'closed'): Call;
}

export const trackerAction = actionsFor<TrackerApp>();
