label: Google Calendar
about: See what is coming up, and add, move, answer or cancel events.
icon: { glyph: 📅, color: "#1a73e8" }
keywords: [calendar, calendars, gcal, agenda, schedule, meeting, meetings, event, events, appointment, appointments]
adapter: googlecalendar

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
    - https://www.googleapis.com/auth/calendar.events
    - https://www.googleapis.com/auth/calendar.calendarlist.readonly
  setup:
    - At https://console.cloud.google.com, create a project or pick one. One project and one client serve every Google app.
    - Under APIs & Services, Library, enable the Google Calendar API.
    - Under Google Auth Platform, name the app and choose its audience, Internal for one Workspace organisation and otherwise External.
    - Under Clients, create a client of type Web application with the bot's redirect URI, and copy its ID and secret.
    - With an External audience, press Publish app under Audience. While it is in Testing, every sign-in ends after 7 days.
    - At sign-in Google warns that it has not verified the app. The app is your own, so choose Advanced and go on.

discovery:
  url: https://raw.githubusercontent.com/google/googleapis.dart/444fd6c828253578ee2e9a2e7fd2189453917973/discovery/googleapis/calendar__v3.json
  digest: 94b09441c257c08b6f93e3c56f3b9e99f3d950ca03b3e6c2083ec1dc2a920730
check: { tool: oauth2_userinfo_get, label: email, id: email }
cures:
  accessNotConfigured: &disabled >-
    The Google Calendar API is not enabled in the Google Cloud project that holds the OAuth client. Whoever made the client can enable it
    at https://console.cloud.google.com, under APIs & Services, Library. Then wait a few minutes and ask again.
  SERVICE_DISABLED: *disabled
reads: [calendar_freebusy_query]

operations:
  openapi: 3.0.3
  paths:
    /oauth2/v2/userinfo:
      get: { operationId: oauth2.userinfo.get, summary: Show who is signed in }
    /calendar/v3/users/me/calendarList:
      get:
        operationId: calendar.calendarList.list
        summary: List your calendars
        parameters:
          - { name: maxResults, in: query, schema: { type: integer } }
          - { name: pageToken, in: query, schema: { type: string } }
    /calendar/v3/calendars/{calendarId}/events:
      parameters:
        - &calendar {
            name: calendarId,
            in: path,
            required: true,
            description: "A calendar's id, or primary",
            schema: { type: string },
          }
      get:
        operationId: calendar.events.list
        summary: List or search the events of a calendar
        parameters:
          - { name: timeMin, in: query, description: Only events that end after this RFC 3339 time, schema: { type: string } }
          - { name: timeMax, in: query, description: Only events that start before this RFC 3339 time, schema: { type: string } }
          - { name: q, in: query, description: Words to look for, schema: { type: string } }
          - { name: singleEvents, in: query, description: Give each occurrence of a repeating event, schema: { type: boolean } }
          - { name: orderBy, in: query, schema: { type: string, enum: [startTime, updated] } }
          - { name: maxResults, in: query, schema: { type: integer } }
          - { name: pageToken, in: query, schema: { type: string } }
      post:
        operationId: calendar.events.insert
        summary: Add an event to a calendar
        parameters:
          - &notify {
              name: sendUpdates,
              in: query,
              description: Which guests are told,
              schema: { type: string, enum: [all, externalOnly, none] },
            }
        requestBody:
          required: true
          content:
            application/json:
              schema:
                type: object
                required: [start, end]
                properties: &event
                  summary: { type: string }
                  description: { type: string }
                  location: { type: string }
                  start: &time
                    type: object
                    properties: { date: &text { type: string, nullable: true }, dateTime: *text, timeZone: *text }
                  end: *time
                  attendees: { type: array, items: { type: object, properties: { email: { type: string } } } }
                  recurrence: { type: array, description: "Such as RRULE:FREQ=WEEKLY", items: { type: string } }
                  attendeesOmitted: { type: boolean, description: Change only your own answer }
                  status: { type: string, enum: [confirmed, tentative, cancelled] }
    /calendar/v3/calendars/{calendarId}/events/{eventId}:
      parameters: [*calendar, { name: eventId, in: path, required: true, schema: { type: string } }]
      get: { operationId: calendar.events.get, summary: Show an event }
      patch:
        operationId: calendar.events.patch
        summary: Change an event, or answer an invitation
        parameters:
          - *notify
          - &version { name: If-Match, in: header, description: "The event's etag, as it was read", schema: { type: string } }
        requestBody: { required: true, content: { application/json: { schema: { type: object, properties: *event } } } }
      delete: { operationId: calendar.events.delete, summary: Delete an event, parameters: [*notify, *version] }
