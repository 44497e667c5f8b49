import { Owner, shipped } from './owner.ts';

const catalog = await shipped();

// What release 0.1.0's docs say to say to the apps that are now of a kind, and the operation that each one comes to.
const FORGE = (
  list: string,
  search: string,
  get: string,
  create: string,
  comment: string,
  edit: string,
  repositories: string,
) => ({
  'list my repositories': repositories,
  'list my open issues': search,
  'create an issue in owner/repo titled TITLE': create,
  'list the open issues in owner/repo': list,
  'list my open pull requests': search,
  'what pull requests need my review': search,
  'list the open pull requests in owner/repo': list,
  'show issue 1 in owner/repo': get,
  'comment on issue 1 in owner/repo saying TEXT': comment,
  'close issue 1 in owner/repo': edit,
  'reopen issue 2 in owner/repo': edit,
});
const SEARCH = 'search_issues_and_pull_requests';
const PHRASES = {
  gitea: FORGE(
    'issue_list_issues',
    'issue_search_issues',
    'issue_get_issue',
    'issue_create_issue',
    'issue_create_comment',
    'issue_edit_issue',
    'user_current_list_repos',
  ),
  github: FORGE(
    SEARCH,
    SEARCH,
    'issues_get',
    'issues_create',
    'issues_create_comment',
    'issues_update',
    'repos_list_for_authenticated_user',
  ),
  linear: {
    'list my open issues': 'list_my_issues',
    'create an issue in ENG titled TITLE': 'create_issue',
    'show issue ENG-1': 'show_issue',
    'comment on ENG-1 saying TEXT': 'add_comment',
    'search Linear for WORDS': 'find_issues',
  },
  gmail: {
    'show my unread emails': 'gmail_users_messages_list',
    'show my inbox': 'gmail_users_messages_list',
    'search my email for WORDS': 'gmail_users_messages_list',
    'show my emails from yesterday': 'gmail_users_messages_list',
    'show my emails from SENDER': 'gmail_users_messages_list',
    'send an email to ada@example.org about SUBJECT saying TEXT': 'gmail_users_messages_send',
    'draft an email to ada@example.org about SUBJECT saying TEXT': 'gmail_users_drafts_create',
  },
  googlecalendar: {
    "what's on my calendar tomorrow": 'calendar_events_list',
    "what's my next meeting": 'calendar_events_list',
    'am I free tomorrow afternoon': 'calendar_events_list',
    'add lunch to my calendar tomorrow at 1pm': 'calendar_events_insert',
    'schedule a meeting with kim@example.org tomorrow at 1pm': 'calendar_events_insert',
    'search my calendar for WORDS': 'calendar_events_list',
    'what time is the design review': 'calendar_events_list',
    'remove lunch from my calendar tomorrow': 'calendar_events_delete',
    'list my calendars': 'calendar_calendar_list_list',
  },
  googledrive: {
    'list my recent files': 'drive_files_list',
    'search my Drive for NAME': 'drive_files_list',
    'list the files shared with me': 'drive_files_list',
    'list my starred files': 'drive_files_list',
    'what is in the folder NAME': 'drive_files_list',
    'send me NAME from my Drive': 'drive_files_list',
    'read the document NAME': 'drive_files_list',
    'share NAME with ada@example.org': 'drive_files_list',
    'create a folder titled NAME': 'drive_files_create',
    'create a new document titled NAME': 'drive_files_create',
  },
};

const lunch = {
  id: 'e1',
  summary: 'Lunch',
  start: { dateTime: '2027-03-25T12:00:00Z' },
  end: { dateTime: '2027-03-25T13:00:00Z' },
};

function answerTo({ operation, params }) {
  if (operation === 'calendar_events_list') return { items: [lunch] };
  if (operation === 'list_teams') return { data: { teams: { nodes: [{ id: 't1', key: 'ENG', name: 'Engineering' }] } } };
  const number = params.index ?? params.issue_number;
  return number ? { number, title: 'No logo', state: number === 1 ? 'open' : 'closed' } : {};
}

describe.each(Object.entries(PHRASES))('%s', (app, phrases) => {
  test.each(Object.entries(phrases))('%j', async (phrase, operation) => {
    const ada = new Owner(catalog, [app]);
    ada.service = (order) => ({ kind: 'ok', data: answerTo(order) });
    await ada.says(phrase);
    // An issue is shown with its comments.
    expect(ada.calls.findLast((call) => !/(?:get|list)_comments/.test(call.operation))?.operation).toBe(operation);
  });
});
