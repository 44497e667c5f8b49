import { endWaitIfDue } from '../../../bot/handlers/waits/end-wait.ts';
import { endedWaits, openWaits } from '../../../bot/state/waits.ts';
import { mintPath } from '../../../connections/sign-in/links.ts';
import { resetWorkspace } from '../../../connections/workspaces.ts';
import { DAY, HOUR, MINUTE } from '../../../core/clock.ts';
import { tokenIn } from '../../support/world-people.ts';
import { ANSWER, ada, dm, endings, keys, statusOf, waits, world } from './waits.ts';

const reads = () => world.service.seen.filter(({ path }) => path.includes('/things'));

/** Signs in while the bot's jobs are not running, as when it goes down right afterwards. */
async function signsInUnnoticed() {
  await world.bot.stop();
  await ada.signsIn('acme');
}

/** Opens a link after its wait has timed out, and signs in on the one that the page gives in its place. */
async function signsInLate(token, app = 'acme') {
  await world.passes(40 * MINUTE);
  const { link } = await world.connections.signIn.visit(token, await ada.browser());
  await ada.signsIn(app, { token: (await world.store.write((tx) => mintPath(tx, link))).split('/')[2] });
}

describe('claiming', () => {
  test('"done" right after signing in gets one answer', async () => {
    const request = await ada.says('list my widgets');
    await Promise.all([ada.signsIn('acme'), ada.says('done')]);
    expect(dm.answersTo(request)).toEqual([ANSWER]);
  });

  test('an owner who writes first has the waiting request answered first, and once', async () => {
    const request = await ada.says('list my widgets');
    await world.bot.stop();
    await ada.says('!timezone');
    await ada.says('done');
    await ada.signsIn('acme');
    await world.store.db
      .updateTable('jobs')
      .set({ due_at: world.clock.now() + 1 })
      .where('key', '=', ada.id)
      .execute();
    await world.restart();
    await world.passes(MINUTE);
    expect(await endings()).toEqual(['claim']);
    expect(dm.texts.slice(1)).toEqual([ANSWER, expect.stringMatching(/time zone/)]);
    expect(dm.answersTo(request)).toHaveLength(1);
  });

  test.each([
    'done',
    'Connected!',
    'ok, I’m signed in now',
    'I connected it',
    'I signed in to Acme',
    'the link expired',
    'send me a new link',
  ])('"%s" too early gets a reminder with a fresh link, and the wait stays', async (word) => {
    const request = await ada.says('list my widgets');
    await world.passes(20 * MINUTE);
    expect(await ada.asks(word)).toMatch(/^I still can’t see Acme\./);
    await ada.signsIn('acme', { token: tokenIn(dm.last) });
    expect(dm.answersTo(request)).toEqual([ANSWER]);
  });

  test('"done" after the resume gets no second answer, for 30 minutes', async () => {
    await ada.says('list my widgets');
    await ada.signsIn('acme');
    expect(dm.repliesTo(await ada.says('done'))).toEqual([]);
    expect(await endedWaits(world.store.db, ada.id, world.clock.now(), ['connected', 'claim'])).toHaveLength(1);
    await world.passes(30 * MINUTE);
    expect(await ada.asks('done')).toMatch(/wasn’t waiting/);
  });

  test('a request repeated while its resume runs is answered once, and asked afterwards it is new', async () => {
    const request = await ada.says('list my widgets');
    let release;
    world.service.intercept = ({ path }) => (path.includes('things') ? new Promise((resolve) => (release = resolve)) : undefined);
    await ada.submits('acme');
    await world.until(() => release);
    const repeat = ada.sends('List my widgets!');
    await world.sync();
    world.service.intercept = undefined;
    release();
    await world.settle();
    expect([dm.answersTo(request), dm.repliesTo(repeat), reads().length]).toEqual([[ANSWER], [], 1]);
    expect(await ada.asks('list my widgets')).toBe('Found: secret acme data of ada');
  });

  test('connecting by another route ends every wait that it completes, and no other', async () => {
    const room = world.room([ada, world.gus]);
    const requests = [
      await ada.says('list my widgets'),
      await ada.says('count my widgets', { in: room }),
      await ada.says('list my letters'),
    ];
    await ada.connects('acme');
    expect(requests.map((request) => dm.answersTo(request).length)).toEqual([1, 1, 0]);
  });
});

describe('time', () => {
  test('after 30 minutes there is one note, which rings, and asking again starts afresh', async () => {
    const request = await ada.says('list my widgets');
    await world.passes(30 * MINUTE - 1);
    expect(dm.fromBot).toHaveLength(1);
    await world.passes(1);
    expect(dm.answersTo(request)).toEqual([expect.stringMatching(/^I waited 30 minutes for Acme/)]);
    expect(dm.last.content).toMatchObject({ msgtype: 'm.text', 'm.mentions': { user_ids: [ada.id] } });
    expect(statusOf(dm.cards[0])).toEqual([expect.stringContaining('Timed out')]);
    expect(await keys()).toContain(`${(await waits())[0].id}:timeout`);
    const again = await ada.says('list my widgets');
    await ada.signsIn('acme');
    expect(dm.answersTo(again)).toEqual([ANSWER]);
    expect(dm.answersTo(request)).toHaveLength(1);
  });

  test('being connected beats a deadline that has just passed', async () => {
    const request = await ada.says('list my widgets');
    await world.bot.stop();
    world.clock.jump(31 * MINUTE);
    await ada.connects('acme');
    await world.restart();
    expect(dm.answersTo(request)).toEqual([ANSWER]);
  });

  test('a sign-in made in time is answered however long the bot was down', async () => {
    const request = await ada.says('list my widgets');
    await signsInUnnoticed();
    world.clock.jump(20 * DAY);
    await world.restart();
    expect(dm.answersTo(request)).toEqual([ANSWER]);
  });

  test.each([
    [6 * HOUR - 1, 'timeout', 3],
    [6 * HOUR, 'expired', 1],
  ])('found %i ms past its deadline, a wait ends in %s', async (late, ending, events) => {
    await ada.says('list my widgets');
    world.kill();
    world.clock.jump(30 * MINUTE + late);
    await world.restart();
    expect([await endings(), dm.fromBot.length]).toEqual([[ending], events]);
  });

  test.each([
    ['yes', ['Found: secret acme data of ada']],
    ['no', []],
  ])('a sign-in after the timeout brings an offer, and "%s" settles it', async (word, more) => {
    const request = await ada.says('list my widgets');
    await signsInLate(ada.newestToken);
    expect(dm.last.content.body).toMatch(/^Acme is connected\.\n\nShall I still do this\?[\s\S]+list my widgets$/);
    expect(reads()).toEqual([]);
    await ada.says(word);
    expect(dm.answersTo(request).slice(2)).toEqual(more);
    expect(await ada.asks('yes')).toMatch(/Nothing is waiting/);
  });

  test('a late sign-in through a card that has moved brings the offer too', async () => {
    await ada.says('list my widgets');
    const older = ada.newestToken;
    await ada.says('count my widgets');
    await signsInLate(older);
    expect(dm.last.content.body).toMatch(/Shall I still do this\?[\s\S]+list my widgets[\s\S]+count my widgets/);
  });

  test('a request that had written before it waited says so, and is not offered again', async () => {
    await ada.connects('acme', { levels: { reads: 'allow', writes: 'allow' } });
    await ada.connects('birch');
    world.service.intercept = ({ path }) => (path.startsWith('/birch/') ? { status: 401 } : undefined);
    const request = await ada.says('make a widgets called x and list my letters');
    world.service.intercept = undefined;
    await signsInLate(ada.newestToken, 'birch');
    expect(dm.answersTo(request)).toEqual([expect.stringMatching(/^I waited[\s\S]+before that step stands\.$/)]);
    await ada.says('yes');
    expect(world.service.writes()).toHaveLength(1);
  });

  test('"done" after a timeout is answered, though an earlier wait was resumed', async () => {
    await ada.says('list my letters');
    await world.passes(20 * MINUTE);
    await ada.says('list my widgets');
    await ada.signsIn('acme');
    await world.passes(11 * MINUTE);
    expect(await ada.asks('done')).toMatch(/wasn’t waiting/);
  });

  test('an ended wait, its request and its answer are kept for 7 days', async () => {
    await ada.says('list my widgets');
    await ada.signsIn('acme');
    const kept = async () => {
      const tables = ['waits', 'tasks', 'endings', 'cards', 'outbox', 'links', 'link_tokens', 'calls'];
      const counts = await Promise.all(tables.map((table) => world.store.db.selectFrom(table).selectAll().execute()));
      return tables.filter((_, position) => counts[position].length > 0);
    };
    await world.passes(7 * DAY - HOUR);
    expect(await kept()).toEqual(['waits', 'tasks', 'endings', 'cards', 'outbox', 'links', 'link_tokens']);
    await world.passes(2 * HOUR);
    expect(await kept()).toEqual([]);
  });
});

describe('the workspace', () => {
  test('one that is reset gets a note and no data', async () => {
    const request = await ada.says('list my widgets');
    const workspace = await ada.workspace();
    await world.store.write((tx) => resetWorkspace(tx, workspace));
    await ada.connects('acme');
    expect(dm.answersTo(request)).toEqual([expect.stringMatching(/workspace has changed/)]);
    expect([await endings(), reads()]).toEqual([['user_changed'], []]);
    expect(await keys()).toContain(`${(await waits())[0].id}:account`);
  });

  test('one that cannot be confirmed gets a note and no data', async () => {
    const request = await ada.says('list my widgets');
    await signsInUnnoticed();
    await world.restart({ config: { owners: [world.bob.id] } });
    expect(dm.answersTo(request)).toEqual([expect.stringMatching(/couldn’t confirm/)]);
    expect([await endings(), reads()]).toEqual([['unverified'], []]);
  });

  test('the link of somebody who is no owner any more says so, and not to ask again', async () => {
    await ada.says('list my widgets');
    const [token, session] = [ada.newestToken, await ada.browser()];
    await world.restart({ config: { owners: [world.bob.id] } });
    expect(await world.connections.signIn.visit(token, session)).toEqual({ kind: 'unusable', why: 'no_owner' });
  });

  test('a resume that finds the app disconnected again says so, with a card', async () => {
    const request = await ada.says('list my widgets');
    await signsInUnnoticed();
    // The wait ends, and the account goes before its resume runs.
    await world.store.write(async (tx) => {
      await endWaitIfDue(
        tx,
        { settings: { people: { owners: [ada.id], team: [], collaborators: [] } } } as any,
        (await openWaits(tx.db, ada.id))[0],
      );
      await tx.db.deleteFrom('accounts').execute();
    });
    await world.restart();
    expect(dm.cards[1].content.body).toMatch(/^Acme is no longer connected\./);
    expect(
      (await keys()).filter((key) => /connect-card(:\d)?$/.test(key)).map((key) => key.split(':').slice(1).join(':')),
    ).toEqual(['connect-card', 'connect-card:2']);
    await ada.signsIn('acme');
    expect(dm.answersTo(request)).toEqual([ANSWER]);
  });
});
