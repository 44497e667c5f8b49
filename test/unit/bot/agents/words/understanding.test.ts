import fc from 'fast-check';
import { actionsOf } from '../../../../../actions/registry.ts';
import { saidOf } from '../../../../../actions/slots.ts';
import { Vocabulary } from '../../../../../bot/agents/words/reader/vocabulary.ts';
import { sentenceIn, understand } from '../../../../../bot/agents/words/understand.ts';
import { NOW, shipped } from './owner.ts';

const actions = actionsOf((await shipped()).all());
const vocabulary = new Vocabulary(actions);
const accounts = ['googlecalendar', 'gmail', 'googledrive', 'gitea', 'slack'].map((app) => ({
  app,
  id: app,
  label: 'ada',
  isDefault: true,
}));
const verdictOn = (text: string, memory?): any =>
  understand(sentenceIn(text, vocabulary), {
    actions,
    vocabulary,
    accounts,
    memory,
    moment: { sentAt: NOW, timezone: 'Europe/Berlin' },
  });

const written = (requests) =>
  requests
    .map(({ choices: [choice] }) => {
      const values = Object.entries<any>(choice?.values ?? {}).flatMap(([name, value]) =>
        value === undefined ? [] : `${name}=${saidOf(value)}`,
      );
      return choice ? [choice.action.split('\n')[0], ...values.sort()].join(' | ') : 'declined';
    })
    .join(' + ');

test.each([
  ['how’s tomorrow looking', 'calendar_list | when=tomorrow'],
  ['hey Robo, whats in my diary on thursdya afternoon', 'calendar_list | when=on thursdya afternoon'],
  ['put gym in every weekday at 7am', 'calendar_create | title=gym | when=every weekday at 7am'],
  ['pencil lunch in for Friday at 1', 'calendar_create | title=lunch | when=for Friday at 1'],
  ['schedule flight check in on Friday at 1', 'calendar_create | title=flight check in | when=on Friday at 1'],
  ['reply to Kim with a note saying FYI', 'mail_reply | from=Kim | text=FYI'],
  ['email Kim a message saying FYI', 'mail_send | text=FYI | to=Kim'],
  ['forward the parcel email to Bo with a note saying FYI', 'mail_forward | text=FYI | to=Bo | topic=parcel'],
  ['what did I send today', 'mail_list | box=sent | when=today'],
  ['add a comment that it is fixed', 'tracker_comment | text=it is fixed'],
  ['what is on the page Roadmap', 'notion_read | page=Roadmap'],
  ['make retro 20 min', 'calendar_move | lasts=lasts | name=retro | to=by 20 min'],
  ['search Slack for many thanks', 'slack_search | words=many thanks'],
  ['what did I have on Monday', 'calendar_list | past=past | when=on Monday'],
  ['my meetings last Monday', 'calendar_list | when=last Monday'],
  ['when is the retro next Friday', 'calendar_find | name=retro | when=next Friday'],
  ['today after 2, what’s on my agenda?', 'calendar_list | when=today after 2'],
  ['do I have time on friday morning', 'calendar_free | when=on friday morning'],
  ['when’s lunch with Sam', 'calendar_find | name=lunch with Sam'],
  ['where is my next yoga class', 'calendar_find | name=yoga class | which=next'],
  ['put tea at 4 in my calendar on Friday', 'calendar_create | title=tea | when=at 4 on Friday'],
  ['add trip to Paris to my calendar on 3 May', 'calendar_create | title=trip to Paris | when=on 3 May'],
  [
    'add Good Friday walk to my club calendar tomorrow',
    'calendar_create | calendar=club | title=Good Friday walk | when=tomorrow',
  ],
  [
    'add choir to my calendar on Friday at 6pm at St Anne’s',
    'calendar_create | place=St Anne’s | title=choir | when=on Friday at 6pm',
  ],
  ['add yoga to my calendar Tuesdays at 6pm until May', 'calendar_create | title=yoga | when=Tuesdays at 6pm until May'],
  ['move choir tomorrow to Friday at 3', 'calendar_move | name=choir | to=Friday at 3 | when=tomorrow'],
  ['shift my 2pm to 5', 'calendar_move | to=at 5 | when=2pm'],
  ['bring the retro forward by an hour', 'calendar_move | name=retro | to=by an hour | way=earlier'],
  ['cancel the whole choir series', 'calendar_delete | name=choir | scope=series'],
  ['find me half an hour on Friday', 'calendar_find_time | when=for half an hour on Friday'],
  ['show my rowing calendar', 'calendar_list | calendar=rowing'],
  ['write tea into my diary in Soho tomorrow at 4', 'calendar_create | place=Soho | title=tea | when=tomorrow at 4'],
  [
    'add choir tomorrow at 6pm at St Anne’s to my calendar',
    'calendar_create | place=St Anne’s | title=choir | when=tomorrow at 6pm',
  ],
  [
    'schedule choir tomorrow at 6pm in Room 4 and invite kim@example.org',
    'calendar_create | guests=kim@example.org | place=Room 4 | title=choir | when=tomorrow at 6pm',
  ],
  ['book lunch with kim@example.org friday 12:30', 'calendar_create | guests=kim@example.org | title=lunch | when=friday 12:30'],
  ['block 2-4pm tomorrow for deep work', 'calendar_create | title=deep work | when=2-4pm tomorrow'],
  ['schedule a call tomorrow at 10 about hiring', 'calendar_create | title=a call | topic=hiring | when=tomorrow at 10'],
  ['please cancel tomorrow’s standup', 'calendar_delete | name=standup | when=tomorrow'],
  ['anything from Noor about the boiler?', 'mail_list | from=Noor | topic=boiler'],
  ['mail from Bo or Noor since monday', 'mail_list | from=Bo, Noor | when=since monday'],
  ['unread mail except from Bo or Noor', 'mail_list | notFrom=Bo, Noor | unread=unread'],
  ['did Noor get back to me', 'mail_list | from=Noor'],
  ['check my mail now', 'mail_list'],
  ['count my unread emials', 'mail_list | counts=counts | unread=unread'],
  ['emails about Gmail outage', 'mail_list | topic=Gmail outage'],
  ['read Bo’s latest email', 'mail_read | from=Bo | newest=newest'],
  [
    'email bo@example.org about Re: keys saying Found them and cc kim@example.org',
    'mail_send | cc=kim@example.org | subject=Re: keys | text=Found them | to=bo@example.org',
  ],
  [
    'email bo@example.org about Keys saying found them, but do not send it yet',
    'mail_send | draft=draft | subject=Keys | text=found them | to=bo@example.org',
  ],
  [
    'email bo@example.org about Keys saying "mine, and cc kim@example.org"',
    'mail_send | subject=Keys | text=mine, and cc kim@example.org | to=bo@example.org',
  ],
  ['email Bo Ito <bo@example.org> about Keys saying hi', 'mail_send | subject=Keys | text=hi | to=bo@example.org'],
  ['what calendars do I have', 'calendar_calendars | plural=calendars'],
  ['reopen site#4', 'tracker_reopen | keys=site#4'],
  ['which PRs do I need to review', 'tracker_list | pulls=pulls | whose=review'],
  ['closed issues labelled docs in ada/site', 'tracker_list | label=docs | repo=ada/site | state=closed'],
  [
    'open an issue in ada/site\nLogo is gone\nSince Monday.\nOn phones.',
    'tracker_create | body=Since Monday.\nOn phones. | repo=ada/site | title=Logo is gone',
  ],
  ['create an issue titled Fix the body in ada/site', 'tracker_create | repo=ada/site | title=Fix the body'],
  ['create an issue in ada/site titled About us is blank', 'tracker_create | repo=ada/site | title=About us is blank'],
  ['close issues 4, 5 and 9 in ada/site', 'tracker_close | numbers=4, 5, 9 | repo=ada/site'],
  ['create a doc called Plan and share it with Bo', 'files_create | name=Plan | to=Bo | type=document'],
  ['spreadsheets I changed yesterday', 'files_list | type=spreadsheet | when=yesterday'],
  ['tell #dev that sounds good', 'chat_post_message | channel=#dev | text=that sounds good'],
  ['tell #dev please retest', 'chat_post_message | channel=#dev | text=please retest'],
  ['list my repos, then show my inbox', 'tracker_repositories + mail_list | box=inbox'],
  ['add gym Monday at 6pm and Wednesday at 6pm', 'calendar_create | title=gym | when=Monday at 6pm + declined'],
  [
    'book lunch Monday at 1 and book dinner Tuesday at 7pm',
    'calendar_create | title=lunch | when=Monday at 1 + calendar_create | title=dinner | when=Tuesday at 7pm',
  ],
  ['post "hi" in #dev and "bye" in #ops', 'chat_post_message | channel=#dev | text=hi + declined'],
  [
    'email bo@example.org about Pub saying see you, bcc kim@example.org',
    'mail_send | bcc=kim@example.org | subject=Pub | text=see you | to=bo@example.org',
  ],
  ['tell #dev "he said "no" twice"', 'chat_post_message | channel=#dev | text=he said "no" twice'],
  ['show my inbox and water the plants', 'mail_list | box=inbox + declined'],
])('%j', (text, expected) => expect(written(verdictOn(text).plan.requests)).toBe(expected));

test.each([
  [
    'comment on ada/site#1 saying done and close it',
    'and close it',
    'tracker_comment | keys=ada/site#1 | text=done + tracker_close | item=it',
  ],
  [
    'create an issue in ada/site titled Slow with priority high',
    'with priority high',
    'tracker_create | repo=ada/site | title=Slow',
  ],
])('%j asks whether its end is an instruction', (text, tail, without) => {
  const { kind, lead, options } = verdictOn(text);
  expect(kind).toBe('unsure');
  expect(lead).toContain(`Is “${tail}” part of the text?`);
  expect(written(options[0].requests)).toContain(tail);
  expect(written(options[1].requests)).toBe(without);
});

test.each(['How many pages long is War and Peace', 'how many pages does Dune have', 'what page is the index on'])(
  '%j names no page',
  (text) => expect(verdictOn(text).plan).toBeUndefined(),
);

test('"this", with nothing to point at, is not posted as a word', () =>
  expect(written(verdictOn('post this to #dev').plan.requests)).toBe('chat_post_message | channel=#dev'));

test('a text that names an answer stands for that answer', () =>
  expect(verdictOn('post my unread mail to #dev').plan.requests[0].choices[0].values.text).toMatchObject({
    choice: { action: 'mail_list', values: { unread: 'unread' } },
  }));

test.each([
  ['show my mail that is not unread from Bo', 'unsupported'],
  ['show my mail not from yesterday', 'unsupported'],
  ['show my agenda every tuesday at 6pm', 'unsupported'],
  ['remind me every tuesday at 6pm to stretch', 'unsupported'],
  ['set an alarm every weekday at 6am', 'unsure'],
  ['move my alarm to 6am', 'unsure'],
  ['accept cookies', 'unsure'],
  ['add stretching to my daily routine', 'unsupported'],
  ['push the branch to main', 'unknown'],
  ['add yoga to my calendar tomorrow at the gym not 4pm', 'unknown'],
  ['schedule yoga not on Friday at 4pm', 'unsupported'],
  ['close issue 2 in ada/site on friday', 'unsupported'],
  ['unsubscribe from the club mail', 'unsupported'],
  ['let me know when Bo replies', 'unsupported'],
  ['is Noor available on friday', 'unsupported'],
  ['when is the ferry', 'unsure'],
  ['I have a meeting with Bo on friday at 2', 'unsure'],
  ['put the kettle on now', 'unsure'],
  ['what day is it on 3 May', 'unknown'],
  ['why did you close issue 2 in ada/site', 'unknown'],
  ['shred my mail', 'unknown'],
])('%j is %s', (text, kind) => expect(verdictOn(text).kind).toBe(kind));

describe('no word is dropped', () => {
  test.each([
    ['mail', 'read the second one', ' from Kim'],
    ['mail', 'read the second one', ' from yesterday'],
    ['mail', 'read the first', ' unread email'],
    ['event', 'remove the second one', ' on Friday'],
    ['event', 'when was the second one', ' in my club calendar'],
    ['issue', 'close 2', ' in ada/site'],
  ])('beside a %s that is pointed at: %j and%j', (kind, request, more) => {
    const app = { mail: 'gmail', event: 'googlecalendar', issue: 'gitea' }[kind];
    const memory = { choices: [], items: ['a', 'b'].map((id) => ({ kind, id, label: id, app, account: app })) };
    const itemIn = (text) => verdictOn(text, memory).plan?.requests[0].choices[0].values.item;
    expect([itemIn(request)].flat()).toMatchObject([{ kind }]);
    expect(itemIn(request + more)).toBeUndefined();
  });

  const REQUESTS = [
    'what is on my calendar tomorrow after 3pm',
    'am I free on friday between 2 and 4',
    'show my unread mail from Noor about the boiler',
    'add Tea with Bo to my calendar on friday at 4pm',
    'send an email to bo@example.org about Keys saying I found them',
    'create an issue in ada/site titled Logo is gone',
    'comment on issue 4 in ada/site saying on it',
    'close issue 4 in ada/site',
    'search my drive for budget',
    'post all done to #dev',
  ];
  const strange = fc.stringMatching(/^[zxq][a-z]{3,8}$/);
  const inserted = (words) =>
    fc.tuple(fc.constantFrom(...REQUESTS), fc.nat(), words).map(([request, at, word]: any) => {
      const parts = request.split(' ');
      return { word, text: parts.toSpliced(at % (parts.length + 1), 0, word).join(' ') };
    });

  test('a strange word is in a value, or nothing runs', () => {
    let ran = 0;
    const isKept = fc.property(inserted(strange), ({ word, text }) => {
      const { plan } = verdictOn(text);
      if (!plan) return;
      ran++;
      expect(JSON.stringify(plan)).toContain(word);
    });
    fc.assert(isKept, { seed: 14, numRuns: 400 });
    expect(ran).toBeGreaterThan(40);
  });

  test('a word that turns the request round is part of a text, or nothing runs', () => {
    let ran = 0;
    const isKept = fc.property(inserted(fc.constantFrom('not', 'except', 'without', 'never', 'unless')), ({ word, text }) => {
      const [choice] = verdictOn(text).plan?.requests[0].choices ?? [];
      if (!choice) return;
      ran++;
      const { title = '', subject = '', text: body = '', notFrom } = choice.values;
      expect(notFrom ? text : `${title} ${subject} ${body}`).toContain(notFrom ? `${word} from ${notFrom}` : word);
    });
    fc.assert(isKept, { seed: 14, numRuns: 400 });
    expect(ran).toBeGreaterThan(20);
  });

  test('a text of the actions’ own words arrives whole, or is asked about', () => {
    const own = fc.constantFrom(
      ...'the a new issue in on to about please my email body with and description gitea titled saying that me'.split(' '),
    );
    const forms = fc.constantFrom(
      ['create an issue in ada/site titled ', 'title'],
      ['comment on ada/site#4: ', 'text'],
      ['email bo@example.org about Keys saying ', 'text'],
      ['tell #dev that ', 'text'],
    );
    let ran = 0;
    const arrives = fc.property(
      forms,
      fc.array(own, { maxLength: 4 }),
      fc.array(own, { maxLength: 3 }),
      ([start, slot], before, after) => {
        const said = [...before, 'Zebra', ...after, 'crossing'].join(' ');
        fc.pre(
          !/(with|and) (the |a |my )?(body|description)/.test(said) &&
            !(/(saying|that) $/.test(start) && /^(that|saying) /.test(said)),
        );
        const [choice] = verdictOn(start + said).plan?.requests[0].choices ?? [];
        if (choice?.values[slot] === undefined) return;
        ran++;
        expect(choice.values[slot]).toBe(said);
      },
    );
    fc.assert(arrives, { seed: 14, numRuns: 500 });
    expect(ran).toBeGreaterThan(400);
  });
});

test.each(['delete the first email', 'archive the 2nd mail', 'cancel the third meeting'])('%j names no day', (text) => {
  const { plan } = verdictOn(text);
  expect(plan ? written(plan.requests) : 'no plan').not.toContain('when=');
});
