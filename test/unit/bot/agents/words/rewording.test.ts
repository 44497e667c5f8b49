import { Owner, shipped } from './owner.ts';

const catalog = await shipped();
const APPS = ['gitea', 'gmail', 'googlecalendar', 'googledrive', 'slack'];

async function callsFor(text: string, apps = APPS) {
  const ada = new Owner(catalog, apps);
  await ada.says(text);
  return ada.calls;
}

test.each([
  ['add a comment to issue 1 in ada/site: on it', 'comment on issue 1 in ada/site saying on it'],
  ['leave a comment on ada/site#1 - see this: a - b', 'comment on issue 1 in ada/site saying see this: a - b'],
  ['comment on issue 1 in ada/site : the end', 'comment on issue 1 in ada/site saying the end'],
  ['comment on issue 1 in ada/site "on it"', 'comment on issue 1 in ada/site saying on it'],
  ['comment on ada/site#1:\nok, and thanks', 'comment on issue 1 in ada/site saying ok, and thanks'],
  ['create an issue in ada/site: Bug: no logo', 'create an issue in ada/site titled Bug: no logo'],
  ['open an issue "No logo" in ada/site', 'create an issue in ada/site titled No logo'],
  ['new issue in ada/site: A broken link', 'create an issue in ada/site titled A broken link'],
  ['ok, new folder called Trips', 'create a folder titled Trips'],
  ['add an event tomorrow at 3pm: Tea', 'add Tea to my calendar tomorrow at 3pm'],
  ['how many meetings do I have tomorrow?', "what's on my calendar tomorrow"],
  ['how many unread emails are there', 'show my unread emails'],
  ["what's open in ada/site?", 'list the issues in ada/site'],
  ['did I get an email about the parcel?', 'search my email for parcel'],
  ['did I get any mail from Grace', 'show my emails from Grace'],
  ['did I get any mail yesterday', 'show my emails from yesterday'],
])('%j does what %j does', async (reworded, phrase) => {
  const calls = await callsFor(phrase);
  expect(calls).not.toEqual([]);
  expect(await callsFor(reworded)).toEqual(calls);
});

test.each([
  'comment on issue 1 in ada/site is rude',
  "don't comment on issue 1 in ada/site: on it",
  'the new issue in ada/site: who wrote it?',
  'my new folder called Trips is gone',
  'new meeting link',
  'how many close issue 1 in ada/site',
  'what time is it?',
  'when did the site go down?',
])('%j calls nothing', async (text) => {
  expect(await callsFor(text, [...APPS, 'googlemeet'])).toEqual([]);
});

test('a colon inside a subject does not start the text', async () => {
  const ada = new Owner(catalog, ['gmail']);
  expect(await ada.reads('email bo@example.org about Re: lunch')).toBe('What shall it say?');
  await ada.says('Noon.');
  expect(ada.calls[0]?.params).toMatchObject({ body: expect.stringContaining('Subject: Re: lunch\r\n') });
});

test.each(['what time is the design review?', "when's our design review", 'When is my design review?'])(
  '%j looks in the calendar',
  async (text) => {
    expect(await new Owner(catalog).says(text)).toMatchObject({ promise: 'look for “design review” in your calendar' });
  },
);

test.each(['gitea', 'github'])('%s reopens an issue, and its card names it', async (app) => {
  const ada = new Owner(catalog, [app]);
  ada.service = () => ({ kind: 'ok', data: { number: 2, title: 'No logo', state: 'closed' } });
  await ada.says('reopen issue 2 in ada/site');
  expect(ada.card).toBe('Reopen an issue\nIssue: ada/site #2 “No logo”');
  expect(ada.calls[1]).toMatchObject({ params: { body: { state: 'open' } } });
});

describe('suggestions', () => {
  const suggested = async (text: string) => (await new Owner(catalog).reads(text)).match(/(?<=^- ).*/gm) ?? [];

  test('are not padded with phrases that share nothing with the request', async () => {
    expect(await suggested('burn the payouts of a bygone age')).toEqual(['list my recent payouts']);
    expect(await suggested('bake a pizza')).toEqual([]);
    expect(await new Owner(catalog).reads('bake a pizza')).toContain('!apps');
  });

  test('do not rest on a small word that a phrase happens to hold', async () => {
    expect(await suggested('did the kettle get there')).toEqual([]);
  });
});
