import { EXAMPLES } from '../../../dev/eval/requests.ts';
import { runEval } from '../../../dev/eval/run.ts';
import { call, startEndpoint } from '../../behaviour/model/endpoint.ts';

const repo = { owner: 'sample', repo: 'website' };
const mail = 'To: sam@example.com\r\nSubject: Late\r\n\r\nTen minutes.';
const start = { dateTime: '2027-01-15T13:00:00Z' };
const firstId = (list: string, { results }) => JSON.parse(results[0])[list][0].id;

/** A way to each tool that a request is labelled with first. */
const WAYS = {
  googlecalendar_calendar_events_list: [{ calendarId: 'primary' }],
  googlecalendar_calendar_calendar_list_list: [{}],
  googlecalendar_calendar_events_insert: [{ calendarId: 'primary', body: { summary: 'Lunch', start, end: start } }],
  googlecalendar_calendar_events_delete: [
    call('googlecalendar_calendar_events_list', { calendarId: 'primary' }),
    (asked) => ({ calendarId: 'primary', eventId: firstId('items', asked) }),
  ],
  gmail_gmail_users_messages_list: [{ userId: 'me' }],
  gmail_gmail_users_messages_get: [
    call('gmail_gmail_users_messages_list', { userId: 'me' }),
    (asked) => ({ userId: 'me', id: firstId('messages', asked) }),
  ],
  gmail_gmail_users_labels_list: [{ userId: 'me' }],
  gmail_gmail_users_messages_send: [{ userId: 'me', body: mail }],
  gmail_gmail_users_drafts_create: [{ userId: 'me', body: mail }],
  googledrive_drive_files_list: [{}],
  googledrive_drive_files_create: [{ body: { name: 'Taxes' } }],
  gitea_user_current_list_repos: [{}],
  gitea_issue_search_issues: [{}],
  gitea_issue_get_issue: [{ ...repo, index: 2 }],
  gitea_issue_create_issue: [{ ...repo, body: { title: 'Blurry' } }],
  gitea_issue_create_comment: [{ ...repo, index: 1, body: { body: 'Me too' } }],
  gitea_issue_edit_issue: [{ ...repo, index: 1, body: { state: 'closed' } }],
  gitea_user_get_current: [{}],
};

test('a model that knows the way scores on every request, and each kind of miss is told apart', async () => {
  const model = await startEndpoint('openai-compatible');
  for (const { tools } of EXAMPLES) {
    const [params, lookup] = WAYS[tools[0]].toReversed();
    model.will(
      ...(lookup ? [lookup] : []),
      (asked) => call(tools[0], typeof params === 'function' ? params(asked) : params),
      'Done.',
    );
  }
  const repos = EXAMPLES.find(({ say }) => say === 'list my repos')!;
  model.will('No idea.');
  model.will(call('gitea_user_get_current'), 'Done.');
  model.will(call(repos.tools[0], { limit: 'all' }), 'Done.');
  model.will([call(repos.tools[0]), call('googledrive_drive_files_create', { body: { name: 'stray' } })], 'Done.');
  model.will(call('slack_auth_test'));

  const lines: string[] = [];
  const limits = { steps: 12, seconds: 60, answer_tokens: 1000, request_tokens: 1000, result_characters: 16_000 };
  const examples = [...EXAMPLES, ...Array(5).fill(repos)];
  await runEval({ model: { ...model.agent(limits).model } as any, examples, print: (line) => lines.push(line) }).finally(
    model.stop,
  );

  const verdicts = lines.flatMap((line) => /^(right|failed|wrong|none) /.exec(line)?.[1] ?? []);
  expect(lines.slice(0, 40).filter((line) => !line.startsWith('right'))).toEqual([]);
  expect(verdicts.slice(40)).toEqual(['none', 'wrong', 'failed', 'wrong', 'none']);
  expect(lines).toContain('  40 called the right tool');
  expect(model.faults).toEqual([]);
  expect(model.asked.filter(({ said }) => said.length > 1)).toEqual([]);
}, 180_000);
