label: CalDAV
about: The calendars on Nextcloud, Fastmail, Radicale or any other CalDAV server.
icon: { glyph: 🗓️, color: "#0082c9" }
keywords: [caldav]
aliases:
  - { name: Fastmail calendar, instance: "https://caldav.fastmail.com" }
  - { name: Nextcloud calendar }
adapter: caldav

fields:
  instance:
    label: Server address
    instance: true
    hint: The server's name is enough for most. Otherwise copy the CalDAV address from your calendar's settings.
  username: { label: User name }
  password: { label: App password, secret: true, variable: CALDAV_PASSWORD }
  further_host: { label: Further host, optional: true, hint: Only if your server keeps its calendars on another host. }
hosts: ["{further_host}"]
basic: { username: "{username}", password: "{password}" }

check:
  tool: propfind
  params:
    href: /.well-known/caldav
    body: <propfind xmlns="DAV:"><prop><current-user-principal/></prop></propfind>
  label: "{username}"

operations:
  openapi: 3.0.3
  paths:
    /{+href}:
      parameters:
        - name: href
          in: path
          required: true
          style: url
          description: An address that the server gave. Start at /.well-known/caldav
          schema: { type: string }
      propfind:
        operationId: propfind
        summary: Find your calendars, and read their properties
        parameters: [{ name: Depth, in: header, schema: { type: string, enum: ["0", "1"], default: "0" } }]
        requestBody: &xml { required: true, content: { application/xml; charset=utf-8: { schema: { type: string } } } }
      report:
        operationId: report
        summary: List or search the events of a calendar
        parameters: [{ name: Depth, in: header, schema: { type: string, enum: ["0", "1"], default: "1" } }]
        requestBody: *xml
      get: { operationId: get_event, summary: Show an event }
      put:
        operationId: put_event
        summary: Add or change an event
        parameters:
          - &version { name: If-Match, in: header, description: "The event's etag, as it was read", schema: { type: string } }
          - { name: If-None-Match, in: header, description: "* for a new event", schema: { type: string } }
        requestBody: { required: true, content: { text/calendar; charset=utf-8: { schema: { type: string } } } }
      delete: { operationId: delete_event, summary: Delete an event, parameters: [*version] }
