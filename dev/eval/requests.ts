/** An everyday request, and the tools that would answer it. Where there are several, any one will do. */
export interface Example {
  say: string;
  tools: string[];
}

const EVENTS = ['googlecalendar_calendar_events_list'];
const ADD_EVENT = ['googlecalendar_calendar_events_insert'];
const MAIL = ['gmail_gmail_users_messages_list'];
const FILES = ['googledrive_drive_files_list'];
const ISSUES = ['gitea_issue_search_issues', 'gitea_issue_list_issues'];

/**
 * Model-labelled, and written from the apps' operations and sample data without sight of their recipes.
 * A recipe that is written to fit one of these makes the score worthless.
 */
export const EXAMPLES: Example[] = [
  { say: 'what’s on my calendar tomorrow?', tools: EVENTS },
  { say: 'Do I have any meetings today?', tools: EVENTS },
  { say: 'am I free tomorrow afternoon', tools: EVENTS },
  { say: 'when is my dentist appointment?', tools: EVENTS },
  { say: 'what does the rest of my week look like', tools: EVENTS },
  { say: 'what’s my next meeting', tools: EVENTS },
  { say: 'which calendars do I have?', tools: ['googlecalendar_calendar_calendar_list_list'] },
  { say: 'add lunch with Sam to my calendar on Friday at 1pm', tools: ADD_EVENT },
  { say: 'Block out 9 to 11 on Monday for writing', tools: ADD_EVENT },
  { say: 'cancel the pottery class in my calendar', tools: ['googlecalendar_calendar_events_delete'] },

  { say: 'any new emails?', tools: MAIL },
  { say: 'check my inbox', tools: MAIL },
  { say: 'show me my unread mail', tools: MAIL },
  { say: 'did I get an email about my parcel?', tools: MAIL },
  { say: 'find emails from sender@example.com', tools: MAIL },
  { say: 'What did the email with the design review notes say?', tools: ['gmail_gmail_users_messages_get'] },
  { say: 'what labels do I have in gmail', tools: ['gmail_gmail_users_labels_list'] },
  { say: 'email sam@example.com that I’m running ten minutes late', tools: ['gmail_gmail_users_messages_send'] },
  {
    say: 'send an email to kim@example.com with the subject Invoice saying it is paid',
    tools: ['gmail_gmail_users_messages_send'],
  },
  { say: 'draft a thank-you note to sam@example.com, but don’t send it', tools: ['gmail_gmail_users_drafts_create'] },

  { say: 'show my recent files', tools: FILES },
  { say: 'what’s in my Google Drive?', tools: FILES },
  { say: 'find my packing list', tools: FILES },
  { say: 'search drive for budget', tools: FILES },
  { say: 'Where did I put the document about packing?', tools: FILES },
  { say: 'do I have any spreadsheets in Drive', tools: FILES },
  { say: 'when was the packing list file last changed?', tools: [...FILES, 'googledrive_drive_files_get'] },
  { say: 'create a folder called Taxes in my drive', tools: ['googledrive_drive_files_create'] },

  { say: 'list my repos', tools: ['gitea_user_current_list_repos'] },
  { say: 'Which of my Gitea repositories are private?', tools: ['gitea_user_current_list_repos'] },
  { say: 'what issues are assigned to me?', tools: ISSUES },
  { say: 'show the open issues in sample/website', tools: ISSUES },
  { say: 'is there already a bug about the footer?', tools: ISSUES },
  { say: 'any pull requests waiting for my review?', tools: ISSUES },
  { say: 'what’s issue 2 in sample/website about', tools: ['gitea_issue_get_issue'] },
  { say: 'open an issue in sample/website: the logo is blurry', tools: ['gitea_issue_create_issue'] },
  { say: 'File a bug on garden-planner that frost dates are off by a week', tools: ['gitea_issue_create_issue'] },
  { say: 'comment on sample/website#1 that I can reproduce it', tools: ['gitea_issue_create_comment'] },
  { say: 'close issue 1 in sample/private-notes', tools: ['gitea_issue_edit_issue'] },
  { say: 'who am I signed in as on gitea?', tools: ['gitea_user_get_current'] },
];
