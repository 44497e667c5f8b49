import { MatrixFailure } from '../../../bot/transport.ts';
import { beginPairing, sessionByCookie } from '../../../connections/sign-in/sessions.ts';
import { MINUTE } from '../../../core/clock.ts';
import { longCodeOf, longIdOf } from '../../../core/pairing-codes.ts';
import { eachInAWorld } from '../../support/world.ts';
import { tokenIn } from '../../support/world-people.ts';

let world, ada, dm;
eachInAWorld({}, (each) => {
  world = each;
  ada = world.ada;
  dm = ada.dm;
});

describe('a link', () => {
  test('is given back after a wrong key, and spent by the right one', async () => {
    await ada.says('list my widgets');
    const token = ada.newestToken;
    world.service.revoked.add('wrong');
    await expect(ada.signsIn('acme', { account: 'wrong' })).rejects.toMatchObject({ code: 'rejected' });
    await ada.signsIn('acme', { token });
    await expect(ada.signsIn('acme', { token, account: 'other' })).rejects.toMatchObject({ code: 'link_unusable' });
  });

  test('is used once when two tabs submit it together', async () => {
    await ada.says('list my widgets');
    const results = await Promise.allSettled([ada.submits('acme'), ada.submits('acme', { account: 'other' })]);
    expect(results.map(({ status }) => status).sort()).toEqual(['fulfilled', 'rejected']);
  });

  test('connects nothing for another owner', async () => {
    await ada.says('list my widgets');
    await expect(world.bob.signsIn('acme', { token: ada.newestToken })).rejects.toMatchObject({ code: 'link_unusable' });
  });

  test('lives 15 minutes from its delivery, however late that is', async () => {
    const until = world.clock.now() + 10 * MINUTE;
    world.matrix.faults.before = () => {
      if (world.clock.now() < until) throw new MatrixFailure('rate_limited', 'slow down', 10 * MINUTE);
    };
    await ada.says('list my widgets');
    await world.passes(24 * MINUTE);
    const visit = async (session?) => (await world.connections.signIn.visit(tokenIn(dm.cards[0]), session)).kind;
    expect(await visit()).toBe('pair');
    await world.passes(MINUTE);
    expect(await visit()).toBe('unusable');
    expect(await visit(await ada.browser())).toBe('renew');
    await expect(ada.signsIn('acme')).rejects.toMatchObject({ code: 'link_unusable' });
  });

  test('takes no secret in clear', async () => {
    await ada.says('list my widgets');
    const form = { app: 'acme', method: 'key', key: 'k', levels: { reads: 'allow', writes: 'ask' }, fields: {}, secrets: {} };
    for (const where of ['fields', 'secrets']) {
      const refusal = await world.connections.signIn
        .submitKey(ada.newestToken, await ada.browser(), { ...form, [where]: { api_key: 'key-ada' } })
        .catch((error) => error);
      expect(refusal.message).toMatch(/^API key came unsealed/);
      expect(refusal.message).not.toContain('key-ada');
    }
    expect(world.service.seen).toEqual([]);
  });
});

describe('a pairing code', () => {
  const codeFor = async () => {
    await ada.says('list my widgets');
    const { link } = await world.connections.signIn.visit(ada.newestToken, undefined);
    const { cookie, session } = await world.store.write((tx) => beginPairing(tx, 'Safari on iOS', link));
    return { code: session.code, owner: async () => (await sessionByCookie(world.store.db, cookie, world.clock.now()))?.owner };
  };

  test.each([
    (code) => code,
    (code) => code.toLowerCase().replace('-', ''),
    (code) => ` ${code.replace('-', ' – ')}.`,
    (code) => code.replace('-', ' '),
  ])('is taken however it is typed (%#), and the confirmation repeats the link', async (typed) => {
    const { code, owner } = await codeFor();
    expect(await ada.asks(typed(code))).toMatch(
      /^Safari on iOS is signed in as you\. For 30 days[\s\S]+!signout[\s\S]+\/connect\//,
    );
    expect(await owner()).toBe(ada.id);
    await ada.signsIn('acme', { token: tokenIn(dm.last) });
    await world.passes(30 * 24 * 60 * MINUTE);
    expect(await owner()).toBeUndefined();
  });

  test('pairs nothing when it comes from another owner, a guest, a shared room, or too late', async () => {
    const { code, owner } = await codeFor();
    const room = world.room([ada, world.gus]);
    expect(await world.bob.asks(code)).toMatch(/don’t know that code/);
    await world.gus.says(code);
    await ada.says(code, { in: room });
    expect(room.fromBot).toEqual([]);
    expect(await owner()).toBeNull();
    await world.passes(15 * MINUTE);
    expect(await ada.asks(code)).toMatch(/don’t know that code/);
  });

  test('that is long is not mistaken for a key', async () => {
    const code = longCodeOf(longIdOf('a cookie'), world.clock.now());
    expect(await ada.asks(code.toLowerCase())).toMatch(/^A browser is signed in as you/);
    expect((await sessionByCookie(world.store.db, 'a cookie', world.clock.now()))?.owner).toBe(ada.id);
  });

  test('is limited in tries', async () => {
    const { code, owner } = await codeFor();
    for (let tries = 0; tries < 5; tries++) await ada.says('AAAA-2222');
    expect(await ada.asks(code)).toMatch(/wait ten minutes/);
    await world.passes(10 * MINUTE);
    await ada.says(code);
    expect(await owner()).toBe(ada.id);
    expect(await ada.asks('!signout')).toMatch(/signed out your browser/);
    expect(await owner()).toBeUndefined();
  });
});
