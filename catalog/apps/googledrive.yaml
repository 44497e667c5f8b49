label: Google Drive
about: Find, read, fetch, save and share files.
icon: { glyph: 📁, color: "#188038" }
keywords: [drive, gdrive, file, files, folder, folders, document, documents, google doc, google docs, spreadsheet]
adapter: googledrive

hosts: [www.googleapis.com]
base_url: https://www.googleapis.com
oauth:
  provider: google
  authorize_url: https://accounts.google.com/o/oauth2/v2/auth
  token_url: https://oauth2.googleapis.com/token
  revoke_url: https://oauth2.googleapis.com/revoke
  authorize_params: { access_type: offline, prompt: consent select_account }
  scopes:
    - https://www.googleapis.com/auth/userinfo.email
    # No narrower scope can share a file that another program has made.
    - https://www.googleapis.com/auth/drive
  setup:
    - At https://console.cloud.google.com, create a project or pick one. One project and one client serve every Google app.
    - Under APIs & Services, Library, enable the Google Drive API.
    - Under Google Auth Platform, name the app and choose its audience, Internal for one Workspace organisation and otherwise External.
    - Under Clients, create a client of type Web application with the bot's redirect URI, and copy its ID and secret.
    - With an External audience, press Publish app under Audience. While it is in Testing, every sign-in ends after 7 days.
    - At sign-in Google warns that it has not verified the app. The app is your own, so choose Advanced and go on.

discovery:
  url: https://raw.githubusercontent.com/google/googleapis.dart/444fd6c828253578ee2e9a2e7fd2189453917973/discovery/googleapis/drive__v3.json
  digest: 8416a6ca4b9f31a37a2846c179fa72313c760048ed5e4482c739d28f4346c723
check: { tool: oauth2_userinfo_get, label: email, id: email }
cures:
  accessNotConfigured: &disabled >-
    The Google Drive API is not enabled in the Google Cloud project that holds the OAuth client. Whoever made the client can enable it
    at https://console.cloud.google.com, under APIs & Services, Library. Then wait a few minutes and ask again.
  SERVICE_DISABLED: *disabled

operations:
  openapi: 3.0.3
  paths:
    /oauth2/v2/userinfo:
      get: { operationId: oauth2.userinfo.get, summary: Show who is signed in }
    /drive/v3/files:
      parameters:
        - &fields { name: fields, in: query, description: Which parts of the answer to give, schema: { type: string } }
        - &allDrives { name: supportsAllDrives, in: query, description: Work in shared drives too, schema: { type: boolean } }
      get:
        operationId: drive.files.list
        summary: List or search files and folders
        parameters:
          - { name: q, in: query, description: "A query, such as name contains 'budget'", schema: { type: string } }
          - { name: corpora, in: query, schema: { type: string, enum: [user, domain, allDrives] } }
          - { name: includeItemsFromAllDrives, in: query, schema: { type: boolean } }
          - { name: orderBy, in: query, schema: { type: string } }
          - { name: pageSize, in: query, schema: { type: integer } }
          - { name: pageToken, in: query, schema: { type: string } }
      post:
        operationId: drive.files.create
        summary: Create a folder or a file
        x-upload-path: /upload/drive/v3/files
        requestBody:
          required: true
          content:
            application/json:
              schema:
                type: object
                properties:
                  name: { type: string }
                  mimeType: { type: string }
                  parents: { type: array, items: { type: string } }
    /drive/v3/files/{fileId}:
      parameters: [*fields, *allDrives, &fileId { name: fileId, in: path, required: true, schema: { type: string } }]
      get:
        operationId: drive.files.get
        summary: Show the details of a file, or download it
        parameters:
          [{ name: alt, in: query, description: "media, for its content", schema: { type: string, enum: [json, media] } }]
      patch:
        operationId: drive.files.update
        summary: Rename or star a file, or move it to the bin
        requestBody:
          required: true
          content:
            application/json:
              schema:
                type: object
                properties: { name: { type: string }, starred: { type: boolean }, trashed: { type: boolean } }
    /drive/v3/files/{fileId}/export:
      get:
        operationId: drive.files.export
        summary: Export a document, spreadsheet or presentation
        parameters: [*fileId, { name: mimeType, in: query, required: true, schema: { type: string } }]
    /drive/v3/files/{fileId}/permissions:
      parameters: [*fields, *allDrives, *fileId]
      get:
        operationId: drive.permissions.list
        summary: List who has access to a file
        parameters: [{ name: pageToken, in: query, schema: { type: string } }]
      post:
        operationId: drive.permissions.create
        summary: Share a file
        requestBody:
          required: true
          content:
            application/json:
              schema:
                type: object
                properties: { type: { type: string }, role: { type: string }, emailAddress: { type: string } }
    /drive/v3/files/{fileId}/permissions/{permissionId}:
      parameters: [*allDrives, *fileId, { name: permissionId, in: path, required: true, schema: { type: string } }]
      patch:
        operationId: drive.permissions.update
        summary: Change what somebody may do with a file
        requestBody:
          required: true
          content: { application/json: { schema: { type: object, properties: { role: { type: string } } } } }
      delete: { operationId: drive.permissions.delete, summary: Stop sharing a file with somebody }
