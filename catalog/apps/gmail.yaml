label: Gmail
about: Read, search, answer, send and tidy mail.
icon: { glyph: ✉️, color: "#c5221f" }
keywords: [email, emails, e-mail, mail, inbox, unread, draft, drafts]
adapter: gmail

hosts: [gmail.googleapis.com, www.googleapis.com]
base_url: https://gmail.googleapis.com
oauth:
  provider: google
  authorize_url: https://accounts.google.com/o/oauth2/v2/auth
  token_url: https://oauth2.googleapis.com/token
  revoke_url: https://oauth2.googleapis.com/revoke
  authorize_params: { access_type: offline, prompt: consent select_account }
  scopes:
    - https://www.googleapis.com/auth/userinfo.email
    - https://www.googleapis.com/auth/gmail.modify
  setup:
    - At https://console.cloud.google.com, create a project or pick one. One project and one client serve every Google app.
    - Under APIs & Services, Library, enable the Gmail API.
    - Under Google Auth Platform, name the app and choose its audience, Internal for one Workspace organisation and otherwise External.
    - Under Clients, create a client of type Web application with the bot's redirect URI, and copy its ID and secret.
    - With an External audience, press Publish app under Audience. While it is in Testing, every sign-in ends after 7 days.
    - At sign-in Google warns that it has not verified the app. The app is your own, so choose Advanced and go on.

discovery:
  url: https://raw.githubusercontent.com/google/googleapis.dart/444fd6c828253578ee2e9a2e7fd2189453917973/discovery/googleapis/gmail__v1.json
  digest: 0061314296f8f0bf24b1b9e16871813588c6803c15eee2face566f298920a1da
check: { tool: oauth2_userinfo_get, label: email, id: email }
cures:
  accessNotConfigured: &disabled >-
    The Gmail API is not enabled in the Google Cloud project that holds the OAuth client. Whoever made the client can enable it
    at https://console.cloud.google.com, under APIs & Services, Library. Then wait a few minutes and ask again.
  SERVICE_DISABLED: *disabled
credentials: ["gmail_users_settings_cse_*", "gmail_users_settings_send_as_smime_info_*"]

operations:
  openapi: 3.0.3
  paths:
    /oauth2/v2/userinfo:
      # The second server is for a configured base_url, which stands in for both hosts.
      servers: [url: "https://www.googleapis.com", url: /]
      get: { operationId: oauth2.userinfo.get, summary: Show who is signed in }
    /gmail/v1/users/{userId}/messages:
      parameters:
        - &user { name: userId, in: path, required: true, description: Always me, schema: { type: string } }
      get:
        operationId: gmail.users.messages.list
        summary: Find messages, newest first, and give their ids
        parameters:
          - { name: q, in: query, description: "As in Gmail's search box, such as is:unread from:ada", schema: { type: string } }
          - { name: maxResults, in: query, schema: { type: integer } }
          - { name: pageToken, in: query, schema: { type: string } }
    /gmail/v1/users/{userId}/messages/{id}:
      parameters: [*user, &id { name: id, in: path, required: true, schema: { type: string } }]
      get:
        operationId: gmail.users.messages.get
        summary: Read a message
        parameters:
          - { name: format, in: query, schema: { type: string, enum: [minimal, metadata, full, raw] } }
          - { name: metadataHeaders, in: query, schema: { type: array, items: { type: string } } }
    /gmail/v1/users/{userId}/messages/{messageId}/attachments/{id}:
      parameters: [*user, { name: messageId, in: path, required: true, schema: { type: string } }, *id]
      get: { operationId: gmail.users.messages.attachments.get, summary: Fetch an attachment }
    /gmail/v1/users/{userId}/threads/{id}:
      parameters: [*user, *id]
      get:
        operationId: gmail.users.threads.get
        summary: Read a thread
        parameters: [{ name: format, in: query, schema: { type: string, enum: [minimal, metadata, full] } }]
    /gmail/v1/users/{userId}/messages/batchModify:
      parameters: [*user]
      post:
        operationId: gmail.users.messages.batchModify
        summary: Archive, mark or label messages
        requestBody:
          required: true
          content:
            application/json:
              schema:
                type: object
                properties: { ids: &ids { type: array, items: { type: string } }, addLabelIds: *ids, removeLabelIds: *ids }
    /gmail/v1/users/{userId}/messages/{id}/trash:
      parameters: [*user, *id]
      post: { operationId: gmail.users.messages.trash, summary: Move a message to the bin }
    /gmail/v1/users/{userId}/messages/{id}/untrash:
      parameters: [*user, *id]
      post: { operationId: gmail.users.messages.untrash, summary: Take a message out of the bin }
    # As an upload the mail is plain text, which an approval card can show. The JSON form would be base64.
    /upload/gmail/v1/users/{userId}/messages/send:
      parameters:
        - *user
        - &upload {
            name: uploadType,
            in: query,
            required: true,
            description: "With multipart, the body has JSON before the mail",
            schema: { type: string, enum: [media, multipart], default: media },
          }
      post:
        operationId: gmail.users.messages.send
        summary: Send an email
        requestBody: &message
          required: true
          content:
            message/rfc822:
              schema: { type: string, description: "The whole mail: its headers, an empty line and its text" }
    /upload/gmail/v1/users/{userId}/drafts:
      parameters: [*user, *upload]
      post: { operationId: gmail.users.drafts.create, summary: Save a draft, requestBody: *message }
    /gmail/v1/users/{userId}/drafts:
      parameters: [*user]
      get:
        operationId: gmail.users.drafts.list
        summary: List your drafts
        parameters:
          - { name: maxResults, in: query, schema: { type: integer } }
          - { name: pageToken, in: query, schema: { type: string } }
    /gmail/v1/users/{userId}/drafts/send:
      parameters: [*user]
      post:
        operationId: gmail.users.drafts.send
        summary: Send a draft
        requestBody:
          required: true
          content: { application/json: { schema: { type: object, properties: { id: { type: string } } } } }
    /gmail/v1/users/{userId}/drafts/{id}:
      parameters: [*user, *id]
      delete: { operationId: gmail.users.drafts.delete, summary: Delete a draft for good }
    /gmail/v1/users/{userId}/labels:
      parameters: [*user]
      get: { operationId: gmail.users.labels.list, summary: List your labels }
      post:
        operationId: gmail.users.labels.create
        summary: Create a label
        requestBody:
          required: true
          content: { application/json: { schema: { type: object, properties: { name: { type: string } } } } }
