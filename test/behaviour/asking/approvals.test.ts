import { listAccounts } from '../../../connections/accounts/accounts.ts';
import { disconnect } from '../../../connections/accounts/disconnect.ts';
import { MINUTE } from '../../../core/clock.ts';
import { eachInAWorld } from '../../support/world.ts';
import { specOf } from '../../support/world-service.ts';

let world, ada, dm;
eachInAWorld(
  { specs: (host) => ({ bank: specOf(host, 'bank', 'payments', { idempotency_header: 'Idempotency-Key' }) }) },
  (each) => {
    world = each;
    ada = world.ada;
    dm = ada.dm;
  },
);

const written = () => world.service.writes().map(({ account, body }) => `${account} ${body}`);

describe('an approval', () => {
  let request, card;
  beforeEach(async () => {
    await ada.connects('acme');
    request = await ada.says('make a widgets called Q3 plan');
    card = dm.last;
  });

  test('says what will be done, with what and as whom, and nothing is sent before it', () => {
    expect(card.content).toMatchObject({
      msgtype: 'm.text',
      'm.mentions': { user_ids: [ada.id] },
      'm.relates_to': { 'm.in_reply_to': { event_id: request } },
    });
    expect(card.content.body).toMatch(
      /^Shall I do this in Acme as ada@acme\.example\?\n\nCreate one of the widgets\nname: Q3 plan\n/,
    );
    expect(written()).toEqual([]);
  });

  test.each([
    ['a reaction', () => ada.reacts(card, '✅\uFE0F')],
    ['a yes', () => ada.says('Yes please!')],
    ['a wordier yes', () => ada.says('ok, go ahead')],
    ['a yes in reply to the hint', async () => ada.says('yes', { replyTo: (await ada.says('ok')) && dm.last.id })],
    ['a reply', () => ada.says('go ahead', { replyTo: card.id })],
    ['all of them at once', () => Promise.all([ada.reacts(card, '✅'), ada.says('yes'), ada.reacts(card, '❌')])],
  ])('is settled by %s, once, across a restart', async (_, approve) => {
    await world.restart();
    await approve();
    await ada.reacts(card, '✅');
    expect(written()).toEqual(['ada {"name":"Q3 plan"}']);
    expect(dm.answersTo(request)).toEqual(['Made Q3 plan']);
    expect(dm.editsOf(card).map(({ body }) => body.split('\n').at(-1))).toEqual(['✅ Approved.']);
  });

  test.each([
    ['❌', () => ada.reacts(card, '❌'), ['All right, I haven’t done that.']],
    ['no', () => ada.says('no thanks'), ['All right, I haven’t done that.']],
    ['30 minutes', () => world.passes(30 * MINUTE), [expect.stringMatching(/lapsed after 30 minutes/)]],
    ['!cancel', () => ada.says('!cancel'), []],
    ['a redaction', () => ada.redacts(request), []],
  ])('after %s nothing runs, whatever follows', async (_, end, answers) => {
    await end();
    await ada.reacts(card, '✅');
    expect(await ada.asks('yes')).toBe('Nothing is waiting for a yes or a no.');
    expect([written(), dm.answersTo(request)]).toEqual([[], answers]);
    expect(dm.editsOf(card)).toHaveLength(1);
  });

  test('is not settled by anyone else, by "ok", or from a shared room', async () => {
    const room = world.room([ada, world.bob]);
    await world.bob.says('yes');
    await world.bob.reacts({ ...card, room: world.bob.dm.id }, '✅');
    await ada.says('yes', { in: room });
    await ada.reacts({ ...card, room: room.id }, '✅');
    await ada.reacts(card, '👀');
    expect(await ada.asks('ok')).toMatch(/say “yes”/);
    expect([written(), room.fromBot]).toEqual([[], []]);
  });

  test.each(['can you confirm?', 'Sure?', 'approved?', 'could you do it'])(
    'is not settled by the question "%s"',
    async (text) => {
      await ada.asks(text);
      expect(written()).toEqual([]);
    },
  );

  test('never merges, and with two open a bare yes settles neither', async () => {
    await ada.says('make a widgets called Q3 plan');
    const second = dm.last;
    expect(await ada.asks('yes')).toMatch(/More than one/);
    await ada.says('yes', { replyTo: second.id });
    expect(await ada.asks('yes', { replyTo: second.id })).toMatch(/not waiting/);
    expect([written().length, dm.answersTo(request)]).toEqual([1, []]);
  });

  test('runs on the account that was shown', async () => {
    await ada.connects('acme', { account: 'work' });
    await ada.says('!default acme work');
    await ada.says('yes');
    expect(written()).toEqual(['ada {"name":"Q3 plan"}']);
  });

  test('does not run if the level has been lowered, or the account has gone', async () => {
    await ada.says('!level acme_create deny');
    await ada.says('yes');
    expect(dm.answersTo(request)).toEqual([expect.stringContaining('!level acme_create allow')]);
    await ada.says('!level acme_create ask');
    const second = await ada.says('make a widgets called x');
    await disconnect(world.connections, await listAccounts(world.store.db, (await ada.workspace()).id), ada.id);
    await ada.connects('acme', { account: 'other' });
    await ada.says('yes');
    expect([written(), dm.answersTo(second)]).toEqual([[], [expect.stringMatching(/no longer connected/)]]);
  });
});

test('a yes that was sent before the card approves nothing', async () => {
  await ada.connects('acme');
  let release;
  world.service.intercept = () => new Promise((resolve) => (release = resolve));
  ada.sends('list my widgets and make a widgets called x');
  await world.until(() => release);
  const yes = ada.sends('yes');
  await world.sync();
  world.service.intercept = undefined;
  world.clock.jump(1);
  release();
  await world.settle();
  expect(written()).toEqual([]);
  expect(dm.answersTo(yes)).toEqual([expect.stringMatching(/came before my question|^Nothing is waiting/)]);
});

test('nor does one that was sent before the card and reaches the bot after it', async () => {
  await ada.connects('acme');
  world.kill();
  await ada.says('make a widgets called x');
  const yes = await ada.says('yes');
  const held = world.matrix.unsynced.pop();
  world.clock.jump(MINUTE);
  await world.restart();
  world.matrix.unsynced.push(held);
  await world.settle();
  expect([written(), dm.answersTo(yes)]).toEqual([[], [expect.stringMatching(/came before my question/)]]);
});

test('a reaction counts even if the bot died before it learnt its card’s event id', async () => {
  await ada.connects('acme');
  world.matrix.faults.after = (call) => call === 'send' && world.kill();
  await ada.says('make a widgets called x');
  world.matrix.faults.after = undefined;
  await ada.reacts(dm.last, '✅');
  await world.restart();
  await world.passes(2000);
  expect(written()).toHaveLength(1);
});

test('a card shows a long value whole, and what hides in a name or a value', async () => {
  await ada.connects('acme');
  const long = 'x'.repeat(12_000);
  await ada.says(`!call acme_create ${JSON.stringify({ body: { name: `a\u202Eb\u{E0100}\n> c ${long}`, 'si\u202Eze': 3 } })}`);
  expect(dm.last.content.body).toContain(`name: a\\u202eb\\ue0100 ⏎ > c ${long}\nsi\\u202eze: 3\n`);
});

test('a call that a card cannot show whole is refused, and nothing is asked or sent', async () => {
  await ada.connects('acme');
  expect(await ada.asks(`!call acme_create ${JSON.stringify({ body: { name: '字'.repeat(6000) } })}`)).toMatch(
    /card can show whole/,
  );
  expect([await ada.asks('yes'), written()]).toEqual(['Nothing is waiting for a yes or a no.', []]);
});

describe('redacting a request erases its words', () => {
  const holders = async () => {
    const found = [];
    for (const table of ['tasks', 'cards', 'approvals', 'outbox', 'waits', 'calls', 'jobs'])
      if (JSON.stringify(await world.store.db.selectFrom(table).selectAll().execute()).includes('Zebra')) found.push(table);
    return found;
  };

  test.each(['open', 'declined'])('from an approval that is %s', async (state) => {
    await ada.connects('acme');
    const request = await ada.says('make a widgets called Zebra');
    const card = dm.last;
    if (state === 'declined') await ada.reacts(card, '❌');
    expect(await holders()).toEqual(['tasks', 'cards', 'approvals', 'outbox']);
    await ada.redacts(request);
    expect(await holders()).toEqual([]);
    expect(dm.editsOf(card).map(({ body }) => body.includes('Zebra'))).toEqual([state === 'declined']);
  });

  test("from a connect card's promise", async () => {
    const recipes = [{ say: ['find {words} in birch'], tool: 'list', promise: 'look for {words}' }];
    await world.restart({ specs: (host) => ({ birch: specOf(host, 'birch', 'letters', { recipes }) }) });
    const request = await ada.says('find Zebra in birch');
    expect(await holders()).toEqual(['tasks', 'cards', 'outbox']);
    await ada.redacts(request);
    expect(await holders()).toEqual([]);
  });
});

test('from a shared room, the approval is private and the public result is not', async () => {
  const room = world.room([ada, world.gus]);
  await ada.says('make a widgets called x', { in: room });
  await ada.signsIn('acme');
  expect([dm.last.content.body, room.fromBot]).toEqual([expect.stringMatching(/^🔒 Only visible to you[\s\S]+Shall I/), []]);
  await ada.says('yes');
  expect(room.texts).toEqual(['Made x']);
});

describe('a write with an unknown outcome', () => {
  const levels = { reads: 'allow', writes: 'allow' };

  test.each([
    ['a 502', { status: 502 }],
    ['a hang-up', 'hang up'],
  ])('after %s is not sent again, and the owner is told to check', async (_, answer) => {
    await ada.connects('acme', { levels });
    world.service.intercept = () => answer;
    expect(await ada.asks('make a widgets called x')).toMatch(/can't tell whether it went through[\s\S]+check in Acme/);
    expect(written()).toHaveLength(1);
  });

  test.each([
    ['acme', 'widgets', 1, /can't tell whether/],
    ['bank', 'payments', 2, /^Made x$/],
  ])('after a crash is sent again only under an idempotency key (%s)', async (app, things, count, answer) => {
    await ada.connects(app, { levels });
    world.service.intercept = () => void world.kill();
    const request = ada.sends(`make a ${things} called x`);
    await world.until(() => written().length > 0);
    world.service.intercept = undefined;
    await world.restart();
    expect([written().length, dm.answersTo(request)]).toEqual([count, [expect.stringMatching(answer)]]);
    expect(new Set(world.service.writes().map(({ headers }) => headers['idempotency-key'])).size).toBe(1);
  });

  test('blocks the request’s further writes, whatever its agent tries', async () => {
    const run = async (_task, _state, tools) => {
      for (const step of [0, 1, 2])
        await tools.call({ step, app: 'acme', operation: 'create', params: { body: { name: `try ${step}` } } });
      return { kind: 'answer', markdown: 'Gave up.' };
    };
    await world.restart({ agent: { run } });
    await ada.connects('acme', { levels });
    world.service.intercept = () => ({ status: 504 });
    await ada.asks('anything');
    expect(written()).toHaveLength(1);
  });
});
