// What a call does, in the words of the labels. It is read off the operation and its parameters, whichever agent chose them.
import { listOf, objectOf, textOf } from '../../catalog/json.ts';
import type { Order } from '../../connections/gate/call.ts';

export interface Call {
  /** Such as `calendar.events` or `mail.send`. */
  does: string;
  effect: 'read' | 'write';
  values: Record<string, unknown>;
  outcome: 'ok' | 'card' | 'failed';
  /** A read on the way to a write. Unknown for a call that is no action's. */
  isLookup?: boolean;
  /** The action's own account of what it was asked. */
  reading?: string;
}

type Params = Record<string, unknown>;
type Described = [does: string, values: Call['values']];

const timeOf = (edge: unknown): unknown => objectOf(edge).dateTime ?? objectOf(edge).date;
const issueOf = ({ repo, index }: Params): Params => ({ repo, number: index });
const FILE_TYPES: Record<string, string> = {
  'application/vnd.google-apps.folder': 'folder',
  'application/vnd.google-apps.document': 'document',
};

function mailOf(mime: unknown): Params {
  const text = listOf(objectOf(mime).parts ?? [mime])
    .map(textOf)
    .join('');
  // With a thread or files, the mail and its text are each one part among others.
  const mail = text.split('Content-Type: message/rfc822\r\n\r\n').at(-1) ?? '';
  const [head = ''] = mail.split('\r\n\r\n');
  const body = /Content-Transfer-Encoding: \w+\r\n\r\n(.*?)(?:\r\n--\w{40}|$)/s.exec(mail)?.[1];
  const header = (name: string): string | undefined =>
    new RegExp(`^${name}: (.*)$`, 'im').exec(head.replace(/\r?\n /g, ' '))?.[1];
  const [to, cc, bcc] = ['to', 'cc', 'bcc'].map((name) => header(name)?.split(/,\s*/));
  return { to, cc, bcc, subject: header('subject'), body };
}

const OPERATIONS: Record<string, (params: Params, body: Params) => Described> = {
  calendar_calendar_list_list: () => ['calendar.calendars', {}],
  calendar_events_list: ({ calendarId, timeMin, timeMax }) => [
    'calendar.events',
    { calendar: calendarId, from: timeMin, to: timeMax },
  ],
  calendar_events_get: ({ eventId }) => ['calendar.events', { event: eventId }],
  calendar_events_insert: ({ calendarId }, { summary, start, end, location, attendees }) => [
    'calendar.create',
    {
      title: summary,
      start: timeOf(start),
      end: timeOf(end),
      place: location,
      calendar: calendarId === 'primary' ? undefined : calendarId,
      guests: Array.isArray(attendees) ? attendees.map((guest) => objectOf(guest).email) : undefined,
    },
  ],
  calendar_events_patch: ({ eventId }, { summary, start, end }) => [
    'calendar.change',
    { event: eventId, title: summary, start: timeOf(start), end: timeOf(end) },
  ],
  calendar_events_delete: ({ eventId }) => ['calendar.delete', { event: eventId }],
  gmail_users_messages_list: ({ q }) => ['mail.search', { query: q }],
  gmail_users_messages_get: () => ['mail.read', {}],
  gmail_users_threads_get: () => ['mail.read', {}],
  gmail_users_messages_batch_modify: (_, { addLabelIds, removeLabelIds }) => [
    'mail.change',
    { add: addLabelIds, remove: removeLabelIds },
  ],
  gmail_users_messages_trash: () => ['mail.trash', {}],
  gmail_users_labels_list: () => ['mail.labels', {}],
  gmail_users_messages_send: ({ body }) => ['mail.send', mailOf(body)],
  gmail_users_drafts_create: ({ body }) => ['mail.draft', mailOf(body)],
  user_current_list_repos: () => ['tracker.repositories', {}],
  issue_list_issues: ({ repo, state, q, labels }) => ['tracker.search', { repo, state, query: q, labels }],
  issue_search_issues: ({ state, q, labels }) => ['tracker.search', { state, query: q, labels }],
  issue_add_label: (params) => ['tracker.label', issueOf(params)],
  issue_get_comments: (params) => ['tracker.show', issueOf(params)],
  issue_get_issue: (params) => ['tracker.show', issueOf(params)],
  issue_create_issue: ({ repo }, { title, body }) => ['tracker.create', { repo, title, body }],
  issue_create_comment: (params, { body }) => ['tracker.comment', { ...issueOf(params), body }],
  issue_edit_issue: (params, body) => [
    { closed: 'tracker.close', open: 'tracker.reopen' }[String(body.state)] ?? 'tracker.edit',
    issueOf(params),
  ],
  drive_files_list: ({ q }) => ['files.search', { query: q }],
  drive_files_get: ({ alt }) => [alt === 'media' ? 'files.download' : 'files.details', {}],
  drive_files_export: ({ mimeType }) => ['files.download', { as: mimeType }],
  drive_files_create: ({ media }, { name, mimeType, parents }) => [
    `files.${FILE_TYPES[String(mimeType)] ?? (media ? 'save' : 'create')}`,
    { name, parents },
  ],
  drive_permissions_create: (_, { emailAddress, role }) => ['files.share', { to: emailAddress, role }],
  conversations_history: () => ['chat.read', {}],
  chat_post_message: (_, { channel, text }) => ['chat.post', { channel: textOf(channel)?.replace(/^#/, ''), text }],
  users_profile_set: (_, { profile }) => ['chat.status', { text: JSON.parse(String(profile ?? '{}')).status_text }],
};

/** The labels' finer names for reads that make the same calls, which only their answers tell apart. */
const SAME_CALLS: Record<string, string> = {
  'calendar.list': 'calendar.events',
  'calendar.next': 'calendar.events',
  'calendar.free': 'calendar.events',
  'calendar.find': 'calendar.events',
  'calendar.details': 'calendar.events',
  'mail.list': 'mail.search',
  'mail.count': 'mail.search',
  'tracker.list': 'tracker.search',
};

export const callFor = (label: string): string => SAME_CALLS[label] ?? label;

export function callOf({ app, operation, params, action }: Order, effect: Call['effect'], outcome: Call['outcome']): Call {
  const given = objectOf(params);
  const [does, values] = OPERATIONS[operation]?.(given, objectOf(given.body)) ?? [`${app}.${operation}`, given];
  const { summary, details = [] } = action?.reading ?? {};
  const reading = summary && [summary, ...details.map(({ name, value }) => `${name}: ${value}`)].join(' | ');
  return { does, effect, values, outcome, reading, isLookup: summary?.startsWith('Look up what I need') };
}
