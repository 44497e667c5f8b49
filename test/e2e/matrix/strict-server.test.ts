import { setTimeout as sleep } from 'node:timers/promises';
import { text, until, useRig } from './rig.ts';

const rig = useRig({
  rateLimits: 'default',
  settings: { nonrefreshable_access_token_lifetime: '4s', default_room_version: '12' },
});

/** Plain requests only, on a token that does not expire so soon. */
async function roomWith(bot: string) {
  const { userId, password } = await rig.register('ada');
  const login = { type: 'm.login.password', identifier: { type: 'm.id.user', user: userId }, password, refresh_token: true };
  const { access_token } = await rig.api(undefined, 'POST', '/login', login);
  const { room_id: room } = await rig.api(access_token, 'POST', '/createRoom', { invite: [bot] });
  return { room, says: (body: string) => rig.api(access_token, 'PUT', `/rooms/${room}/send/m.room.message/${body}`, text(body)) };
}

test('a 429 comes back at once with its delay, and the same transaction id then goes through', async () => {
  const proxy = await rig.proxy();
  const bot = await rig.startBot({ homeserver: proxy.url });
  const { room } = await roomWith(bot.id);
  await bot.transport.join(room);
  const statuses: number[] = [];
  proxy.rule = async ({ url, forward }) => {
    const answer = await forward();
    if (url.includes('/send/')) statuses.push(answer.status);
    return answer;
  };
  let failure: any;
  let count = 0;
  while (!failure && count < 40)
    failure = await bot.transport.send(room, text('hi'), `t${++count}`).then(
      () => undefined,
      (error) => error,
    );
  expect(failure).toMatchObject({ kind: 'rate_limited' });
  expect(failure.retryAfter).toBeGreaterThan(0);
  expect(statuses.filter((status) => status === 429)).toHaveLength(1);

  await sleep(failure.retryAfter + 10);
  expect(await bot.transport.find(room, `t${count}`, 0)).toBeUndefined();
  expect(await bot.transport.send(room, text('hi'), `t${count}`)).toBe(await bot.transport.find(room, `t${count}`, 0));
});

test('an expired token is replaced on the same device, while running and at a start', async () => {
  const proxy = await rig.proxy();
  const bot = await rig.startBot({ homeserver: proxy.url });
  const { room, says } = await roomWith(bot.id);
  await bot.transport.join(room);
  const sent = await bot.transport.send(room, text('hi'), 'one');
  const logins = () => proxy.seen.filter(({ url }) => url.endsWith('/login')).length;
  const before = logins();
  await until(async () => (await Promise.all([1, 2, 3].map(() => bot.transport.room(room)))) && logins() > before);
  expect(logins()).toBe(before + 1);
  await bot.hears((await says('still-there')).event_id);

  const next = await bot.successor();
  await sleep(4100);
  await next.start();
  expect(next.transport.deviceId).toBe(bot.transport.deviceId);
  expect(await next.transport.send(room, text('hi'), 'one')).toBe(sent);
  expect(bot.fatal).toEqual([]);
});

test('with no password, an expired token is fatal, once', async () => {
  const proxy = await rig.proxy();
  const account = await rig.register('bot');
  const login = { type: 'm.login.password', identifier: { type: 'm.id.user', user: account.userId }, password: account.password };
  const { access_token: accessToken } = await rig.api(undefined, 'POST', '/login', { ...login, refresh_token: true });
  const bot = await rig.startBot({ account, homeserver: proxy.url, password: undefined, accessToken });
  // Said by the proxy, since a token of four seconds might not outlast the start.
  proxy.rule = () => ({ status: 401, body: JSON.stringify({ errcode: 'M_UNKNOWN_TOKEN', soft_logout: true }) });
  const results = await Promise.allSettled([bot.transport.join('!a'), bot.transport.room('!b')]);
  expect(results).toMatchObject([{ reason: { kind: 'transient' } }, { reason: { kind: 'transient' } }]);
  expect(bot.fatal.map((error) => error.message)).toEqual([expect.stringContaining('no longer accepts matrix.access_token')]);
});

test('the bot makes a DM of room version 12, whose id names no server', async () => {
  const [bot, ada] = await Promise.all([rig.startBot(), rig.register('ada')]);
  const room = await bot.transport.createDm(ada.userId);
  expect(room).not.toContain(':');
  expect(await bot.transport.room(room)).toMatchObject({ members: [ada.userId, bot.id], history: 'invited', encrypted: true });
  expect(await bot.transport.send(room, text('hi'), 'one')).toBe(await bot.transport.find(room, 'one', 0));
});
