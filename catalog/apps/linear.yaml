label: Linear
about: Your issues, teams and projects.
icon: { glyph: L, color: "#5e6ad2" }
keywords: [issue, issues, ticket, tickets, project, projects]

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
                      - &listMyIssues >-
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
                      - &findIssues >-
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
                      - &showIssue >-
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
                        query { teams(first: 250) { nodes { id key name } } }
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
                        query { projects(first: 25, orderBy: updatedAt) { nodes { name url targetDate status { name } } pageInfo { hasNextPage } } }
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
                      - &createIssue >-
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
                      - &addComment >-
                        mutation ($issueId: String!, $body: String!) { commentCreate(input: { issueId: $issueId, body: $body }) { success } }
                  variables:
                    { type: object, required: [issueId, body], properties: { issueId: { type: string }, body: { type: string } } }

check: { tool: show_me, params: { body: { query: *showMe } }, label: data.viewer.email, id: data.viewer.id }

recipes:
  - say: ["list my [open] (issues|tickets)", "what [open] (issues|tickets) are (assigned to me|open)"]
    tool: list_my_issues
    params: { body: { query: *listMyIssues } }
    promise: list your issues
    reply: |
      {% assign assigned = result.data.viewer.assignedIssues %}
      {% assign open = assigned.nodes | reject: "state.type", "completed" | reject: "state.type", "canceled" | reject: "state.type", "duplicate" %}
      {% if open.size > 0 %}Open issues that are assigned to you:{% else %}I found no open issue that is assigned to you.{% endif %}
      {% for issue in open limit: 25 %}
      - {{ issue.identifier }} {{ issue.title | link: issue.url }} · {{ issue.state.name }}
      {%- endfor %}
      {% if open.size > 25 or assigned.pageInfo.hasNextPage %}
      There may be more.{% endif %}

  - say:
      - create an issue in {key} titled {title}
      - (create|open|file|add) (an issue|a ticket|a new issue|a new ticket) (in|for) {key} (titled|about) {title}
      - (create|open|file|add) (an issue|a ticket|a new issue|a new ticket) (in|for) team {team} (titled|about) {title}
    slots:
      key: { type: word, pattern: "[A-Z][A-Z0-9]{0,9}", default: "", example: ENG }
      team: { default: "" }
      title: { ask: What shall its title be? }
    first:
      - as: target
        tool: list_teams
        params: { body: { query: *listTeams } }
        pick: 'result.data.teams.nodes | named: key, "key" | named: team, "key", "name"'
        otherwise: |
          I need to know the team. Ask again with its key, as in “create an issue in {{ result.data.teams.nodes.first.key }} titled {{ title }}”.
          {% for team in result.data.teams.nodes limit: 25 %}
          - {{ team.key }} · {{ team.name }}
          {%- endfor %}
    tool: create_issue
    params: { body: { query: *createIssue, variables: { teamId: "{target.id}", title: "{title}" } } }
    promise: create the issue
    reply: |
      {% assign made = result.data.issueCreate -%}
      Created {{ made.issue.identifier }} {{ title | link: made.issue.url }}.

  - say: ["show issue {id}", "show [ticket] {id}", "what's the status of {id}"]
    slots:
      id:
        &id {
          type: word,
          pattern: '[A-Za-z][A-Za-z0-9]*-\d+',
          ask: "Which issue? Give its identifier, such as ENG-1.",
          example: ENG-1,
        }
    tool: show_issue
    params: { body: { query: *showIssue, variables: { id: "{id | upcase}" } } }
    promise: look up {id}
    reply: |
      {% assign issue = result.data.issue -%}
      {% if issue %}{{ issue.identifier }} {{ issue.title | link: issue.url }} · {{ issue.state.name }} · {{ issue.priorityLabel }} · {{ issue.assignee.name | default: "unassigned" }}

      {{ issue.description | truncate: 1500 | quote }}{% else %}Linear has no issue {{ id }}.{% endif %}

  - say: ["comment on {id} saying {text}", "comment on (issue|ticket) {id} saying {text}"]
    slots: { id: *id, text: { type: message, ask: What shall the comment say? } }
    tool: add_comment
    params: { body: { query: *addComment, variables: { issueId: "{id | upcase}", body: "{text}" } } }
    promise: add your comment
    reply: "Added your comment to {{ id }}."

  - say: ["search Linear for {words}", "(find|search for) {words} (in|on) Linear", "find tickets about {words}"]
    slots:
      words: { ask: What shall I look for? }
    tool: find_issues
    params: { body: { query: *findIssues, variables: { term: "{words}" } } }
    promise: search Linear
    reply: |
      {% assign issues = result.data.searchIssues.nodes %}
      {% if issues.size > 0 %}The best matches for “{{ words }}”:{% else %}No issue matches “{{ words }}”.{% endif %}
      {% for issue in issues %}
      - {{ issue.identifier }} {{ issue.title | link: issue.url }} · {{ issue.state.name }}
      {%- endfor %}

  - say: ["list my projects"]
    tool: list_projects
    params: { body: { query: *listProjects } }
    promise: list your projects
    reply: |
      {% assign projects = result.data.projects %}
      {% if projects.nodes.size > 0 %}Projects{% if projects.pageInfo.hasNextPage %} (the first 25){% endif %}:{% else %}There are no projects.{% endif %}
      {% for project in projects.nodes %}
      - {{ project.name | link: project.url }} · {{ project.status.name }}{% if project.targetDate %} · due {{ project.targetDate | day }}{% endif %}
      {%- endfor %}

  - say: ["list my teams"]
    tool: list_teams
    params: { body: { query: *listTeams } }
    promise: list your teams
    reply: |
      Teams:
      {% for team in result.data.teams.nodes %}
      - {{ team.key }} · {{ team.name }}
      {%- endfor %}
