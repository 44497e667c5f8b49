// A stand-in for Linear's GraphQL API, as far as the bot uses it. The emulator has other filters than Linear, and no scopes.
import { buildSchema, GraphQLError, graphql } from 'graphql';

const SCHEMA = buildSchema(`
  scalar IssueFilter scalar ProjectFilter scalar IssueLabelFilter scalar IssueUpdateInput scalar IssueCreateInput scalar CommentCreateInput
  enum Order { updatedAt }
  type PageInfo { hasNextPage: Boolean! endCursor: String }
  ${['Issue', 'Label', 'State', 'Team', 'User', 'Comment', 'Project'].map((type) => `type ${type}s { nodes: [${type}!]! pageInfo: PageInfo! }`).join(' ')}
  type User { id: ID! name: String! email: String! assignedIssues(first: Int, after: String, orderBy: Order, filter: IssueFilter): Issues! }
  type Label { id: ID! name: String! }
  type State { id: ID! name: String! type: String! position: Float! }
  type Team { id: ID! key: String! name: String! states: States! }
  type Comment { id: ID! url: String! body: String! createdAt: String! user: User }
  type Project { name: String! url: String! description: String targetDate: String status: Label! }
  type Issue {
    identifier: String! title: String! url: String! description: String priorityLabel: String createdAt: String!
    creator: User assignee: User state: State! team: Team! labels: Labels! comments(first: Int): Comments!
  }
  type Payload { success: Boolean! issue: Issue comment: Comment }
  type Query {
    viewer: User!
    issue(id: String!): Issue!
    issues(first: Int, after: String, orderBy: Order, filter: IssueFilter): Issues!
    searchIssues(term: String!, first: Int, after: String, filter: IssueFilter): Issues!
    issueLabels(first: Int, after: String, filter: IssueLabelFilter): Labels!
    projects(first: Int, after: String, orderBy: Order, filter: ProjectFilter): Projects!
    teams(first: Int): Teams!
    users(first: Int, after: String): Users!
  }
  type Mutation {
    issueCreate(input: IssueCreateInput!): Payload!
    issueUpdate(id: String!, input: IssueUpdateInput!): Payload!
    commentCreate(input: CommentCreateInput!): Payload!
    commentDelete(id: String!): Payload!
  }`);

type Thing = Record<string, unknown>;
type Paging = { first?: number; after?: string; filter?: Thing };
type Changes = Partial<
  Record<'stateId' | 'assigneeId', string | null> & Record<'labelIds' | 'addedLabelIds' | 'removedLabelIds', string[]>
>;

interface Issue extends Thing {
  identifier: string;
  title: string;
  labelList: Thing[];
  commentList: Thing[];
}

const STATES = ['backlog', 'unstarted', 'started', 'completed', 'canceled'].map((type, position) => ({
  id: `state-${type}`,
  name: ['Backlog', 'Todo', 'In Progress', 'Done', 'Canceled'][position],
  type,
  position,
}));

/** Linear's filters: a comparator, `some` for a list, `or`, and otherwise a field to go into. */
function fits(value: unknown, filter: Thing): boolean {
  return Object.entries(filter).every(([key, wanted]) => {
    if (key === 'eq') return value === wanted;
    if (key === 'eqIgnoreCase') return String(value).toLowerCase() === String(wanted).toLowerCase();
    if (key === 'in' || key === 'nin') return (wanted as unknown[]).includes(value) === (key === 'in');
    if (key === 'gte') return Date.parse(String(value)) >= Date.parse(String(wanted));
    if (key === 'null') return !value === wanted;
    if (key === 'or') return (wanted as Thing[]).some((each) => fits(value, each));
    if (key === 'some') return (value as Thing[]).some((each) => fits(each, wanted as Thing));
    return Boolean(value) && fits((value as Thing)[key === 'labels' ? 'labelList' : key], wanted as Thing);
  });
}

function paged(all: () => readonly Thing[]): (paging: Paging) => Thing {
  return ({ first = 50, after = '0', filter = {} }) => {
    const [found, to] = [all().filter((each) => fits(each, filter)), Number(after) + first];
    return { nodes: found.slice(Number(after), to), pageInfo: { hasNextPage: to < found.length, endCursor: String(to) } };
  };
}

const refusal = (message: string, code: string): GraphQLError =>
  new GraphQLError(message, { extensions: { code, userError: true } });

/** One workspace, with the team ENG. Whoever calls is its first user. */
export class Linear {
  readonly issues: Issue[] = [];
  readonly labels: Thing[] = [];
  readonly projects: Thing[] = [];
  readonly users: Thing[] = [
    { id: 'user-admin', name: 'Admin', email: 'admin@linear.local', isMe: true },
    { id: 'user-kim', name: 'Kim Sample', email: 'kim@example.com', isMe: false },
  ];
  readonly #team = { id: 'team-eng', key: 'ENG', name: 'Engineering', states: paged(() => STATES) };
  #comments = 0;

  add({ title, description, ...changes }: Changes & { title: string; description?: string }): Issue {
    const identifier = `ENG-${this.issues.length + 1}`;
    const issue: Issue = {
      ...{ identifier, title, description, url: `https://linear.app/sample/issue/${identifier}`, team: this.#team },
      ...{ createdAt: new Date().toISOString(), creator: this.users[0], state: STATES[0], labelList: [], commentList: [] },
      labels: paged(() => issue.labelList),
      comments: paged(() => issue.commentList),
    };
    this.issues.unshift(issue);
    return this.#change(issue, changes);
  }

  /** `scopes` are those of the request's token. */
  async answer(request: Request, scopes: readonly string[]): Promise<Response> {
    const { query, variables } = await request.json();
    const writing =
      <T>(work: (given: T) => Thing, narrower = 'write') =>
      (given: T): Thing => {
        if (!scopes.includes('write') && !scopes.includes(narrower))
          throw refusal('Invalid scope: `write` required', 'FORBIDDEN');
        return { success: true, ...work(given) };
      };
    const rootValue = {
      viewer: { ...this.users[0], assignedIssues: paged(() => this.issues.filter(({ assignee }) => assignee === this.users[0])) },
      issue: ({ id }: { id: string }) => this.#issue(id),
      issues: paged(() => this.issues),
      searchIssues: ({ term, ...paging }: Paging & { term: string }) =>
        paged(() => this.issues.filter(({ title }) => title.toLowerCase().includes(term.toLowerCase())))(paging),
      issueLabels: paged(() => this.labels.map((label) => ({ isGroup: false, ...label }))),
      projects: paged(() => this.projects),
      teams: paged(() => [this.#team]),
      users: paged(() => this.users),
      issueCreate: writing(({ input }: { input: Parameters<Linear['add']>[0] }) => ({ issue: this.add(input) }), 'issues:create'),
      issueUpdate: writing(({ id, input }: { id: string; input: Changes }) => ({ issue: this.#change(this.#issue(id), input) })),
      commentCreate: writing(({ input: { issueId, body } }: { input: { issueId: string; body: string } }) => {
        const [issue, number] = [this.#issue(issueId), ++this.#comments];
        const createdAt = new Date(Date.now() + number).toISOString();
        issue.commentList.unshift({
          id: `comment-${number}`,
          url: `${issue.url}#comment-${number}`,
          body,
          createdAt,
          user: this.users[0],
        });
        return { comment: issue.commentList[0] };
      }, 'comments:create'),
      commentDelete: writing(({ id }: { id: string }) => {
        for (const issue of this.issues) issue.commentList = issue.commentList.filter((comment) => comment.id !== id);
        return {};
      }),
    };
    const result = await graphql({ schema: SCHEMA, source: query, variableValues: variables, rootValue });
    return Response.json(result, { status: result.errors ? 400 : 200 });
  }

  #issue(id: string): Issue {
    const issue = this.issues.find(({ identifier }) => identifier === id);
    if (!issue) throw refusal('Entity not found: Issue', 'INPUT_ERROR');
    return issue;
  }

  #change(issue: Issue, { stateId, assigneeId, labelIds = [], addedLabelIds = labelIds, removedLabelIds = [] }: Changes): Issue {
    if (stateId) issue.state = STATES.find(({ id }) => id === stateId);
    if (assigneeId !== undefined) issue.assignee = this.users.find(({ id }) => id === assigneeId);
    const ids = [...issue.labelList.map(({ id }) => id), ...addedLabelIds];
    issue.labelList = this.labels.filter(({ id }) => ids.includes(id) && !removedLabelIds.includes(String(id)));
    return issue;
  }
}
