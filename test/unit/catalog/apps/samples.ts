// Answers made up for the operations that no emulator serves, and for look-ups. Their fields follow the vendors' documents.

const title = (text: string) => [{ plain_text: text }];
const block = (type: string, text: string, more = {}) => ({ type, [type]: { rich_text: title(text), ...more } });
const TEN = '2027-03-23T09:00:00Z';
const PRICE = { amount: '19.9', currencyCode: 'EUR' };
const EPOCH = Date.parse(TEN) / 1000;

const NOON = { start: { dateTime: '2027-03-25T12:00:00Z' }, end: { dateTime: '2027-03-25T13:00:00Z' } };
const LUNCH = { id: 'e1', summary: 'lunch', ...NOON };
const ISSUE = { number: 1, title: 'Login', state: 'open', html_url: 'https://git.example/owner/repo/issues/1' };
const [ADA, BUG] = [{ login: 'ada' }, { id: 1, name: 'bug' }];
const REPOSITORIES = [{ full_name: 'owner/repo' }];
const TICKET = { identifier: 'ENG-1', title: 'Login', state: { name: 'Todo' } };
export const CHARGE = {
  id: 'ch_1',
  amount: 1200,
  amount_refunded: 300,
  currency: 'usd',
  status: 'succeeded',
  created: EPOCH,
  customer: { name: 'Ada', email: 'ada@example.org' },
};

const DOCUMENT = { id: 'f1', name: 'NAME', mimeType: 'application/vnd.google-apps.document' };

export const SAMPLES: Record<string, Record<string, unknown>> = {
  gitea: {
    user_current_list_repos: REPOSITORIES,
    issue_search_issues: [ISSUE],
    issue_list_issues: [ISSUE],
    issue_get_issue: ISSUE,
    user_get_current: ADA,
    issue_get_comments: [],
    issue_list_labels: [BUG],
    org_list_labels: [],
    repo_get_assignees: [ADA],
    issue_create_comment: { id: 5 },
  },
  github: {
    repos_list_for_authenticated_user: REPOSITORIES,
    search_issues_and_pull_requests: { total_count: 1, items: [ISSUE] },
    issues_get: ISSUE,
    users_get_authenticated: ADA,
    issues_list_comments: [],
    issues_list_labels_for_repo: [BUG],
    issues_list_assignees: [ADA],
    issues_create_comment: { id: 5 },
  },
  googlecalendar: {
    calendar_calendar_list_list: { items: [{ id: 'ada@example.org', primary: true }] },
    calendar_events_list: { items: [LUNCH] },
    calendar_events_get: LUNCH,
  },
  gmail: {
    gmail_users_messages_list: { messages: [{ id: 'm1' }] },
    gmail_users_messages_get: {
      id: 'm1',
      threadId: 't1',
      labelIds: ['INBOX', 'UNREAD'],
      payload: { headers: [{ name: 'From', value: 'Kim <kim@example.org>' }] },
    },
    gmail_users_labels_create: { id: 'Label_1' },
  },
  googledrive: {
    drive_files_list: { files: [DOCUMENT] },
    drive_files_get: DOCUMENT,
  },
  googlemeet: {
    meet_spaces_create: { name: 'spaces/s1', meetingUri: 'https://meet.google.com/abc-mnop-xyz' },
    meet_conference_records_list: {
      conferenceRecords: [{ name: 'conferenceRecords/c1', startTime: TEN, endTime: '2027-03-23T09:30:00Z' }],
    },
    meet_conference_records_participants_list: {
      participants: [
        { name: 'p1', signedinUser: { displayName: 'Ada' }, earliestStartTime: TEN },
        { name: 'p2', anonymousUser: { displayName: 'Guest' }, earliestStartTime: TEN },
      ],
    },
    meet_conference_records_recordings_list: {
      recordings: [{ startTime: TEN, driveDestination: { exportUri: 'https://drive.google.com/file/d/f1/view' } }],
    },
    meet_conference_records_transcripts_list: { transcripts: [{ startTime: TEN }] },
  },
  youtube: {
    youtube_search_list: { items: [{ id: { videoId: 'v1' }, snippet: { title: 'Cats &amp; dogs', channelTitle: 'Pets' } }] },
    youtube_videos_list: { items: [{ id: 'v1', snippet: { title: 'Cats & dogs', channelTitle: 'Pets' } }] },
    youtube_playlists_list: { items: [{ id: 'p1', snippet: { title: 'Later' }, contentDetails: { itemCount: 2 } }] },
    youtube_subscriptions_list: { items: [{ snippet: { title: 'Pets', resourceId: { channelId: 'c1' } } }] },
    youtube_channels_list: {
      items: [{ snippet: { title: 'Ada' }, statistics: { subscriberCount: '12', viewCount: '340', videoCount: '5' } }],
    },
    youtube_playlists_insert: { id: 'p2' },
  },
  slack: {
    conversations_list: { channels: [{ id: 'C1', name: 'general' }] },
    conversations_history: { messages: [{ user: 'U1', ts: `${EPOCH}.000100`, text: 'hi' }] },
    users_info: { user: { name: 'ada' } },
    search_messages: {
      messages: { matches: [{ username: 'ada', channel: { name: 'general' }, ts: `${EPOCH}.000100`, text: 'a &lt; b' }] },
    },
  },
  notion: {
    post_search: {
      results: [
        {
          id: 'p1',
          url: 'https://www.notion.so/p1',
          last_edited_time: TEN,
          properties: { Done: { checkbox: true }, Name: { title: [...title('PA'), ...title('GE')] } },
        },
      ],
    },
    get_block_children: {
      results: [
        block('heading_1', 'Plan'),
        block('paragraph', 'First *this*.'),
        { type: 'divider', divider: {} },
        block('to_do', 'Pack', { checked: true }),
        block('bulleted_list_item', 'Socks'),
      ],
    },
    post_page: { url: 'https://www.notion.so/p2' },
  },
  linear: {
    show_me: { data: { viewer: { id: 'u1', name: 'Ada' } } },
    list_comments: { data: { issue: { comments: { nodes: [] } } } },
    list_labels: { data: { issueLabels: { nodes: [{ id: 'l1', name: 'bug' }] } } },
    list_people: { data: { users: { nodes: [{ id: 'u1', name: 'Ada' }] } } },
    list_teams: { data: { teams: { nodes: [{ id: 't1', key: 'ENG', name: 'TEAM' }] } } },
    find_issues: { data: { searchIssues: { nodes: [TICKET] } } },
    show_issue: { data: { issue: TICKET } },
    list_my_issues: { data: { viewer: { assignedIssues: { nodes: [TICKET] } } } },
    list_projects: { data: { projects: { nodes: [{ name: 'Launch', status: { name: 'Planned' }, targetDate: '2027-04-01' }] } } },
  },
  shopify: {
    list_orders: {
      data: {
        orders: {
          nodes: [
            {
              name: '#1001',
              createdAt: TEN,
              displayFinancialStatus: 'PARTIALLY_PAID',
              displayFulfillmentStatus: 'UNFULFILLED',
              currentTotalPriceSet: { shopMoney: PRICE },
            },
          ],
          pageInfo: { hasNextPage: true, endCursor: 'o1' },
        },
      },
    },
    list_products: {
      data: {
        products: {
          nodes: [
            {
              title: 'Mug',
              status: 'ACTIVE',
              tracksInventory: true,
              totalInventory: 3,
              priceRangeV2: { minVariantPrice: PRICE },
            },
          ],
        },
      },
    },
    list_customers: { data: { customers: { nodes: [{ displayName: 'Ada', numberOfOrders: '2', amountSpent: PRICE }] } } },
    create_draft_product: { data: { productCreate: { product: { title: 'Mug' }, userErrors: [] } } },
  },
  stripe: {
    get_balance: {
      livemode: true,
      available: [{ amount: 123456, currency: 'eur' }],
      pending: [{ amount: 500, currency: 'jpy' }],
    },
    get_invoices: {
      data: [{ number: 'A-1', amount_remaining: 900, currency: 'usd', customer_name: 'Ada', due_date: EPOCH }],
      has_more: false,
    },
    get_payouts: { data: [{ amount: 900, currency: 'gbp', status: 'in_transit', created: EPOCH }] },
    get_charges_charge: CHARGE,
    get_charges: { data: [CHARGE], has_more: false },
    post_refunds: { amount: 900, currency: 'usd', status: 'succeeded' },
  },
};
