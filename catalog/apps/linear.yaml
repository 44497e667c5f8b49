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
  scopes: [read, "issues:create", "comments:create"]
  setup:
    - At https://linear.app/settings/api/applications/new, create an OAuth application. Every admin of that workspace can see it.
    - Give it the bot's redirect URI as its callback URL, and make it public if people of other workspaces will sign in.
    - Copy the client ID and the client secret.

graphql:
  url: /graphql
  schema:
    url: https://raw.githubusercontent.com/linear/linear/8335e09a17dd8aa351dace3d05a94a55e78dad2a/packages/sdk/src/schema.graphql
    digest: b00d24d8d252a306f5e2088267b1a17dd6e4442f8b793928410b8d4673a7081d
reads: [show_me, list_my_issues, find_issues, show_issue, list_teams, list_projects]
failure: { path: errors.extensions.userError, equals: true }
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
                        query { viewer { id email } }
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
                        query { viewer { assignedIssues(first: 250) {
                        nodes { identifier title url state { name type } } pageInfo { hasNextPage } } } }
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
                        query ($term: String!) { searchIssues(term: $term, first: 10) { nodes { identifier title url state { name } } } }
                  variables: { type: object, required: [term], properties: { term: { type: string } } }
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
                        identifier title url description priorityLabel state { name } assignee { name } } }
                  variables: { type: object, required: [id], properties: { id: { type: string } } }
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
                        query ($after: String) { projects(first: 25, orderBy: updatedAt, after: $after) {
                        nodes { name url description targetDate status { name } } pageInfo { hasNextPage endCursor } } }
                  variables: { type: object, properties: { after: { type: string } } }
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
                        mutation ($teamId: String!, $title: String!, $description: String) {
                        issueCreate(input: { teamId: $teamId, title: $title, description: $description }) { success issue { identifier url } } }
                  variables:
                    {
                      type: object,
                      required: [teamId, title],
                      properties: { teamId: { type: string }, title: { type: string }, description: { type: string } },
                    }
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
                        mutation ($issueId: String!, $body: String!) { commentCreate(input: { issueId: $issueId, body: $body }) { success } }
                  variables:
                    { type: object, required: [issueId, body], properties: { issueId: { type: string }, body: { type: string } } }

check: { tool: show_me, params: { body: { query: *showMe } }, label: data.viewer.email, id: data.viewer.id }

recipes:
  - say: ["list my projects", "list (my|the|our) Linear projects", "what projects are in Linear"]
    tool: list_projects
    params: { body: { query: *listProjects, variables: { after: "{cursor}" } } }
    promise: list your projects
    reply: "Projects:"
    items:
      of: result.data.projects.nodes
      line: "{{ item.name | link: item.url }} · {{ item.status.name }}{% if item.targetDate %} · due {{ item.targetDate | day }}{% endif %}"
      details: |
        {{ item.name | link: item.url }} · {{ item.status.name }}{% if item.targetDate %} · due {{ item.targetDate | day }}{% endif %}

        {{ item.description | quote }}
      none: There are no projects.
      cursor: result.data.projects.pageInfo.endCursor
      more: result.data.projects.pageInfo.hasNextPage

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
