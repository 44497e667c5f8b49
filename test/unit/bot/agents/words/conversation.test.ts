import { catalogOf, Owner, shipped, shown } from './owner.ts';

const catalog = await shipped();
const calledApps = (owner: Owner) => [...new Set(owner.calls.map(({ app }) => app))];

describe('which app', () => {
  test.each([
    ['list my issues', ['linear'], ['linear']],
    ['list my issues on GitHub', ['linear', 'github'], ['github']],
    ['list my Gitea issues', ['gitea', 'github'], ['gitea']],
    ['list my issues in my GitHub account', ['gitea', 'github'], ['github']],
    ['create an issue in a/b titled Broken on Gitea', ['github'], ['github']],
    ['create an issue titled Crash in a/b', ['linear', 'gitea'], ['gitea']],
  ])('%j with %j', async (text, connected, expected) => {
    const ada = new Owner(catalog, connected);
    await ada.says(text);
    expect(calledApps(ada)).toEqual(expected);
  });

  test('a named app gets a card although another could answer', async () => {
    const ada = new Owner(catalog, ['gitea']);
    expect(await ada.says('list my Linear issues')).toMatchObject({ kind: 'needs_apps', apps: ['linear'] });
    expect(ada.calls).toEqual([]);
  });

  test('a read that several connected apps can answer is answered by each, in private', async () => {
    const outcome = await new Owner(catalog, ['gitea', 'github']).says('list my repositories');
    expect(outcome.private).toBe(true);
    expect(shown(outcome.markdown)).toBe('Gitea\nYou have no repositories.\nGitHub\nYou have no repositories.');
  });

  test('a write that several connected apps could make is asked about, in private', async () => {
    const ada = new Owner(catalog, ['gitea', 'github']);
    expect(await ada.says('create an issue in a/b titled X')).toMatchObject({
      private: true,
      markdown: expect.stringContaining('GitHub'),
    });
    expect(await ada.reads('git')).toContain("I couldn't use that");
    expect(ada.calls).toEqual([]);
    await ada.says('on GitHub, please');
    expect(ada.calls).toMatchObject([{ app: 'github', params: { body: { title: 'X' } } }]);
  });

  test('with none connected, the one that the operator set up gets the card, or else the owner is asked', async () => {
    expect(await new Owner(catalog, [], ['google', 'github']).says('list my repos')).toMatchObject({ apps: ['github'] });
    const ada = new Owner(catalog, [], []);
    expect(await ada.says('list my repos')).toMatchObject({ kind: 'answer', private: true });
    expect(await ada.says('2')).toMatchObject({ kind: 'needs_apps', apps: ['github'] });
  });
});

describe('a request that no recipe answers', () => {
  test('gets the three nearest phrases, the same whatever is connected', async () => {
    const text = 'beam all my calendar entries to Mars';
    const outcome = await new Owner(catalog).says(text);
    expect(outcome).toEqual({ kind: 'answer', markdown: expect.stringContaining('nearest'), notUnderstood: true });
    expect(shown(outcome.markdown).match(/^- .*(calendar|meeting)/gm)).toHaveLength(3);
    expect(outcome.markdown).not.toMatch(/connect|sign|account/i);
    expect(await new Owner(catalog, ['googlecalendar', 'gitea']).says(text)).toEqual(outcome);
  });

  test('is led to the phrase that it nearly was', async () => {
    expect((await new Owner(catalog).reads('which invoises are overdue')).split('\n')[1]).toBe('- list my unpaid invoices');
  });

  const special = catalogOf({
    zoom: 'label: Zoom\ncoming_soon: true\nrecipes: [{say: [list my webinars], tool: list}]',
    weather: 'label: Weather\nprefer_skill: forecast\nkeywords: [rain]',
  });
  test.each([
    ['list my webinars', "Zoom isn't available yet."],
    ['call Bob on Zoom', "Zoom isn't available yet."],
    ['will it RAIN?', 'For Weather, use the forecast skill.'],
  ])('%j gets no card', async (text, markdown) => {
    expect(await new Owner(special).says(text)).toMatchObject({ kind: 'answer', markdown, private: true });
  });
});

describe('several requests in one message', () => {
  const both = "list my repositories, and what's on my calendar tomorrow?";

  test('need their apps together', async () => {
    const ada = new Owner(catalog);
    const promise = 'list your repositories and look at your calendar';
    expect(await ada.says(both)).toMatchObject({ kind: 'needs_apps', apps: ['gitea', 'googlecalendar'], promise });
  });

  test('run nothing until every app is there', async () => {
    const ada = new Owner(catalog, ['gitea']);
    expect(await ada.says('create an issue in a/b titled X and post done to #dev')).toMatchObject({ apps: ['slack'] });
    expect(ada.calls).toEqual([]);
  });

  test('go on after a pause with the call that it held up, although more is connected', async () => {
    const ada = new Owner(catalog, ['gitea', 'googlecalendar']);
    ada.service = ({ step }) => (step > 0 ? { kind: 'needs_approval', approval: 'a1' } : { kind: 'ok', data: [] });
    const paused = await ada.says(both);
    expect(paused).toMatchObject({ kind: 'needs_approval', approval: 'a1' });
    const before = ada.calls.slice(1);
    expect(calledApps(ada)).toEqual(['gitea', 'googlecalendar']);
    ada.accounts.github = ['ada'];
    await ada.says(both, paused.state);
    expect(ada.calls).toEqual(before);
  });

  test('stop writing after a failure', async () => {
    const ada = new Owner(catalog, ['gitea', 'slack']);
    ada.service = () => ({ kind: 'failed', markdown: 'Gitea said no.' });
    expect(await ada.reads('close a/b#1 and post closed to #dev')).toBe(
      'Gitea\nGitea said no.\nSince that was not done, I did not go on to post in #dev.',
    );
    expect(calledApps(ada)).toEqual(['gitea']);
  });

  test('are not taken out of a message to somebody else without a question', async () => {
    const ada = new Owner(catalog, ['gitea', 'slack']);
    await ada.says('tell #dev go ahead and close a/b#1');
    expect(ada.calls).toEqual([]);
    await ada.says('1');
    expect(ada.calls).toMatchObject([{ app: 'slack', params: { body: { text: 'go ahead and close a/b#1' } } }]);
  });
});

test('a pause and a failure are passed on', async () => {
  const ada = new Owner(catalog, ['gitea']);
  const reconnect = { account: 'ada', cause: 'scope' as const };
  ada.service = () => ({ kind: 'needs_apps', apps: ['gitea'], reconnect });
  expect(await ada.says('list my repos')).toMatchObject({ kind: 'needs_apps', reconnect, promise: 'list your repositories' });
  ada.service = () => ({ kind: 'failed', markdown: 'No.' });
  expect(await ada.says('create an issue in a/b titled X')).toMatchObject({ kind: 'answer', markdown: 'No.', private: true });
});

describe('a missing slot', () => {
  test('is asked for, and the request then waits for its app with all that was said', async () => {
    const ada = new Owner(catalog);
    expect(await ada.reads('create a Gitea issue')).toBe('In which repository? Give it as owner/name.');
    expect(await ada.reads('where you like')).toContain("I couldn't use that. In which repository?");
    expect(await ada.reads('in ada/site please')).toBe('What shall its title be?');
    const paused = await ada.says('Issues');
    expect(paused).toMatchObject({ kind: 'needs_apps', apps: ['gitea'] });
    ada.accounts.gitea = ['ada'];
    await ada.says('Issues', paused.state);
    expect(ada.calls).toMatchObject([{ params: { owner: 'ada', repo: 'site', body: { title: 'Issues' } } }]);
  });

  test('keeps a date as it was meant when it was said', async () => {
    const ada = new Owner(catalog, ['googlecalendar']);
    await ada.says('create an event tomorrow at 9am');
    ada.sentAt += 86_400_000;
    await ada.says('Dentist');
    expect(ada.calls.at(-1)?.params).toMatchObject({
      body: { summary: 'Dentist', start: { dateTime: '2027-03-25T09:00:00+01:00' } },
    });
  });

  test.each(['never mind', 'No.', 'no, cancel that', "actually don't"])('is dropped on %j', async (text) => {
    const ada = new Owner(catalog, ['gitea']);
    await ada.says('create an issue in a/b');
    expect(await ada.says(text)).toEqual({ kind: 'answer', markdown: "All right, I'll leave it.", private: false });
    expect(ada.calls).toEqual([]);
  });

  test.each([
    ['Meeting tomorrow', 'Meeting tomorrow'],
    ['yes', undefined],
  ])('takes %j as the subject %j', async (text, subject) => {
    const ada = new Owner(catalog, ['gmail', 'googlecalendar']);
    const long = 'I am late because the bridge is closed and the ferry does not run today';
    expect(await ada.reads(`email bo@example.org saying "${long}"`)).toBe('What is the subject?');
    await ada.says(text);
    expect(ada.card).toBe(subject && `Send an email\nTo: bo@example.org\nSubject: ${subject}\nText: ${long}`);
  });

  test('is not asked for the subject of a short note', async () => {
    const ada = new Owner(catalog, ['gmail']);
    await ada.says('email bo@example.org that I am late');
    expect(ada.card).toBe('Send an email\nTo: bo@example.org\nSubject: I am late\nText: I am late');
  });

  test('gives way to a whole request', async () => {
    const ada = new Owner(catalog, ['gitea']);
    await ada.says('create an issue in a/b');
    await ada.says('list my repositories');
    expect(ada.calls.map(({ operation }) => operation)).toEqual(['user_current_list_repos']);
  });

  test('is given up after two answers that do not fit', async () => {
    const ada = new Owner(catalog, ['gitea']);
    await ada.says('close issue 3');
    await ada.says('who knows');
    expect(await ada.says('what was that')).not.toHaveProperty('followUp');
  });

  test('is asked for in private if the question shows which app is connected', async () => {
    expect(await new Owner(catalog, ['linear']).says('create an issue')).toMatchObject({ private: true });
    expect(await new Owner(catalog, ['gitea']).says('create an issue')).toMatchObject({ private: true });
  });

  test('is asked for aloud only if what it is for is public', async () => {
    expect(await new Owner(catalog, ['gitea']).says('create a Gitea issue')).toMatchObject({ private: false });
    expect(await new Owner(catalog, ['linear']).says('create a Linear issue')).toMatchObject({ private: true });
  });
});

describe('accounts', () => {
  const ACCOUNTS = ['ada@home.example', 'ada@work.example', 'team@work.example'];
  const owner = () => Object.assign(new Owner(catalog), { accounts: { googlecalendar: ACCOUNTS, gitea: ['ada', 'ada-bot'] } });

  test.each([
    ['list my repos', undefined],
    ["what's on my home calendar tomorrow", 'ada@home.example'],
    ["what's on my calendar tomorrow using my TEAM account?", 'team@work.example'],
    ["with account ada@w, what's on my calendar", 'ada@work.example'],
    ['add lunch to my home calendar tomorrow at 1pm', 'ada@home.example'],
    ['list my repos as ada', 'ada'],
    ['create an issue in a/b titled X using my bot Gitea account', 'ada-bot'],
    ['create an issue in a/b titled Cannot log in with my Google account', undefined],
  ])('%j runs as %s', async (text, account) => {
    const ada = owner();
    await ada.says(text);
    expect([...new Set(ada.calls.map((call) => call.account))]).toEqual([account]);
  });

  test.each([
    ["what's on my work calendar", 'More than one Google Calendar account matches “work”', 'team', 'team@work.example'],
    ["what's on my calendar in my school account", 'No Google Calendar account matches “school”', '1', 'ada@home.example'],
    ['add lunch to my calendar friday on my other account', 'No Google Calendar account', 'the home one', 'ada@home.example'],
  ])('%j is asked about in private', async (text, question, answer, account) => {
    const ada = owner();
    const outcome = await ada.says(text);
    expect([outcome.private, ada.calls]).toEqual([true, []]);
    expect(shown(outcome.markdown)).toContain(question);
    await ada.says(answer);
    expect(ada.calls.map((call) => call.account)).toEqual([account]);
  });

  test('"as" names an account only where it cannot be part of a title', async () => {
    const ada = owner();
    await ada.says('create an issue in a/b titled Cannot log in as ada-bot');
    expect(ada.calls).toMatchObject([{ params: { body: { title: 'Cannot log in as ada-bot' } } }]);
    await ada.says('create an issue in a/b titled "X" as ada-bot');
    expect(ada.calls).toMatchObject([{ account: 'ada-bot', params: { body: { title: 'X' } } }]);
  });
});

describe('after a search', () => {
  const queries = async (app: string, ...texts: string[]) => {
    const ada = new Owner(catalog, [app]);
    ada.service = () => ({ kind: 'ok', data: {} });
    for (const text of texts) await ada.says(text);
    return ada.calls.map(({ params }: any) => params.q);
  };

  test.each([
    ['what about Noor?', '-label:sent -label:draft from:Noor'],
    ['just the unread ones', 'is:unread -label:sent -label:draft from:Bo'],
    ['show my starred mail', 'is:starred -label:sent -label:draft'],
  ])('%j looks for %j', async (text, q) => expect(await queries('gmail', 'mail from Bo', text)).toEqual([q]));

  test('"one" at the end is still an hour', async () => {
    const ada = new Owner(catalog, ['googlecalendar']);
    ada.service = () => ({ kind: 'ok', data: {} });
    await ada.says('am I free tomorrow at 4');
    expect(await ada.reads('and Friday at one?')).toContain('Fri 26 Mar, 13:00–14:00');
  });

  test('a request of its own keeps none of its words', async () => {
    const [q] = await queries('googledrive', 'find the budget in my drive', 'show my images');
    expect(q).toContain('image/png');
    expect(q).not.toContain('budget');
  });

  test('a name that is also a month is asked about', async () => {
    expect(await queries('gmail', 'mail from May')).toEqual([]);
    expect(await queries('gmail', 'mail from May', '1')).toEqual(['-label:sent -label:draft from:May']);
    expect(await queries('gmail', 'mail from May', '2')).toEqual([expect.stringMatching(/draft after:\d+ before:\d+$/)]);
  });
});

test('recipes that share their first phrase are told apart', async () => {
  const twins = catalogOf({
    acme: 'label: Acme\nrecipes: [{say: [do it, wipe it], tool: wipe}, {say: [do it, show it], tool: get}]',
  });
  const ada = new Owner(twins, ['acme']);
  await ada.says('show it');
  expect(ada.calls).toMatchObject([{ operation: 'get' }]);
});

test("another agent's state is ignored", async () => {
  expect(await new Owner(catalog).says('list my repos', { messages: [] })).toMatchObject({ kind: 'needs_apps' });
});
