import { HOUR } from '../../../core/clock.ts';
import { ANSWER, ada, dm, endings, keys, statusOf, waits, world } from './waits.ts';

describe('merging', () => {
  test('different requests that share an app get one new card, and each its own answer', async () => {
    const first = await ada.says('list my widgets');
    world.clock.jump(1);
    const second = await ada.says('count my widgets and list my letters');
    expect(statusOf(dm.cards[0])).toEqual([expect.stringContaining('Moved to my newer card')]);
    expect(dm.cards[1].content['space.ag2.connector'].toolkits).toEqual([{ slug: 'acme' }, { slug: 'birch' }]);
    await ada.connects('acme');
    await ada.connects('birch');
    expect([dm.answersTo(first), dm.answersTo(second)]).toEqual([
      [expect.stringMatching(/Found/)],
      [expect.stringMatching(/Counted/)],
    ]);
    const [, { id }] = await waits();
    expect((await keys()).filter((key) => key.includes(':answer'))).toEqual([`${id}:answer`, `${id}:answer:2`]);
  });

  test.each([
    ['list my widgets', 'List  my widgets?', 1],
    ['list my widgets', 'ｌｉｓｔ my widgets。', 1],
    ['make a widgets called 会议', 'make a widgets called 会议', 1],
    ['make a widgets called 会议', 'make a widgets called 午餐', 2],
    ['make a widgets called C++', 'make a widgets called C#', 2],
  ])('"%s" and "%s" get %i answer(s)', async (one, other, count) => {
    const requests = [await ada.says(one), await ada.says(other)];
    await ada.signsIn('acme', { levels: { reads: 'allow', writes: 'allow' } });
    expect(requests.flatMap((request) => dm.answersTo(request))).toHaveLength(count);
  });

  test('the older card’s link still works', async () => {
    const first = await ada.says('list my widgets');
    const token = ada.newestToken;
    await ada.says('count my widgets');
    await ada.signsIn('acme', { token });
    expect(dm.answersTo(first)).toEqual([ANSWER]);
  });

  test('waits stay apart with no app in common, past five apps, in other rooms, and between a switch and a connect', async () => {
    await ada.says('!connect acme birch cedar');
    await ada.says('!connect fir');
    await ada.says('!connect acme', { in: world.room([ada, world.gus]) });
    expect(await endings()).toEqual([null, null, null]);
    await ada.says('!cancel');
    await ada.says('!connect acme birch cedar');
    await ada.says('!connect cedar dune elm fir');
    await ada.connects('acme');
    await ada.says('!switch acme');
    expect((await endings()).filter((ending) => ending === 'superseded')).toEqual([]);
  });

  test('a merged wait that times out tells each request', async () => {
    const requests = [await ada.says('list my widgets'), await ada.says('count my widgets')];
    await world.passes(HOUR);
    expect(requests.map((request) => dm.answersTo(request).length)).toEqual([1, 1]);
  });
});

describe('cancelling', () => {
  test.each(['!cancel', 'never mind'])('"%s" ends the wait, the card says so, and its link is dead', async (word) => {
    const request = await ada.says('list my widgets');
    expect(await ada.asks(word)).toBe('Cancelled: Acme.');
    expect(statusOf(dm.cards[0])).toEqual(['✖️ Cancelled.']);
    await expect(ada.signsIn('acme')).rejects.toMatchObject({ code: 'link_unusable' });
    await ada.connects('acme');
    await world.passes(HOUR);
    expect(dm.answersTo(request)).toEqual([]);
    expect(await ada.asks(word)).toBe('There is nothing to cancel.');
  });

  test.each([
    ['in reply to its card', () => ['cancel', { replyTo: dm.cards[2].id }]],
    ['in reply to a card that has moved', () => ['cancel', { replyTo: dm.cards[1].id }]],
    ['in reply to its request', (request) => ['cancel that', { replyTo: request }]],
    ['with its app’s name', () => ['!cancel birch']],
  ])('%s it ends that wait only', async (_, saying) => {
    await ada.says('list my widgets');
    const request = await ada.says('list my letters');
    await ada.says('count my letters');
    expect(await ada.asks(...saying(request))).toBe('Cancelled: Birch.');
    expect((await endings()).toSorted()).toEqual(['cancelled', null, 'superseded']);
  });

  test('redacting the only request cancels its wait, and its text is gone', async () => {
    await ada.redacts(await ada.says('list my widgets'));
    expect([await endings(), dm.messages.length]).toEqual([['cancelled'], 1]);
    expect(JSON.stringify(await world.store.db.selectFrom('tasks').selectAll().execute())).not.toContain('widgets');
  });

  test('redacting one of two requests leaves the other', async () => {
    const [first, second] = [await ada.says('count my widgets'), await ada.says('list my widgets')];
    await ada.redacts(first);
    await ada.signsIn('acme');
    expect([dm.answersTo(first), dm.answersTo(second)]).toEqual([[], [ANSWER]]);
  });

  test('redacting a request leaves its repeat standing', async () => {
    const [first, repeat] = [await ada.says('list my widgets'), await ada.says('list my widgets')];
    await ada.redacts(first);
    await ada.signsIn('acme');
    expect([dm.answersTo(first), dm.answersTo(repeat)]).toEqual([[], [ANSWER]]);
  });

  test('a request that is redacted while it runs makes no further call and gets no answer', async () => {
    await ada.connects('acme', { levels: { reads: 'allow', writes: 'allow' } });
    let release;
    world.service.intercept = () => new Promise((resolve) => (release = resolve));
    const request = ada.sends('list my widgets and make a widgets called x');
    await world.until(() => release);
    const redacted = ada.redacts(request);
    await world.sync();
    release();
    await redacted;
    expect([dm.fromBot, world.service.writes()]).toEqual([[], []]);
  });
});
