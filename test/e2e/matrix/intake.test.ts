import { sql } from 'kysely';
import { MINUTE } from '../../../core/clock.ts';
import type { MatrixUser } from '../../support/matrix-user.ts';
import { until, useRig } from './rig.ts';

const rig = useRig();

/** Says something with a new room key, which is held back until `sendKey` is called. */
async function saysWithLateKey(proxy: Awaited<ReturnType<typeof rig.proxy>>, user: MatrixUser, room: string, body: string) {
  const token = user.client.getAccessToken()!;
  const shares: [string, object][] = [];
  proxy.rule = ({ url, body }) => {
    if (!url.includes('/sendToDevice/')) return undefined;
    shares.push([url.replace('/_matrix/client/v3', ''), JSON.parse(body)]);
    return { status: 200, body: '{}' };
  };
  await user.act((client) => client.getCrypto()!.forceDiscardSession(room));
  const id = await user.says(room, body);
  proxy.rule = undefined;
  return { id, sendKey: () => Promise.all(shares.map(([path, share]) => rig.api(token, 'PUT', path, share))) };
}

test('the first sync is history, but an invitation in it is not', async () => {
  const [account, ada] = await Promise.all([rig.register('bot'), rig.person('ada')]);
  const old = await ada.createsDm(account.userId, { encrypted: false });
  await rig.api((await rig.newToken(account)).access_token, 'POST', `/rooms/${old}/join`, {});
  await ada.says(old, 'long ago');
  const open = await ada.createsDm(account.userId);

  const bot = await rig.startBot({ account });
  expect(bot.incoming).toHaveLength(2);
  expect(bot.incoming).toContainEqual({ kind: 'invite', room: open, sender: ada.id });
  expect(bot.incoming).toContainEqual({ kind: 'room', room: old, facts: expect.objectContaining({ encrypted: false }) });
  await bot.hears(await ada.says(old, 'today'));
  expect(bot.bodies()).toEqual(['today']);
});

test.each([
  { encrypted: true, between: 2 },
  { encrypted: false, between: 60 },
])(
  'what was said before the invitation is history, and what came before the join is not (%j)',
  async ({ encrypted, between }) => {
    const [bot, ada] = await Promise.all([rig.startBot(), rig.person('ada')]);
    const room = await ada.createsRoom({ encrypted });
    await ada.says(room, 'before the invitation');
    await ada.invites(room, bot.id);
    const said = Array.from({ length: between }, (_, at) => `between ${at}`);
    for (const body of said) await ada.says(room, body);
    await bot.transport.join(room);
    await bot.hears(await ada.says(room, 'after'));

    bot.clock.skip(6 * MINUTE);
    await bot.hears(await ada.says(room, 'later'));
    expect(bot.bodies()).toEqual([...said, 'after', 'later']);
    expect(bot.incoming.map((each) => each.kind).filter((kind) => kind !== 'event')).toEqual(['invite', 'room']);
  },
);

test('a bot that was put out and asked back while down leaves the time between alone', async () => {
  const [bot, ada] = await Promise.all([rig.startBot(), rig.person('ada')]);
  const room = await ada.createsRoom({ invite: [bot.id], encrypted: false });
  await bot.transport.join(room);
  await bot.hears(await ada.says(room, 'first stay'));
  const next = await bot.successor();
  await ada.act((client) => client.kick(room, bot.id));
  await ada.says(room, 'behind its back');
  await ada.act((client) => client.invite(room, bot.id));

  await next.start();
  expect(next.incoming).toEqual([
    { kind: 'room', room, facts: undefined },
    { kind: 'invite', room, sender: ada.id },
  ]);
  await next.transport.join(room);
  await next.hears(await ada.says(room, 'second stay'));
  expect(next.bodies()).toEqual(['second stay']);
});

test('a gap that cannot be paged holds up its own room only, across a restart, and is stored masked', async () => {
  const proxy = await rig.proxy();
  const [bot, ada] = await Promise.all([rig.startBot({ homeserver: proxy.url }), rig.person('ada')]);
  const [busy, quiet] = [await rig.dmWith(bot, ada, { encrypted: false }), await rig.dmWith(bot, ada)];
  await bot.hears(await ada.says(busy, 'heard'));
  const second = await bot.successor();
  const said = Array.from({ length: 55 }, (_, at) => `${at} sk-secret`);
  let last = '';
  for (const body of said) last = await ada.says(busy, body);
  const edit = {
    'm.new_content': { msgtype: 'm.text', body: 'sk-secret' },
    'm.relates_to': { rel_type: 'm.replace', event_id: last },
  };
  await ada.says(busy, 'edit', { content: edit });

  proxy.rule = ({ url }) => (url.includes('/messages') ? { status: 500, body: '' } : undefined);
  await second.start();
  await second.hears(await ada.says(quiet, 'elsewhere'));
  expect(second.bodies()).toEqual(['elsewhere']);
  const stored = JSON.stringify(await bot.store.db.selectFrom('matrix_inbox').selectAll().execute());
  expect(stored).toContain('54 [masked]');
  expect(stored).not.toContain('sk-secret');

  const third = await second.successor();
  proxy.rule = undefined;
  await third.start();
  expect(third.bodies()).toEqual([...said.map((body) => body.replace('sk-secret', '[masked]')), 'edit']);
});

test('an event that the intake fails on comes again, before those after it', async () => {
  const [bot, ada] = await Promise.all([rig.startBot(), rig.person('ada')]);
  const room = await rig.dmWith(bot, ada);
  await bot.hears(await ada.says(room, 'one'));
  const { accept } = bot.intake;
  bot.intake.accept = () => Promise.reject(new Error('disk full'));
  await ada.says(room, 'two');
  const three = await ada.says(room, 'three');
  await until(() => bot.logged.some((line) => line.includes('disk full')));
  bot.intake.accept = accept;
  await bot.hears(three);
  expect(bot.bodies()).toEqual(['one', 'two', 'three']);
});

test('a message that was redacted while the bot was down is neither delivered nor reported', async () => {
  const [bot, ada] = await Promise.all([rig.startBot(), rig.person('ada')]);
  const room = await rig.dmWith(bot, ada);
  await bot.hears(await ada.says(room, 'heard'));
  const next = await bot.successor();
  await ada.redacts(room, await ada.says(room, 'oops'));
  await next.start();
  next.clock.skip(6 * MINUTE);
  await next.hears(await ada.says(room, 'later'));
  expect(next.incoming).toMatchObject([{ type: 'm.room.redaction' }, { content: { body: 'later' } }]);
});

describe('an event whose key is late', () => {
  async function late() {
    const proxy = await rig.proxy();
    const [bot, ada] = await Promise.all([rig.startBot(), rig.register('ada').then((account) => rig.login(account, proxy.url))]);
    const room = await rig.dmWith(bot, ada);
    await bot.hears(await ada.says(room, 'on time'));
    const { id, sendKey } = await saysWithLateKey(proxy, ada, room, 'late');
    /** Resolves once the bot has dealt with all that came before. */
    const settle = async (listener: typeof bot) => {
      for (const _ of [1, 2])
        await listener.hears(await ada.reacts(room, await ada.redacts(room, await ada.reacts(room, id, 'a')), 'b'));
    };
    await settle(bot);
    const about = (listener: typeof bot) =>
      listener.incoming.filter((each) => 'id' in each && each.id === id).map((each) => each.kind);
    return { bot, ada, room, id, sendKey, settle, about };
  }

  test('is delivered when the key comes, and not reported', async () => {
    const { bot, id, sendKey, settle, about } = await late();
    bot.clock.skip(4 * MINUTE);
    await settle(bot);
    expect(about(bot)).toEqual([]);
    await sendKey();
    expect(await bot.hears(id)).toMatchObject({ content: { body: 'late' } });
    bot.clock.skip(2 * MINUTE);
    await settle(bot);
    expect(about(bot)).toEqual(['event']);
  });

  test('is reported once after five minutes, and still follows its key after a restart', async () => {
    const { bot, ada, room, id, sendKey, settle, about } = await late();
    bot.clock.skip(5 * MINUTE);
    const report = await until(() => bot.incoming.find((each) => each.kind === 'undecryptable'));
    expect(report).toEqual({ kind: 'undecryptable', room, id, sender: ada.id, sentAt: expect.any(Number) });

    const next = await (await bot.successor()).start();
    next.clock.skip(10 * MINUTE);
    await settle(next);
    await sendKey();
    expect(await next.hears(id)).toMatchObject({ encryption: { late: true } });
    expect([about(bot), about(next)]).toEqual([['undecryptable'], ['event']]);
  });

  test('is delivered, and not reported, if the key was stored and the news of it was lost', async () => {
    const { bot, ada, room, id, sendKey, about } = await late();
    const loses = `when new.item like '%"kind":"key"%' begin select raise(ignore); end`;
    await sql.raw(`create trigger lost before insert on matrix_inbox ${loses}`).execute(bot.store.db);
    await sendKey();
    await bot.hears(await ada.says(room, 'with that key'));
    expect(about(bot)).toEqual([]);
    bot.clock.skip(5 * MINUTE);
    await bot.hears(id);
    expect(about(bot)).toEqual(['event']);
  });

  test('is dropped if it is redacted first', async () => {
    const { bot, ada, room, id, sendKey, settle, about } = await late();
    await bot.hears(await ada.redacts(room, id));
    await sendKey();
    await bot.hears(await ada.says(room, 'with that key'));
    bot.clock.skip(6 * MINUTE);
    await settle(bot);
    expect(about(bot)).toEqual([]);
  });
});

test("a member's copy of another's ciphertext is not taken for a message", async () => {
  const [bot, ada, bob] = await Promise.all([rig.startBot(), rig.person('ada'), rig.person('bob')]);
  const room = await ada.createsRoom({ invite: [bot.id, bob.id] });
  await Promise.all([bot.transport.join(room), bob.joins(room)]);
  const original = await ada.says(room, 'mine');
  const { raw } = await bob.waitFor((event) => event.id === original);
  await rig.api(bob.client.getAccessToken()!, 'PUT', `/rooms/${room}/send/m.room.encrypted/copy`, raw.content);
  await rig.api(bob.client.getAccessToken()!, 'PUT', `/rooms/${room}/send/m.room.encrypted/junk`, { session_id: 7 });
  await bot.hears(await ada.says(room, 'end'));
  expect(bot.bodies()).toEqual(['mine', 'end']);
});

test('content that cannot be masked is left out, and stops nothing', async () => {
  const [bot, ada] = await Promise.all([rig.startBot(), rig.person('ada')]);
  const room = await rig.dmWith(bot, ada, { encrypted: false });
  bot.intake.mask = (content) => ({ body: (content.body as string).trim() });
  const bodiless = await ada.sends(room, 'm.reaction', { note: 'sk-secret' });
  await bot.hears(await ada.says(room, 'next'));
  expect((await bot.hears(bodiless)).content).toEqual({});
  expect(bot.fatal).toEqual([]);
});
