label: YouTube
about: Search videos, and see your playlists, subscriptions and channel.
icon: { glyph: ▶️, color: "#cc0000" }
keywords: [video, videos, playlist, playlists, subscribers]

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
    - https://www.googleapis.com/auth/youtube
  setup:
    - At https://console.cloud.google.com, create a project or pick one. One project and one client serve every Google app.
    - Under APIs & Services, Library, enable the YouTube Data API v3.
    - Under Google Auth Platform, name the app and choose its audience, Internal for one Workspace organisation and otherwise External.
    - Under Clients, create a client of type Web application with the bot's redirect URI, and copy its ID and secret.
    - With an External audience, press Publish app under Audience. While it is in Testing, every sign-in ends after 7 days.
    - At sign-in Google warns that it has not verified the app. The app is your own, so choose Advanced and go on.

discovery:
  url: https://raw.githubusercontent.com/google/googleapis.dart/444fd6c828253578ee2e9a2e7fd2189453917973/discovery/googleapis/youtube__v3.json
  digest: afa031035fbf814b4fe2a386a7d6e059075cf1a1d35eeed6b1eed314a03decdd
check: { tool: oauth2_userinfo_get, label: email, id: email }
cures:
  accessNotConfigured: &disabled >-
    The YouTube Data API v3 is not enabled in the Google Cloud project that holds the OAuth client. Whoever made the client can enable it
    at https://console.cloud.google.com, under APIs & Services, Library. Then wait a few minutes and ask again.
  SERVICE_DISABLED: *disabled
  youtubeSignupRequired: This Google account has no YouTube channel. Create one at https://www.youtube.com, or switch accounts.
# The search below takes no forMine, so it finds public videos only.
public: [youtube_search_list]
# A live stream comes with its stream key.
credentials: ["youtube_live_streams_*"]

operations:
  openapi: 3.0.3
  paths:
    /oauth2/v2/userinfo:
      get: { operationId: oauth2.userinfo.get, summary: Show who is signed in }
    /youtube/v3/search:
      get:
        operationId: youtube.search.list
        summary: Search public videos, channels and playlists
        parameters:
          - &part {
              name: part,
              in: query,
              required: true,
              description: "Parts of the answer, such as snippet",
              schema: { type: array, items: { type: string } },
            }
          - { name: q, in: query, description: Words to look for, schema: { type: string } }
          - { name: type, in: query, description: "video, channel or playlist", schema: { type: array, items: { type: string } } }
          - { name: order, in: query, schema: { type: string, enum: [relevance, date, viewCount] } }
          - &most { name: maxResults, in: query, schema: { type: integer } }
          - &page { name: pageToken, in: query, schema: { type: string } }
    /youtube/v3/videos:
      get:
        operationId: youtube.videos.list
        summary: Show videos by id, or those that you rated
        parameters:
          - *part
          - { name: id, in: query, schema: { type: array, items: { type: string } } }
          - { name: myRating, in: query, schema: { type: string, enum: [like, dislike] } }
          - *most
          - *page
    /youtube/v3/channels:
      get:
        operationId: youtube.channels.list
        summary: Show a channel and its figures
        parameters:
          - *part
          - &mine { name: mine, in: query, description: Your own, schema: { type: boolean } }
          - { name: forHandle, in: query, schema: { type: string } }
    /youtube/v3/subscriptions:
      get:
        {
          operationId: youtube.subscriptions.list,
          summary: List the channels that you subscribe to,
          parameters: [*part, *mine, *most, *page],
        }
    /youtube/v3/playlists:
      get: { operationId: youtube.playlists.list, summary: List your playlists, parameters: [*part, *mine, *most, *page] }
      post:
        operationId: youtube.playlists.insert
        summary: Create a playlist
        parameters: [*part]
        requestBody:
          required: true
          content:
            application/json:
              schema:
                type: object
                required: [snippet]
                properties:
                  snippet:
                    { type: object, required: [title], properties: { title: { type: string }, description: { type: string } } }
                  status: { type: object, properties: { privacyStatus: { type: string, enum: [private, unlisted, public] } } }

recipes:
  - say:
      - search YouTube for {words}
      - (find|search for) [a] videos (about|of|on) {words}
      - (find|search for|look for|look up) {words} on YouTube
      - (find|show) [me] YouTube videos (about|of|on) {words}
    slots:
      words: { ask: What shall I look for? }
    tool: youtube_search_list
    params: { part: [snippet], type: [video], q: "{words}", maxResults: 5, pageToken: "{cursor}" }
    promise: search YouTube
    reply: "Videos for “{{ words }}”:"
    items:
      of: result.items
      line: >-
        {% assign url = item.id.videoId | url_encode | prepend: "https://www.youtube.com/watch?v=" -%}
        {{ item.snippet.title | plain | link: url }} · {{ item.snippet.channelTitle | plain }}
      details: |
        {% assign url = item.id.videoId | url_encode | prepend: "https://www.youtube.com/watch?v=" -%}
        {{ item.snippet.title | plain | link: url }} · {{ item.snippet.channelTitle | plain }} · {{ item.snippet.publishedAt | day }}

        {{ item.snippet.description | plain | quote }}
      none: I found no video for “{{ words }}”.
      cursor: result.nextPageToken

  - say: ["list my liked videos", "what videos (did|have) I (like|liked)", "list the videos [that] I liked"]
    tool: youtube_videos_list
    params: { part: [snippet], myRating: like, maxResults: 10, pageToken: "{cursor}" }
    promise: list the videos that you liked
    reply: "Videos that you liked:"
    items:
      of: result.items
      line: >-
        {% assign url = item.id | url_encode | prepend: "https://www.youtube.com/watch?v=" -%}
        {{ item.snippet.title | link: url }} · {{ item.snippet.channelTitle }}
      details: |
        {% assign url = item.id | url_encode | prepend: "https://www.youtube.com/watch?v=" -%}
        {{ item.snippet.title | link: url }} · {{ item.snippet.channelTitle }} · {{ item.snippet.publishedAt | day }}

        {{ item.snippet.description | truncate: 1000 | quote }}
      none: You have liked no video.
      cursor: result.nextPageToken

  - say: ["list my playlists", "list my YouTube playlists", "what playlists do I have"]
    tool: youtube_playlists_list
    params: { part: [snippet, contentDetails], mine: true, maxResults: 25, pageToken: "{cursor}" }
    promise: list your playlists
    reply: "Your playlists:"
    items:
      of: result.items
      line: >-
        {% assign url = item.id | url_encode | prepend: "https://www.youtube.com/playlist?list=" -%}
        {{ item.snippet.title | link: url }} · {{ item.contentDetails.itemCount }} video{% if item.contentDetails.itemCount != 1 %}s{% endif %}
      none: You have no playlists.
      cursor: result.nextPageToken

  - say:
      - list my YouTube subscriptions
      - what channels (do|am) I (subscribe|subscribed) to
      - who do I (follow|subscribe to) on YouTube
    tool: youtube_subscriptions_list
    params: { part: [snippet], mine: true, maxResults: 25, pageToken: "{cursor}" }
    promise: list your subscriptions
    reply: "You subscribe to:"
    items:
      of: result.items
      line: >-
        {% assign url = item.snippet.resourceId.channelId | url_encode | prepend: "https://www.youtube.com/channel/" -%}
        {{ item.snippet.title | link: url }}
      none: You subscribe to no channel.
      cursor: result.nextPageToken

  - say:
      - how is my YouTube channel doing
      - how many subscribers do I have
      - how many (views|subscribers) does my [YouTube] channel have
      - show my (channel|YouTube) (stats|statistics)
    tool: youtube_channels_list
    params: { part: [snippet, statistics], mine: true }
    promise: look at your channel
    reply: |
      {% for channel in result.items -%}
      **{{ channel.snippet.title }}**

      - Subscribers: {{ channel.statistics.subscriberCount | default: "hidden" }}
      - Views: {{ channel.statistics.viewCount }}
      - Videos: {{ channel.statistics.videoCount }}
      {% else %}This account has no YouTube channel.{% endfor %}

  - say: ["create a playlist titled {name}", "(create|start) a [new] [YouTube] playlist titled {name}"]
    slots:
      name: { ask: What shall the playlist be called? }
    tool: youtube_playlists_insert
    params: { part: [snippet, status], body: { snippet: { title: "{name}" }, status: { privacyStatus: private } } }
    promise: create the playlist
    card: { Title: "{name}", Visible to: Only you }
    reply: |
      {% assign url = result.id | url_encode | prepend: "https://www.youtube.com/playlist?list=" -%}
      Created the private playlist {{ name | link: url }}.
