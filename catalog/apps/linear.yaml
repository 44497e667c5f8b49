label: Linear
about: Your issues, teams and projects.
icon: { glyph: L, color: "#5e6ad2" }
keywords: [issue, issues, ticket, tickets, project, projects]
adapter: linear

help: https://linear.app/settings/account/security
fields:
  api_key: { label: Personal API key, secret: true, variable: LINEAR_API_KEY }
hosts: [api.linear.app]
base_url: https://api.linear.app
headers:
  # A personal key takes no "Bearer".
  - { name: Authorization, format: "{api_key}" }
oauth:
  authorize_url: https://linear.app/oauth/authorize
  token_url: /oauth/token
  revoke_url: /oauth/revoke
  # The consent screen is where a workspace is chosen, and it is skipped once one has agreed.
  authorize_params: { prompt: consent }
  scope_separator: ","
  scopes: [read, write]
  setup:
    - At https://linear.app/settings/api/applications/new, create an OAuth application. Every admin of that workspace can see it.
    - Give it the bot's redirect URI as its callback URL, and make it public if people of other workspaces will sign in.
    - Copy the client ID and the client secret.

graphql:
  url: /graphql
  schema:
    url: https://raw.githubusercontent.com/linear/linear/8335e09a17dd8aa351dace3d05a94a55e78dad2a/packages/sdk/src/schema.graphql
    digest: b00d24d8d252a306f5e2088267b1a17dd6e4442f8b793928410b8d4673a7081d
reads:
  [
    show_me,
    list_my_issues,
    list_issues,
    find_issues,
    show_issue,
    list_comments,
    list_teams,
    list_labels,
    list_people,
    list_projects,
  ]
failure: { path: errors.extensions.userError, equals: true }
missing_scope: [FORBIDDEN]
public: [add_comment]
credentials: ["*webhook*", "*oauth*"]

# Each is one fixed GraphQL request. Its `query` takes no other text, so a tool that reads cannot be made to write.
operations:
  openapi: 3.0.3
  paths:
    "/graphql#showMe":
      post:
        operationId: showMe
        summary: Show who is signed in
        requestBody:
          required: true
          content:
            application/json:
              schema:
                type: object
                required: [query]
                properties:
                  query:
                    enum:
                      - &showMe >-
                        query { viewer { id name email } }
    "/graphql#listMyIssues":
      post:
        operationId: listMyIssues
        summary: List the issues assigned to you
        requestBody:
          required: true
          content:
            application/json:
              schema:
                type: object
                required: [query]
                properties:
                  query:
                    enum:
                      - >-
                        query ($filter: IssueFilter, $after: String) { viewer {
                        assignedIssues(first: 20, orderBy: updatedAt, filter: $filter, after: $after) {
                        nodes { identifier title url state { name type } labels { nodes { id name } } } pageInfo { hasNextPage endCursor } } } }
                  variables:
                    type: object
                    properties:
                      filter: { type: object, description: An IssueFilter }
                      after: { type: string }
    "/graphql#listIssues":
      post:
        operationId: listIssues
        summary: List issues
        requestBody:
          required: true
          content:
            application/json:
              schema:
                type: object
                required: [query]
                properties:
                  query:
                    enum:
                      - >-
                        query ($filter: IssueFilter, $after: String) { issues(first: 20, orderBy: updatedAt, filter: $filter, after: $after) {
                        nodes { identifier title url state { name type } labels { nodes { id name } } } pageInfo { hasNextPage endCursor } } }
                  variables:
                    type: object
                    properties:
                      filter: { type: object, description: An IssueFilter }
                      after: { type: string }
    "/graphql#findIssues":
      post:
        operationId: findIssues
        summary: Search issues
        requestBody:
          required: true
          content:
            application/json:
              schema:
                type: object
                required: [query, variables]
                properties:
                  query:
                    enum:
                      - >-
                        query ($term: String!, $filter: IssueFilter, $after: String) {
                        searchIssues(term: $term, first: 20, filter: $filter, after: $after) {
                        nodes { identifier title url state { name type } labels { nodes { id name } } } pageInfo { hasNextPage endCursor } } }
                  variables:
                    type: object
                    required: [term]
                    properties:
                      term: { type: string }
                      filter: { type: object, description: An IssueFilter }
                      after: { type: string }
    "/graphql#showIssue":
      post:
        operationId: showIssue
        summary: Show an issue by its identifier
        requestBody:
          required: true
          content:
            application/json:
              schema:
                type: object
                required: [query, variables]
                properties:
                  query:
                    enum:
                      - >-
                        query ($id: String!) { issue(id: $id) {
                        identifier title url description priorityLabel createdAt creator { name } state { id name type } assignee { id name }
                        labels { nodes { id name } } team { states { nodes { id name type position } } } } }
                  variables:
                    type: object
                    required: [id]
                    properties:
                      id: { type: string }
    "/graphql#listComments":
      post:
        operationId: listComments
        summary: List the comments on an issue
        requestBody:
          required: true
          content:
            application/json:
              schema:
                type: object
                required: [query, variables]
                properties:
                  query:
                    enum:
                      - >-
                        query ($id: String!) { issue(id: $id) {
                        comments(first: 250) { nodes { body createdAt user { name } } pageInfo { hasNextPage } } } }
                  variables:
                    type: object
                    required: [id]
                    properties:
                      id: { type: string }
    "/graphql#listTeams":
      post:
        operationId: listTeams
        summary: List the teams
        requestBody:
          required: true
          content:
            application/json:
              schema:
                type: object
                required: [query]
                properties:
                  query:
                    enum:
                      - &listTeams >-
                        query { teams(first: 250) { nodes { id key name } pageInfo { hasNextPage } } }
    "/graphql#listLabels":
      post:
        operationId: listLabels
        summary: List the labels that a team can use
        requestBody:
          required: true
          content:
            application/json:
              schema:
                type: object
                required: [query, variables]
                properties:
                  query:
                    enum:
                      - >-
                        query ($team: String!, $after: String) { issueLabels(first: 250, after: $after,
                        filter: { isGroup: { eq: false }, or: [{ team: { null: true } }, { team: { key: { eq: $team } } }] }) {
                        nodes { id name } pageInfo { hasNextPage endCursor } } }
                  variables:
                    type: object
                    required: [team]
                    properties:
                      team: { type: string }
                      after: { type: string }
    "/graphql#listPeople":
      post:
        operationId: listPeople
        summary: List the people of the workspace
        requestBody:
          required: true
          content:
            application/json:
              schema:
                type: object
                required: [query]
                properties:
                  query:
                    enum:
                      - >-
                        query ($after: String) { users(first: 250, after: $after) { nodes { id name email } pageInfo { hasNextPage endCursor } } }
                  variables:
                    type: object
                    properties:
                      after: { type: string }
    "/graphql#listProjects":
      post:
        operationId: listProjects
        summary: List the projects
        requestBody:
          required: true
          content:
            application/json:
              schema:
                type: object
                required: [query]
                properties:
                  query:
                    enum:
                      - &listProjects >-
                        query ($filter: ProjectFilter, $after: String) { projects(first: 25, orderBy: updatedAt, filter: $filter, after: $after) {
                        nodes { name url description targetDate status { name } } pageInfo { hasNextPage endCursor } } }
                  variables:
                    type: object
                    properties:
                      filter: { type: object, description: A ProjectFilter }
                      after: { type: string }
    "/graphql#createIssue":
      post:
        operationId: createIssue
        summary: Create an issue
        requestBody:
          required: true
          content:
            application/json:
              schema:
                type: object
                required: [query, variables]
                properties:
                  query:
                    enum:
                      - >-
                        mutation ($teamId: String!, $title: String!, $description: String, $labelIds: [String!], $assigneeId: String) {
                        issueCreate(input: { teamId: $teamId, title: $title, description: $description, labelIds: $labelIds,
                        assigneeId: $assigneeId }) { success issue { identifier url } } }
                  variables:
                    type: object
                    required: [teamId, title]
                    properties:
                      teamId: { type: string }
                      title: { type: string }
                      description: { type: string }
                      labelIds: &ids { type: array, items: { type: string } }
                      assigneeId: { type: string }
    "/graphql#updateIssue":
      post:
        operationId: updateIssue
        summary: Close, reopen, assign or label an issue
        requestBody:
          required: true
          content:
            application/json:
              schema:
                type: object
                required: [query, variables]
                properties:
                  query:
                    enum:
                      - >-
                        mutation ($id: String!, $input: IssueUpdateInput!) { issueUpdate(id: $id, input: $input) { success } }
                  variables:
                    type: object
                    required: [id, input]
                    properties:
                      id: { type: string }
                      input:
                        type: object
                        additionalProperties: false
                        properties:
                          stateId: { type: string }
                          assigneeId: { type: string, nullable: true }
                          addedLabelIds: *ids
                          removedLabelIds: *ids
    "/graphql#addComment":
      post:
        operationId: addComment
        summary: Comment on an issue
        requestBody:
          required: true
          content:
            application/json:
              schema:
                type: object
                required: [query, variables]
                properties:
                  query:
                    enum:
                      - >-
                        mutation ($issueId: String!, $body: String!) {
                        commentCreate(input: { issueId: $issueId, body: $body }) { success comment { id url } } }
                  variables:
                    type: object
                    required: [issueId, body]
                    properties:
                      issueId: { type: string }
                      body: { type: string }
    "/graphql#deleteComment":
      post:
        operationId: deleteComment
        summary: Delete a comment
        requestBody:
          required: true
          content:
            application/json:
              schema:
                type: object
                required: [query, variables]
                properties:
                  query:
                    enum:
                      - >-
                        mutation ($id: String!) { commentDelete(id: $id) { success } }
                  variables:
                    type: object
                    required: [id]
                    properties:
                      id: { type: string }

check: { tool: show_me, params: { body: { query: *showMe } }, label: data.viewer.email, id: data.viewer.id }

recipes:
  - say: ["list my projects", "list my Linear projects"]
    tool: list_projects
    params:
      body:
        query: *listProjects
        variables:
          filter: { or: [{ lead: &me { isMe: { eq: true } } }, { members: { some: *me } }] }
          after: "{cursor}"
    promise: list your projects
    reply: "Projects that you lead or are a member of:"
    items: &projects
      of: result.data.projects.nodes
      line: "{{ item.name | link: item.url }} · {{ item.status.name }}{% if item.targetDate %} · due {{ item.targetDate | day }}{% endif %}"
      details: |
        {{ item.name | link: item.url }} · {{ item.status.name }}{% if item.targetDate %} · due {{ item.targetDate | day }}{% endif %}

        {{ item.description | quote }}
      none: I found no such projects.
      cursor: result.data.projects.pageInfo.endCursor
      more: result.data.projects.pageInfo.hasNextPage

  - say: ["list (everyone's|the workspace) projects", "what projects are in Linear"]
    tool: list_projects
    params: { body: { query: *listProjects, variables: { after: "{cursor}" } } }
    promise: list the projects
    reply: "Projects:"
    items: *projects

  - say: ["list my teams", "list (my|the|our) Linear teams", "what teams are in Linear"]
    tool: list_teams
    params: { body: { query: *listTeams } }
    promise: list your teams
    reply: "Teams:"
    items:
      of: result.data.teams.nodes
      line: "{{ item.key }} · {{ item.name }}"
      none: There are no teams.
      more: result.data.teams.pageInfo.hasNextPage
