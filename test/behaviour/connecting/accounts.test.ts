import { listAccounts } from '../../../connections/accounts/accounts.ts';
import { HOUR } from '../../../core/clock.ts';
import { eachInAWorld } from '../../support/world.ts';
import { specOf } from '../../support/world-service.ts';
import { WITH_CLOUD } from './cloud.ts';

let world, ada, dm;
eachInAWorld(WITH_CLOUD, (each) => {
  world = each;
  ada = world.ada;
  dm = ada.dm;
});

const accounts = async () =>
  (await listAccounts(world.store.db, (await ada.workspace()).id))
    .map(({ label, status, is_default }) => `${label} ${status}${is_default ? ' default' : ''}`)
    .sort();

describe('several accounts', () => {
  beforeEach(async () => {
    for (const account of ['home', 'work-eu', 'work-us']) await ada.connects('acme', { account });
  });

  test('the first is the default, and a request can name another by a unique part of its label', async () => {
    expect(await ada.asks('list my widgets')).toMatch(/As home@acme\.example:\n\nFound: .* of home$/);
    expect(await ada.asks('list my widgets in my work-eu account')).toMatch(/As work-eu@acme\.example:\n\nFound: .* of work-eu$/);
  });

  test('an ambiguous name is asked about in private, never guessed', async () => {
    const room = world.room([ada, world.gus]);
    const request = await ada.says('find widgets videos in my work account', { in: room });
    expect(dm.answersTo(request)).toEqual([expect.stringMatching(/1\. work-..@[\s\S]+2\. work-..@/)]);
    expect(room.fromBot).toEqual([]);
    expect(world.service.seen.filter(({ path }) => path.includes('videos'))).toEqual([]);
    await ada.says('work-us');
    expect(room.texts).toEqual(['Found: a public video']);
    expect(world.service.seen.at(-1).account).toBe('work-us');
  });

  test('the account that answered is named in the DM, and not where the answer is shared', async () => {
    const room = world.room([ada, world.tim]);
    await ada.says('list my widgets', { in: room });
    expect(dm.last.content.body).toContain('As home@acme.example:');
    await ada.says('!share', { replyTo: dm.last.id });
    expect(room.last.content.body).toBe('Found: secret acme data of home');
  });

  test('the default is changed by a command or a sentence, and never on a guess', async () => {
    expect(await ada.asks('!default acme work')).toMatch(/That fits work-..@acme.example and work-..@acme.example/);
    expect(await ada.asks('!default acme nobody')).toMatch(/No Acme account fits/);
    expect(await ada.asks('!default acme EU')).toBe('work-eu@acme.example is now your default Acme account.');
    expect(await ada.asks('make work-us my default Acme account')).toMatch(/^work-us/);
    expect(await ada.asks('list my widgets')).toMatch(/As work-us@acme\.example:\n\nFound: .* of work-us$/);
    expect(await ada.asks('!status')).toContain('work-us@acme.example (default)');
  });

  test('a switch card says how to pick an account that is connected, and a sentence can name one', async () => {
    await ada.says('use my other acme account');
    expect(dm.last.content.body).toContain('send !default acme and a part of its name');
    expect(await ada.asks('switch to my work-eu acme account')).toMatch(/^work-eu@acme.example is now your default/);
  });

  test('a default that is signed out is reconnected: the bot does not move to another by itself', async () => {
    world.service.revoked.add('home');
    await ada.says('list my widgets');
    expect(dm.last.content.body).toMatch(/^Acme has signed home@acme\.example out\./);
    await expect(ada.signsIn('acme', { account: 'work-eu' })).rejects.toThrow(/home@acme\.example is the one to reconnect/);
    expect(world.service.seen.filter(({ path }) => path.includes('things')).map(({ account }) => account)).toEqual(['home']);
  });

  test('"disconnect" leads to Settings and disconnects nothing', async () => {
    expect(await ada.asks('Disconnect Acme')).toContain('Settings → Integrations (https://connect.test/settings).');
    expect(await accounts()).toHaveLength(3);
  });
});

describe('switching', () => {
  beforeEach(() => ada.connects('acme', { account: 'home' }));

  test('the same account again is no switch; another one is, and the answer names it in private', async () => {
    const room = world.room([ada, world.gus]);
    const request = await ada.says('use my other Acme account', { in: room });
    expect(dm.cards[0].content['space.ag2.connector']).toEqual({
      version: 1,
      for: ada.id,
      toolkits: [{ slug: 'acme' }],
      mode: 'switch',
    });
    const token = ada.newestToken;
    await expect(ada.signsIn('acme', { account: 'home' })).rejects.toThrow(/connected already/);
    await ada.connects('acme', { account: 'home' });
    expect(await ada.asks('done')).toMatch(/don’t see another Acme account/);
    await ada.signsIn('acme', { account: 'work', token });
    expect(dm.answersTo(request)).toEqual([expect.stringMatching(/Acme is connected as work@acme\.example\.$/)]);
    expect(await accounts()).toEqual(['home@acme.example active', 'work@acme.example active default']);
    expect(room.fromBot).toEqual([]);
  });

  test.each(['card', 'Settings'])(
    'a request that follows the switch runs on the new account, signed in through the %s',
    async (route) => {
      const request = await ada.says('use my other Acme account and list my widgets');
      await ada[route === 'card' ? 'signsIn' : 'connects']('acme', { account: 'work' });
      expect(dm.answersTo(request)).toEqual([expect.stringMatching(/As work@acme\.example:\n\nFound: .* of work$/)]);
    },
  );

  test('!connect for an app that is connected says as whom', async () => {
    expect(await ada.asks('!connect acme')).toBe('Acme is connected as home@acme.example.');
  });
});

describe('reconnecting', () => {
  beforeEach(() => ada.connects('acme'));

  test('the owner can ask to reconnect an account that still works', async () => {
    const request = await ada.says('reconnect acme');
    expect(dm.last.content.body).toMatch(/^Let’s renew the sign-in of ada@acme\.example/);
    await ada.signsIn('acme');
    expect(dm.answersTo(request)).toEqual(['Acme is connected as ada@acme.example.']);
  });

  test('a rejected key signs the account out, and the request resumes after the Reconnect card', async () => {
    world.service.revoked.add('ada');
    const request = await ada.says('list my widgets');
    expect(await accounts()).toEqual(['ada@acme.example signed_out default']);
    expect(dm.last.content['space.ag2.connector']).toBeUndefined();
    expect(dm.last.content['space.ag2.card']).toEqual({
      kind: 'agent_panel',
      v: 1,
      id: 'app-reauth:acme',
      state: 'error',
      header: {
        title: 'Acme',
        subtitle: 'ada@acme.example',
        avatar: { app: 'acme', shape: 'square' },
        status: { label: 'Signed out' },
      },
      text: expect.any(String),
      buttons: [{ label: 'Reconnect Acme', kind: 'connect', style: 'primary', toolkit: 'acme', for: ada.id }],
    });
    world.service.revoked.clear();
    await ada.signsIn('acme');
    expect(dm.answersTo(request)).toEqual([expect.stringMatching(/of ada$/)]);
    expect(await accounts()).toEqual(['ada@acme.example active default']);
  });

  test.each([
    ['a rate limit', { status: 429, json: { message: 'token expired' } }, /limiting requests/],
    ['words in a body', { status: 400, json: { message: 'Unauthorized: invalid token, please sign in' } }, /could not do that/],
    ['a server error', { status: 500 }, /could not do that/],
  ])('%s is no sign-out', async (_, answer, sentence) => {
    world.service.intercept = () => answer;
    expect(await ada.asks('list my widgets')).toMatch(sentence);
    expect(await accounts()).toEqual(['ada@acme.example active default']);
  });

  test('an operation that turns down a key which still passes the check is no sign-out', async () => {
    world.service.intercept = ({ path }) => (path.endsWith('/me') ? undefined : { status: 401, json: { message: 'Apps only' } });
    expect(await ada.asks('list my widgets')).toMatch(/could not do that\. It said: Apps only/);
    expect(await accounts()).toEqual(['ada@acme.example active default']);
  });

  test('two accounts that the service calls the same get labels that tell them apart, and keep them', async () => {
    world.service.intercept = ({ path, account }) =>
      path.endsWith('/me') ? { json: { id: account, email: 'ada@acme.example' } } : undefined;
    for (const account of ['duplicate', 'ada', 'duplicate']) await ada.connects('acme', { account });
    expect(await accounts()).toEqual(['ada@acme.example (2) active', 'ada@acme.example active default']);
    await ada.says('reconnect acme');
    await expect(ada.signsIn('acme', { account: 'third' })).rejects.toThrow(
      /another account that is called ada@acme\.example too/,
    );
  });

  test('a spec that has moved to another host needs a Reconnect, and the key does not follow', async () => {
    const moved = world.service.host.replace('127.0.0.1', 'localhost');
    await world.restart({ specs: () => ({ acme: specOf(moved, 'acme', 'widgets') }) });
    await ada.says('list my widgets');
    expect(dm.last.content.body).toMatch(/needs more access/);
    expect(world.service.seen).toHaveLength(1);
  });
});

describe('OAuth', () => {
  let refreshes, rejectsRefresh, live;

  async function signsIn(token, query = {}) {
    const { signIn } = world.connections;
    const session = await ada.browser();
    const form = { app: 'cloud', method: 'oauth', fields: {} };
    const { key } = await signIn.prepare(token, session, form);
    const url = new URL(
      await signIn.beginOAuth(token, session, { ...form, key, secrets: {}, levels: { reads: 'allow', writes: 'ask' } }),
    );
    const result = await signIn.finishOAuth(session, { state: url.searchParams.get('state'), code: 'code', ...query });
    await world.settle();
    return { url, result };
  }

  beforeEach(() => {
    [refreshes, rejectsRefresh, live] = [0, false, 0];
    world.service.intercept = ({ path, body, headers }) => {
      if (path.endsWith('/token')) {
        const form = new URLSearchParams(body);
        if (form.has('refresh_token')) refreshes++;
        if (form.has('refresh_token') && (rejectsRefresh || form.get('refresh_token') !== `refresh-${live}`))
          return { status: 400, json: { error: 'invalid_grant' } };
        return {
          json: { token_type: 'Bearer', access_token: `access-${++live}`, refresh_token: `refresh-${live}`, expires_in: 3600 },
        };
      }
      if (headers.authorization !== `Bearer access-${live}`) return { status: 401 };
      return { json: { id: 'ada', email: 'ada@cloud.example', text: 'files' } };
    };
  });

  test('consent denied gives the link back, and a state works once, in its own browser', async () => {
    const request = await ada.says('list my files');
    expect(dm.last.content.body).not.toContain('authorize');
    const { url, result } = await signsIn(ada.newestToken, { code: undefined, error: 'access_denied' });
    expect(result).toMatchObject({ kind: 'refused', message: expect.stringMatching(/not granted/) });
    const replay = await world.connections.signIn.finishOAuth(await ada.browser(), {
      state: url.searchParams.get('state'),
      code: 'code',
    });
    expect(replay).toEqual({ kind: 'refused', message: expect.stringMatching(/lapsed, or was started in another browser/) });
    await signsIn(result.retry.split('/')[2]);
    expect(dm.answersTo(request)).toEqual(['Cloud is connected.\n\nFound: files']);
  });

  test('ten calls that find the token expired make one refresh', async () => {
    await signsIn(await ada.settingsToken('cloud'));
    await world.passes(2 * HOUR);
    const caller = { workspace: (await ada.workspace()).id, tier: 'owner', actor: ada.id, conversation: '' };
    const calls = Array.from({ length: 10 }, () =>
      world.connections.gate.call(caller, { app: 'cloud', operation: 'list', params: {} }),
    );
    expect((await Promise.all(calls)).map(({ kind }) => kind)).toEqual(Array(10).fill('ok'));
    expect(refreshes).toBe(1);
  });

  test('a refresh that is turned down gives a Reconnect card, and one that merely fails does not', async () => {
    await signsIn(await ada.settingsToken('cloud'));
    await world.passes(2 * HOUR);
    const working = world.service.intercept;
    world.service.intercept = () => ({ status: 503 });
    await ada.asks('list my files');
    expect(await accounts()).toEqual(['ada@cloud.example active default']);
    world.service.intercept = working;
    rejectsRefresh = true;
    const request = await ada.says('list my files');
    expect(dm.last.content.body).toMatch(/has signed ada@cloud\.example out/);
    await signsIn(ada.newestToken);
    expect(dm.answersTo(request)).toEqual([expect.stringMatching(/Found: files$/)]);
  });

  test('a missing scope gives a Reconnect card that asks for it', async () => {
    await signsIn(await ada.settingsToken('cloud'));
    const working = world.service.intercept;
    world.service.intercept = () => ({
      status: 403,
      headers: { 'www-authenticate': 'Bearer error="insufficient_scope", scope="files.all"' },
    });
    const request = await ada.says('list my files');
    expect(dm.last.content.body).toMatch(/needs more access/);
    world.service.intercept = working;
    expect((await signsIn(ada.newestToken)).url.searchParams.get('scope')).toBe('read files.all');
    expect(dm.answersTo(request)).toHaveLength(1);
  });
});
