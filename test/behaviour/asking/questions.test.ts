import { hostResponder } from '../../../app/hosted-agent.ts';
import { mintPath } from '../../../connections/sign-in/links.ts';
import { MINUTE } from '../../../core/clock.ts';
import { eachInAWorld } from '../../support/world.ts';
import { specOf } from '../../support/world-service.ts';

let world, ada, dm;
const specs = (host) => ({ post: specOf(host, 'post', 'letters'), diary: specOf(host, 'diary', 'entries', { public: [] }) });
eachInAWorld({ specs }, (each) => {
  world = each;
  ada = world.ada;
  dm = ada.dm;
});

const levels = { reads: 'allow', writes: 'allow' };
const made = () => world.service.writes().map(({ path, body }) => `${path.split('/')[1]} ${JSON.parse(body).name}`);

describe('with the apps connected', () => {
  beforeEach(async () => {
    for (const app of ['acme', 'cedar', 'diary']) await ada.connects(app, { levels });
  });

  test.each([
    'Q3 plan',
    'Settings',
    'Thanks!',
    'All done',
    'Disconnect button is broken',
    'Switch to dark mode by default',
    'TEAM-2345',
  ])('"%s" fills the missing slot, and the result comes under the request', async (name) => {
    const request = await ada.says('make a widgets');
    await ada.says(name);
    expect(dm.answersTo(request)).toEqual([expect.stringMatching(/\?$/), `Made ${name}`]);
    expect(dm.messages).toHaveLength(2);
  });

  test.each([
    ['a command', () => ada.says('!status')],
    ['another request', () => ada.says('list my widgets')],
    ['"never mind"', () => ada.says('never mind')],
    ['ten minutes', () => world.passes(10 * MINUTE)],
    ['deleting the request', (request) => ada.redacts(request)],
  ])('after %s the next message is no answer', async (_, between) => {
    await between(await ada.says('make a widgets'));
    await ada.asks('what is the weather in Paris?');
    expect(made()).toEqual([]);
  });

  test('a reply to an older question does not answer the newer one', async () => {
    await ada.says('make a widgets');
    const older = dm.last;
    await ada.says('make a photos');
    await ada.asks('Q3', { replyTo: older.id });
    expect(made()).toEqual([]);
  });

  test('a yes goes to an open approval, and the question stays', async () => {
    await ada.says('!level cedar_create ask');
    await ada.says('make a photos called x');
    await ada.says('make a widgets');
    await ada.says('yes');
    await ada.says('Q3');
    expect(made()).toEqual(['cedar x', 'acme Q3']);
  });

  test('a shared room is asked for what a public action needs, and hears nothing of the rest', async () => {
    const room = world.room([ada, world.gus]);
    await ada.says('make a widgets', { in: room });
    await ada.says('Q3', { in: room });
    await ada.says('make a entries', { in: room });
    expect(room.texts).toEqual([expect.stringMatching(/\?$/), 'Made Q3']);
    await ada.says('my salary');
    expect([dm.last.content.body, room.texts.slice(2)]).toEqual([
      expect.stringContaining('Made my salary'),
      ['I’ve sent the answer to your DM.'],
    ]);
  });

  test.each([false, true])(
    'a new request in the DM is answered there, whichever room asked the open question (embedded: %s)',
    async (embedded) => {
      if (embedded) await world.restart({ agent: hostResponder(() => undefined) });
      const room = world.room([ada, world.gus]);
      await ada.says('make a entries', { in: room });
      expect(await ada.asks('find widgets videos')).toBe('Found: a public video');
      expect(room.fromBot).toEqual([]);
    },
  );
});

test('two requests whose questions get the same answer are two requests', async () => {
  const requests = [];
  for (const text of ['list my letters', 'count my letters']) {
    requests.push(await ada.says(text));
    await ada.says('post');
  }
  await ada.signsIn('post');
  expect(requests.map((request) => dm.answersTo(request).at(-1))).toEqual([
    expect.stringMatching(/Found/),
    expect.stringMatching(/Counted/),
  ]);
});

test('a shared room gets nothing while the owner picks an app and signs in, and then the public answer', async () => {
  const room = world.room([ada, world.gus]);
  const request = await ada.says('find letters videos', { in: room });
  await ada.says('post');
  expect(room.fromBot).toEqual([]);
  await ada.signsIn('post');
  expect(room.answersTo(request)).toEqual(['Found: a public video']);
});

test('deleting the request cancels it after its question has been answered', async () => {
  const request = await ada.says('make a widgets');
  await ada.says('Q3');
  await ada.redacts(request);
  await ada.connects('acme', { levels });
  expect(made()).toEqual([]);
});

test('after a timeout it is the request that is offered, not the answer to its question', async () => {
  await ada.says('make a widgets');
  await ada.says('Q3');
  await world.passes(40 * MINUTE);
  const { link } = await world.connections.signIn.visit(ada.newestToken, await ada.browser());
  await ada.signsIn('acme', { levels, token: (await world.store.write((tx) => mintPath(tx, link))).split('/')[2] });
  expect(dm.last.content.body).toMatch(/make a widgets$/);
});
