import { checkRules } from '../../../app/commands/doctor/rules.ts';
import { closePast } from '../../../app/operator/close-past.ts';
import { readCounts } from '../../../app/operator/counts.ts';
import { Metrics } from '../../../app/process/metrics.ts';
import { RuleMessages } from '../../../bot/outbox/rule-messages.ts';
import { listAccounts } from '../../../connections/accounts/accounts.ts';
import { disconnect } from '../../../connections/accounts/disconnect.ts';
import { resetWorkspace } from '../../../connections/workspaces.ts';
import { DAY, HOUR, MINUTE } from '../../../core/clock.ts';
import { eachInAWorld, type World } from '../../support/world.ts';
import { isDownFor, livesThrough, unprompted } from './rig.ts';

let world: World;
let ada, dm;
eachInAWorld({}, (each) => ([world, ada, dm] = [each, each.ada, each.ada.dm]));
beforeEach(() => ada.says('!timezone Europe/Berlin'));

const ALLOW = { reads: 'allow', writes: 'allow' };
const card = () => dm.approvals.at(-1).content.body;
const found = () => unprompted(dm).filter((text) => text.includes('Found'));
const made = () => world.service.writes().map(({ body }) => JSON.parse(body).name);

describe('a standing request', () => {
  test('for an app that is not connected gets a card, is set after the sign-in, and runs each day', async () => {
    const request = await ada.says('list my widgets every day at 11am');
    await ada.signsIn('acme');
    expect(dm.answersTo(request)).toEqual([expect.stringContaining('Every day at 11:00. Next: Tue 12 Jan, 11:00.')]);
    await livesThrough(world, DAY + 2 * HOUR);
    expect(found()).toEqual(Array(2).fill(expect.stringContaining('secret acme data of ada')));
  });

  test('runs once after days of downtime', async () => {
    await ada.connects('acme');
    await ada.says('every day at 11am list my widgets');
    await isDownFor(world, 5 * DAY);
    expect(found()).toEqual([expect.stringContaining('This is late')]);
  });

  test('at ask gets one card, which approves its reads from then on', async () => {
    await ada.connects('acme', { levels: { reads: 'ask', writes: 'ask' } });
    const calls = world.service.seen.length;
    await ada.says('list my widgets every hour');
    expect(card()).toMatch(/Every hour.*Acme as ada@acme.example, without asking you each time/s);
    expect(world.service.seen).toHaveLength(calls);
    await ada.says('yes');
    await livesThrough(world, 2 * HOUR);
    expect(found()).toHaveLength(2);
    expect(dm.approvals).toHaveLength(1);
  });

  test('whose tool has been put at ask since pauses and asks, and at deny pauses and says so once', async () => {
    await ada.connects('acme');
    await ada.says('list my widgets every hour');
    await ada.says('!level acme_list ask');
    await livesThrough(world, HOUR);
    expect(card()).toContain('Rule 1 is paused');
    await ada.says('yes');
    await livesThrough(world, HOUR);
    expect(found()).toHaveLength(1);
    await ada.says('!level acme_list deny');
    await livesThrough(world, 3 * HOUR);
    expect(found()).toHaveLength(1);
    expect(unprompted(dm).filter((text) => text.includes('at deny'))).toEqual([expect.stringContaining('resume rule 1')]);
  });

  test('that is asked for again keeps what its new card approved', async () => {
    await ada.connects('acme');
    await ada.says('every day at 11am list my widgets');
    await ada.says('!level acme_list ask');
    await ada.says('every day at 11am list my widgets');
    await ada.says('yes');
    await livesThrough(world, HOUR);
    expect(found()).toHaveLength(1);
  });

  test('whose account is signed out pauses with no card, and goes on after the next sign-in', async () => {
    await ada.connects('acme');
    await ada.says('list my widgets every hour');
    world.service.revoked.add('ada');
    await livesThrough(world, 3 * HOUR);
    expect(unprompted(dm)).toEqual([expect.stringContaining('!connect acme')]);
    expect(dm.cards).toEqual([]);
    world.service.revoked.clear();
    await ada.says('!connect acme');
    await ada.signsIn('acme');
    await livesThrough(world, HOUR);
    expect(found()).toHaveLength(1);
  });

  test('that keeps failing says why each time, and pauses at the third', async () => {
    await ada.connects('acme');
    await ada.says('list my widgets every hour');
    world.service.intercept = () => ({ status: 500, json: { message: 'broken' } });
    await livesThrough(world, 6 * HOUR);
    expect(unprompted(dm).map((text) => text.includes('paused'))).toEqual([false, false, true]);
  });

  test('ends with its account, and all rules end with starting over', async () => {
    await ada.connects('acme');
    await ada.says('list my widgets every hour');
    await ada.says('remind me every hour to blink');
    const workspace = await ada.workspace();
    await disconnect(world.connections, await listAccounts(world.store.db, workspace.id), ada.id);
    await world.settle();
    expect(dm.last.content.body).toMatch(/they have ended.*Rule 1/s);
    expect(await ada.asks('!rules')).not.toContain('Rule 1');
    await world.store.write((tx) => resetWorkspace(tx, workspace));
    await livesThrough(world, HOUR);
    expect(unprompted(dm)).toHaveLength(1);
  });

  test('of somebody who is no owner any more does not run', async () => {
    await ada.connects('acme');
    await ada.says('list my widgets every hour');
    await world.restart({ config: { owners: [world.bob.id] } });
    const calls = world.service.seen.length;
    await livesThrough(world, 2 * HOUR);
    expect(unprompted(dm)).toEqual([]);
    expect(world.service.seen).toHaveLength(calls);
  });
});

describe('in a shared room', () => {
  let room;
  beforeEach(async () => {
    room = world.room([ada, world.tim], { name: 'Workshop' });
    await ada.connects('acme');
  });

  test('a rule’s results go to the DM, public or not', async () => {
    await ada.says('find widgets videos every hour', { in: room });
    await livesThrough(world, HOUR);
    expect(found()).toHaveLength(1);
    expect(room.texts).toEqual(['I’ve sent the answer to your DM.']);
  });

  test('“here” posts there after a card that names the room, and stops once its tool is private', async () => {
    await ada.says('every hour find widgets videos here', { in: room });
    expect(card()).toContain('Posts in: Workshop');
    await ada.says('yes');
    await livesThrough(world, HOUR);
    expect(unprompted(room)).toEqual(['Found: a public video']);
    await ada.says('!private acme_videos');
    await livesThrough(world, HOUR);
    expect(unprompted(room)).toHaveLength(1);
    expect(found()).toEqual([expect.stringContaining('not for the room')]);
  });

  test('!share after a rule has spoken does not post the answer before that', async () => {
    await ada.says('remind me in 5 minutes to blink');
    await ada.says('list my widgets', { in: room });
    await world.passes(5 * MINUTE);
    expect(await ada.asks('!share')).toContain('as a reply to one of my answers');
  });

  test.each(['its owner', 'the bot'])('a rule posts in the DM, and says why, once %s has left the room', async (who) => {
    await ada.says('every hour find widgets videos here', { in: room });
    await ada.says('yes');
    await livesThrough(world, HOUR);
    const { members } = world.matrix.rooms.get(room.id)!;
    await room.changes({
      members: members.filter((id) => (who === 'the bot' ? [ada.id, world.tim.id].includes(id) : id !== ada.id)),
    });
    await livesThrough(world, HOUR);
    expect(unprompted(room)).toEqual([expect.stringContaining('a public video')]);
    expect(found()).toEqual([expect.stringMatching(/could not post this in its room.*a public video/s)]);
  });

  test('“here” is refused for a private tool', async () => {
    await ada.says('every hour list my widgets here', { in: room });
    expect(dm.last.content.body).toContain('only what comes from public tools');
    expect(await ada.asks('!rules')).toContain('You have no rules');
  });
});

describe('a write for later', () => {
  async function isSet() {
    await ada.connects('acme', { levels: ALLOW });
    await ada.says('at 11am make a widgets called Cog');
    expect(card()).toMatch(/Shall I do this in Acme as ada@acme.example on Tue 12 Jan, 11:00\?.*Cog/s);
    await ada.says('yes');
    expect(made()).toEqual([]);
  }

  test('has its card now, even at allow, and is made once at its time', async () => {
    await isSet();
    await livesThrough(world, 3 * HOUR);
    expect(made()).toEqual(['Cog']);
    expect(unprompted(dm)).toEqual([expect.stringContaining('Made Cog')]);
    expect(dm.approvals).toHaveLength(1);
  });

  test('takes another time on its card', async () => {
    await ada.connects('acme');
    await ada.says('at 11am make a widgets called Cog');
    await ada.says('no, at 2pm');
    expect(card()).toContain('on Tue 12 Jan, 14:00?');
  });

  test.each([['end rule 1'], ['!level acme_create deny']])('is not made after “%s”', async (said) => {
    await isSet();
    await ada.says(said);
    await livesThrough(world, 3 * HOUR);
    expect(made()).toEqual([]);
  });

  test('that is long overdue is asked about again', async () => {
    await isSet();
    await isDownFor(world, 3 * HOUR);
    expect(card()).toMatch(/was due Tue 12 Jan, 11:00.*now\?.*Cog/s);
    await world.passes(HOUR);
    expect(made()).toEqual([]);
    await ada.says('resume rule 1');
    await ada.says('yes');
    expect(made()).toEqual(['Cog']);
  });

  test('that waits for its card gets a new card with a new time', async () => {
    await isSet();
    await isDownFor(world, 3 * HOUR);
    await ada.says('change rule 1 to 5pm');
    expect(card()).toContain('on Tue 12 Jan, 17:00?');
    await ada.says('yes');
    await livesThrough(world, 4 * HOUR);
    expect(made()).toEqual(['Cog']);
  });

  test('is not sent again after a kill while the service has it, and cannot be called off then', async () => {
    await isSet();
    await world.passes(HOUR - 1);
    world.service.intercept = ({ method }) => (method === 'POST' ? new Promise(() => {}) : undefined);
    world.clock.step(world.clock.now() + 1);
    await world.until(() => made().length > 0);
    const request = ada.sends('end rule 1');
    await world.until(() => dm.answersTo(request).length > 0);
    expect(dm.answersTo(request)[0]).toContain('at this moment');
    await isDownFor(world, 5 * HOUR);
    expect(made()).toEqual(['Cog']);
    expect(unprompted(dm)).toEqual([expect.stringContaining("can't tell whether it went through")]);
  });

  test('never repeats', async () => {
    await ada.connects('acme', { levels: ALLOW });
    expect(await ada.asks('every day at 11am make a widgets called Cog')).toContain('I change nothing again and again');
  });

  test('after a restore, every rule is paused, and the write is asked about again', async () => {
    await isSet();
    await ada.says('remind me every hour to blink');
    await world.store.write((tx) => closePast(tx, { owners: [ada.id], team: [], collaborators: [] }, tx.now));
    await world.restart();
    expect(dm.last.content.body).toContain('Your rules are paused');
    await world.passes(10 * MINUTE);
    await ada.says('resume all rules');
    expect(dm.approvals).toHaveLength(2);
    await ada.says('no');
    await livesThrough(world, 2 * HOUR);
    expect(made()).toEqual([]);
    expect(unprompted(dm).filter((text) => text.includes('Reminder: blink'))).toHaveLength(2);
  });
});

test('a live answer is sent before what rules have waiting', async () => {
  for (const chore of ['dust', 'sweep', 'mop', 'wash', 'dry']) await ada.says(`remind me at 11am to ${chore}`);
  world.kill();
  world.clock.jump(HOUR);
  const request = world.bob.sends('!help');
  await world.restart();
  const order = world.matrix.events.filter(({ content }) => /Reminder:|Ask me for something/.test(content.body ?? ''));
  expect(order).toHaveLength(6);
  expect(order.at(-1)).not.toBe(world.bob.dm.repliesTo(request)[0]);
});

test('a rule that no worker runs counts as late, for doctor and the metrics', async () => {
  await ada.says('remind me in 10 minutes to blink');
  await ada.says('remind me in 2 hours to nap');
  await ada.says('pause it');
  const counts = () => readCounts(world.store.db, world.clock.now());
  expect(checkRules(await counts())).toMatchObject({ status: 'ok', detail: expect.stringContaining('2 rules, with 1 paused') });
  world.kill();
  world.clock.jump(3 * HOUR);
  expect(checkRules(await counts()).status).toBe('warn');
  expect(await (await Metrics.open(world.store)).read()).toContain('connect_bot_rules_late 1');
});

test('in a flood, what rules say takes a short break after a request, and goes one by one beside an answer', async () => {
  world.kill();
  const [{ db }, now] = [world.store, world.clock.now()];
  const unsent = { urgency: 'rule', payload: '{}', failures: 0, not_before: 0 } as const;
  const rows: any[] = Array.from({ length: 20 }, (_, n) => ({ ...unsent, key: `${n}`, lane: `rule ${n}`, user_id: `${n}` }));
  await world.store.write((tx) => tx.db.insertInto('outbox').values(rows).execute());
  const messages = new RuleMessages();
  const answer: any = { lane: dm.id };
  expect(messages.admitted(rows, [], 8, now)).toEqual(rows.slice(0, 2));
  expect(messages.admitted([answer, ...rows], [], 8, now)).toEqual([answer, rows[0]]);
  expect(await messages.heads(db, now)).toHaveLength(8);
  expect(messages.heldUntil - now).toBe(300);
  await world.store.write((tx) => tx.db.deleteFrom('outbox').where('key', '>', '11').execute());
  await messages.heads(db, now);
  expect(messages.heldUntil).toBe(0);
});
