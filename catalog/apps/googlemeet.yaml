label: Google Meet
about: Start a video call, and see who joined past ones.
icon: { glyph: 🎥, color: "#00832d" }
keywords: [meet, video call, video calls, meeting link, recording, recordings, transcript]

hosts: [meet.googleapis.com, www.googleapis.com]
base_url: https://meet.googleapis.com
oauth:
  provider: google
  authorize_url: https://accounts.google.com/o/oauth2/v2/auth
  token_url: https://oauth2.googleapis.com/token
  revoke_url: https://oauth2.googleapis.com/revoke
  authorize_params: { access_type: offline, prompt: consent select_account }
  scopes:
    - https://www.googleapis.com/auth/userinfo.email
    - https://www.googleapis.com/auth/meetings.space.created
    - https://www.googleapis.com/auth/meetings.space.readonly
  setup:
    - At https://console.cloud.google.com, create a project or pick one. One project and one client serve every Google app.
    - Under APIs & Services, Library, enable the Google Meet REST API.
    - Under Google Auth Platform, name the app and choose its audience, Internal for one Workspace organisation and otherwise External.
    - Under Clients, create a client of type Web application with the bot's redirect URI, and copy its ID and secret.
    - With an External audience, press Publish app under Audience. While it is in Testing, every sign-in ends after 7 days.
    - At sign-in Google warns that it has not verified the app. The app is your own, so choose Advanced and go on.

discovery:
  url: https://raw.githubusercontent.com/google/googleapis.dart/444fd6c828253578ee2e9a2e7fd2189453917973/discovery/googleapis/meet__v2.json
  digest: ca3857dffb84666292e4245ca9e3d24fa8a5de5713ace05934a63e9e17a932ac
check: { tool: oauth2_userinfo_get, label: email, id: email }
cures:
  accessNotConfigured: &disabled >-
    The Google Meet REST API is not enabled in the Google Cloud project that holds the OAuth client. Whoever made the client can enable it
    at https://console.cloud.google.com, under APIs & Services, Library. Then wait a few minutes and ask again.
  SERVICE_DISABLED: *disabled
public: [meet_spaces_create]

operations:
  openapi: 3.0.3
  paths:
    /oauth2/v2/userinfo:
      # The second server is for a configured base_url, which stands in for both hosts.
      servers: [url: "https://www.googleapis.com", url: /]
      get: { operationId: oauth2.userinfo.get, summary: Show who is signed in }
    /v2/spaces:
      post:
        operationId: meet.spaces.create
        summary: Create a meeting link
        requestBody:
          content:
            application/json:
              schema: { type: object }
    /v2/conferenceRecords:
      get:
        operationId: meet.conferenceRecords.list
        summary: List past and running calls, newest first
        parameters:
          - { name: filter, in: query, description: "Such as end_time IS NULL", schema: { type: string } }
          - &size { name: pageSize, in: query, schema: { type: integer } }
          - &page { name: pageToken, in: query, schema: { type: string } }
    /v2/conferenceRecords/{conferenceRecordsId}/participants:
      parameters: &call
        - {
            name: conferenceRecordsId,
            in: path,
            required: true,
            description: The last part of a call's name,
            schema: { type: string },
          }
        - *size
        - *page
      get: { operationId: meet.conferenceRecords.participants.list, summary: List who joined a call }
    /v2/conferenceRecords/{conferenceRecordsId}/recordings:
      parameters: *call
      get: { operationId: meet.conferenceRecords.recordings.list, summary: List the recordings of a call }
    /v2/conferenceRecords/{conferenceRecordsId}/transcripts:
      parameters: *call
      get: { operationId: meet.conferenceRecords.transcripts.list, summary: List the transcripts of a call }

recipes:
  - say:
      - create a meeting link
      - (create|start) a [new] (video call|Meet|Meet call|Meet link|Google Meet)
      - set up a (video call|Meet call|Google Meet)
      - (give|get) me a (meeting|Meet|video call) link
    tool: meet_spaces_create
    params: { body: {} }
    promise: create a meeting link
    card: { Invited: Nobody }
    reply: "Here is your meeting: {{ result.meetingUri | link: result.meetingUri }}"

  - say: ["list my [recent|past] (video|Meet) calls", "what (video|Meet) calls (did I have|have I had)"]
    tool: meet_conference_records_list
    params: { pageSize: 10, pageToken: "{cursor}" }
    promise: list your calls
    reply: "Calls that you organised in the last 30 days:"
    items:
      of: result.conferenceRecords
      line: "{{ item.startTime | moment }}{% if item.endTime %}–{{ item.endTime | clock }}{% else %}, still running{% endif %}"
      none: &none Meet has no call that you organised in the last 30 days. It shows me no others.
      cursor: result.nextPageToken

  - say: ["who (joined|was in|was on|attended|came to) my (last|latest) [video|Meet] (call|meeting)"]
    first:
      - &last
        as: call
        tool: meet_conference_records_list
        params: { pageSize: 1, pageToken: "{cursor}" }
        pick: result.conferenceRecords
        take_first: true
        cursor: result.nextPageToken
        otherwise: *none
    tool: meet_conference_records_participants_list
    params: &ofCall { conferenceRecordsId: "{call.name | split: '/' | last}", pageSize: 50, pageToken: "{cursor}" }
    promise: see who joined
    reply: "In the last call that you organised within 30 days, {{ call.startTime | moment }}:"
    items:
      of: result.participants
      line: '{{ item | dig: "*.displayName" | default: "Somebody without a name" }}, from {{ item.earliestStartTime | clock }}'
      details: >-
        {{ item | dig: "*.displayName" | default: "Somebody without a name" }} joined at {{ item.earliestStartTime | clock }}
        {%- if item.latestEndTime %} and left at {{ item.latestEndTime | clock }}{% endif %}.
      none: Nobody joined the last call that you organised within 30 days, {{ call.startTime | moment }}.
      cursor: result.nextPageToken

  - say:
      - show the recording of my last [video|Meet] (call|meeting)
      - show my (last|latest) [Meet] recording
      - where is the recording (of|from) my last [video|Meet] (call|meeting)
    first: [*last]
    tool: meet_conference_records_recordings_list
    params: *ofCall
    promise: look for the recording
    reply: &heading "The last call that you organised within 30 days, {{ call.startTime | moment }}:"
    items:
      of: result.recordings
      line: >-
        {{ "Recording" | link: item.driveDestination.exportUri }}, from {{ item.startTime | clock }}
        {%- unless item.driveDestination.exportUri %} (not ready yet){% endunless %}
      none: The last call that you organised within 30 days, {{ call.startTime | moment }}, has no recording.
      cursor: result.nextPageToken

  - say:
      - show the transcript of my last [video|Meet] (call|meeting)
      - show my (last|latest) [Meet] transcript
      - where is the transcript (of|from) my last [video|Meet] (call|meeting)
    first: [*last]
    tool: meet_conference_records_transcripts_list
    params: *ofCall
    promise: look for the transcript
    reply: *heading
    items:
      of: result.transcripts
      line: >-
        {{ "Transcript" | link: item.docsDestination.exportUri }}, from {{ item.startTime | clock }}
        {%- unless item.docsDestination.exportUri %} (not ready yet){% endunless %}
      none: The last call that you organised within 30 days, {{ call.startTime | moment }}, has no transcript.
      cursor: result.nextPageToken
