label: Slack
about: Read and search channels, and post as yourself.
icon: { glyph: 💬, color: "#4a154b" }
keywords: [channel, channels]

help: https://api.slack.com/apps
fields:
  user_token: { label: User OAuth token, secret: true, pattern: "^xox", variable: SLACK_TOKEN }
hosts: [slack.com]
base_url: https://slack.com/api
headers:
  - { name: Authorization, format: "Bearer {user_token}" }
oauth:
  authorize_url: /oauth/v2/authorize
  token_url: /api/oauth.v2.access
  revoke_url: /api/auth.revoke
  scope_param: user_scope
  scope_separator: ","
  token_path: authed_user
  # Slack takes PKCE for public clients only, and fails an exchange that has both a verifier and a client secret.
  pkce: false
  scopes:
    [
      "channels:read",
      "channels:history",
      "groups:read",
      "groups:history",
      "users:read",
      "search:read",
      "chat:write",
      "users.profile:write",
    ]
  setup:
    - At https://api.slack.com/apps, create an app from scratch in your workspace.
    - Under OAuth & Permissions, add the bot's redirect URI, which Slack wants to be https.
    - On the same page, add the scopes as User Token Scopes.
    - Copy the client ID and secret from Basic Information. Or install the app to the workspace and use its User OAuth Token as the key.

openapi:
  url: https://raw.githubusercontent.com/slackapi/slack-api-specs/bc08db49625630e3585bf2f1322128ea04f2a7f3/web-api/slack_web_openapi_v2.json
  digest: 742a5c977180a829df8767cf57bc417d99b3713583aee83741efb9c08ca731e7
check: { tool: auth_test, label: team, id: user_id }
reads: [auth_test, conversations_list, conversations_history, users_list, search_messages]
failure: { path: ok, equals: false }
public: [chat_post_message]
credentials: ["oauth_*", "rtm_*"]
# Slack's document gives these actions as GET.
writes:
  [
    "oauth_*",
    "rtm_*",
    auth_revoke,
    apps_uninstall,
    "apps_permissions_*request",
    dialog_open,
    "views_*",
    "workflows_*",
    files_remote_share,
  ]

operations:
  openapi: 3.0.3
  paths:
    /auth.test:
      post: { operationId: auth_test, summary: Show who is signed in }
    /conversations.list:
      post:
        operationId: conversations_list
        summary: List channels
        requestBody:
          content:
            application/x-www-form-urlencoded:
              schema:
                type: object
                properties:
                  types: { type: string, description: "Such as public_channel,private_channel" }
                  exclude_archived: { type: boolean }
                  limit: { type: integer }
                  cursor: { type: string }
    /conversations.history:
      post:
        operationId: conversations_history
        summary: Read the messages of a channel, newest first
        requestBody:
          required: true
          content:
            application/x-www-form-urlencoded:
              schema:
                type: object
                required: [channel]
                properties:
                  { channel: { type: string, description: The channel's id }, limit: { type: integer }, cursor: { type: string } }
    /users.list:
      post:
        operationId: users_list
        summary: List the people of the workspace
        requestBody:
          content:
            application/x-www-form-urlencoded:
              schema: { type: object, properties: { limit: { type: integer }, cursor: { type: string } } }
    /search.messages:
      post:
        operationId: search_messages
        summary: Search messages
        requestBody:
          required: true
          content:
            application/x-www-form-urlencoded:
              schema:
                type: object
                required: [query]
                properties:
                  query: { type: string }
                  count: { type: integer }
                  page: { type: integer }
                  sort: { type: string, description: score or timestamp }
    /chat.postMessage:
      post:
        operationId: chat_postMessage
        summary: Post a message
        requestBody:
          required: true
          content:
            application/x-www-form-urlencoded:
              schema:
                type: object
                required: [channel, text]
                properties:
                  channel: { type: string, description: The channel's id or name }
                  text: { type: string }
                  thread_ts: { type: string, description: The message to reply to }
    /users.profile.set:
      post:
        operationId: users_profile_set
        summary: Change a field of your profile, such as your status
        requestBody:
          required: true
          content:
            application/x-www-form-urlencoded:
              schema: { type: object, required: [name, value], properties: { name: { type: string }, value: { type: string } } }

recipes:
  - say: ["list my [Slack] channels", "what [Slack] channels am I in", "what Slack channels have I joined"]
    tool: conversations_list
    params:
      &channels { body: { types: "public_channel,private_channel", exclude_archived: true, limit: 1000, cursor: "{cursor}" } }
    promise: list your channels
    reply: "Your channels:"
    items:
      of: 'result.channels | where: "is_member" | sort: "name"'
      line: >-
        \#{{ item.name }}{% if item.is_private %} (private){% endif %}
        {%- if item.topic.value != blank %} · {{ item.topic.value | plain | truncate: 80 }}{% endif %}
      details: |
        **#{{ item.name }}**{% if item.is_private %} (private){% endif %}{% if item.num_members %} · members: {{ item.num_members }}{% endif %}

        {{ item.topic.value | plain | quote }}

        {{ item.purpose.value | plain | quote }}
      none: You are in no channel.
      cursor: &next result.response_metadata.next_cursor

  - say:
      - what's (new|happening|going on) in {channel}
      - show the [latest|recent] messages (in|from) {channel}
      - catch me up on {channel}
      - what did I miss in {channel}
      - read {channel}
    slots:
      channel:
        &channel { type: word, pattern: '#(?P<name>[^\s#]+)', ask: "In which channel? Give it as #name.", example: "#general" }
    first:
      - as: found
        tool: conversations_list
        params: *channels
        pick: 'result.channels | named: channel.name, "name"'
        cursor: *next
        otherwise: I found no channel {{ channel }}.
      - { as: people, tool: users_list, params: { body: { limit: 500 } } }
    tool: conversations_history
    params: { body: { channel: "{found.id}", limit: 10, cursor: "{cursor}" } }
    promise: read {channel}
    reply: "{% if cursor %}Earlier{% else %}The latest{% endif %} in {{ channel }}:"
    items:
      of: result.messages | reverse
      line: >-
        {% assign person = people.members | find: "id", item.user -%}
        **{{ person.real_name | default: person.name | default: item.username | default: item.user | default: "An app" }}**,
        {{ item.ts | moment }}: {{ item.text | plain | truncate: 400 }}
      details: |
        {% assign person = people.members | find: "id", item.user -%}
        **{{ person.real_name | default: person.name | default: item.username | default: item.user | default: "An app" }}** in {{ channel }}, {{ item.ts | moment }}:

        {{ item.text | plain | quote }}
      none: Nothing has been said in {{ channel }}.
      cursor: *next

  - say:
      - post {text} to {channel}
      - (post|send|say|write) {text} (to|in) {channel}
      - (post|send) [a message] (to|in) {channel} saying {text}
      - tell {channel} that {text}
      - (tell|message) {channel} [saying] {text}
    slots: { channel: *channel, text: { type: message, ask: What shall I post? } }
    tool: chat_post_message
    # Slack reads <…> as a mention or a link.
    params:
      body: { channel: "{channel.name}", text: "{text | replace: '&', '&amp;' | replace: '<', '&lt;' | replace: '>', '&gt;'}" }
    promise: post in {channel}
    card: { Channel: "{channel}", Message: "{text}" }
    reply: Posted in {{ channel }}.

  - say:
      - search Slack for {words}
      - (find|search for|look for) {words} (in|on) Slack
      - find Slack messages about {words}
    slots:
      words: { ask: What shall I look for? }
    tool: search_messages
    # The cursor is the page that was last shown.
    params: { body: { query: "{words}", count: 10, sort: timestamp, page: "{cursor | plus: 1}" } }
    promise: search Slack
    reply: "Messages with “{{ words }}”, newest first:"
    items:
      of: result.messages.matches
      line: >-
        **{{ item.username | default: item.user | default: "An app" }}** in #{{ item.channel.name }},
        {{ item.ts | moment | link: item.permalink }}: {{ item.text | plain | truncate: 300 }}
      details: |
        **{{ item.username | default: item.user | default: "An app" }}** in #{{ item.channel.name }}, {{ item.ts | moment | link: item.permalink }}:

        {{ item.text | plain | quote }}
      none: I found no message with “{{ words }}”.
      cursor: result.messages.paging.page
      more: result.messages.paging.page < result.messages.paging.pages

  - say: ["(set|change|update) my [Slack] status to {status}"]
    slots:
      status: { ask: What shall your status say? }
    tool: users_profile_set
    params: { body: { name: status_text, value: "{status}" } }
    promise: set your status
    card: { Status: "{status}" }
    reply: Your Slack status is now “{{ status }}”.
