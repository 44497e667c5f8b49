import { DAY, MINUTE } from '../../core/clock.ts';
import { eachInAWorld } from '../support/world.ts';

let world, ada, dm;
eachInAWorld({}, (each) => {
  world = each;
  ada = world.ada;
  dm = ada.dm;
});

const ALLOW = { levels: { reads: 'allow', writes: 'allow' } };
const made = () => world.service.writes().map(({ body }) => JSON.parse(body).name);

describe('a request that waits for a sign-in', () => {
  test('is replaced with its card, and only the new words run', async () => {
    const request = await ada.says('make a widgets called bolt');
    await ada.edits(request, 'list my widgets');
    expect(dm.editsOf(dm.cards[0]).at(-1).body).toMatch(/Cancelled/);
    expect(dm.cards).toHaveLength(2);
    await ada.signsIn('acme', ALLOW);
    expect(made()).toEqual([]);
    expect(dm.answersTo(request)).toEqual(['Acme is connected.\n\nFound: secret acme data of ada']);
  });

  test('can still be finished on the page of its first card', async () => {
    const request = await ada.says('make a widgets called Thursday');
    const token = ada.newestToken;
    await ada.edits(request, 'make a widgets called Friday');
    await ada.signsIn('acme', { ...ALLOW, token });
    expect(made()).toEqual(['Friday']);
  });

  test('leaves the other requests of its card waiting', async () => {
    const [first, second] = [await ada.says('list my widgets'), await ada.says('make a widgets called bolt')];
    await ada.edits(second, '!timezone');
    await ada.signsIn('acme', ALLOW);
    expect(made()).toEqual([]);
    expect(dm.answersTo(first)).toEqual([expect.stringMatching(/Found/)]);
  });

  test('is not offered in its old words after a late sign-in', async () => {
    const request = await ada.says('make a widgets called Thursday');
    await world.passes(20 * MINUTE);
    await ada.says('done');
    await world.passes(11 * MINUTE);
    await ada.signsIn('acme', ALLOW);
    await ada.edits(request, 'make a widgets called Friday');
    expect(await ada.asks('yes')).toMatch(/deleted or edited/);
    expect(made()).toEqual([]);
  });
});

describe('a request that waits for approval', () => {
  let request;
  beforeEach(async () => {
    await ada.connects('acme');
    request = await ada.says('make a widgets called Thursday');
  });

  test('gets a new card, and a yes runs the new words', async () => {
    await ada.edits(request, 'make a widgets called Friday');
    await ada.says('yes');
    expect(made()).toEqual(['Friday']);
    expect(dm.answersTo(request)).toEqual(['Made Friday']);
  });

  test('cannot be approved by its old card or number', async () => {
    const old = dm.last;
    await ada.edits(request, 'make a widgets called Friday');
    await ada.reacts(old, '✅');
    await ada.says('yes', { replyTo: old.id });
    await ada.says('yes 1');
    expect(made()).toEqual([]);
  });

  test('is replaced for a change of case alone, and left for no change', async () => {
    await ada.edits(request, 'make a widgets called Thursday');
    expect(dm.approvals).toHaveLength(1);
    await ada.edits(request, 'make a widgets called THURSDAY');
    await ada.says('yes');
    expect(made()).toEqual(['THURSDAY']);
  });

  test.each(['no', 'never mind', 'yes'])('is left alone when another request is edited to "%s"', async (text) => {
    await ada.edits(await ada.says('make a widgets called other'), text);
    expect(made()).toEqual([]);
    await ada.says('yes');
    expect(made()).toEqual(['Thursday']);
  });

  test('is cancelled by deleting the edit', async () => {
    await ada.redacts(await ada.edits(request, 'make a widgets called Friday'));
    expect(await ada.asks('yes')).toMatch(/^Nothing is waiting/);
  });

  test('is not another member’s to edit', async () => {
    const room = world.room([ada, world.bob]);
    const hers = await ada.says('make a widgets called hers', { in: room });
    await world.bob.edits(hers, 'make a widgets called his', { in: room });
    await ada.says('yes 2');
    expect(made()).toEqual(['hers']);
  });
});

describe('with writes at allow', () => {
  beforeEach(() => ada.connects('acme', ALLOW));

  test('an edit of a finished request runs nothing and says so, each time', async () => {
    const request = await ada.says('make a widgets called bolt');
    for (const name of ['nut', 'screw']) await ada.edits(request, `make a widgets called ${name}`);
    expect(made()).toEqual(['bolt']);
    expect(dm.texts.slice(1)).toEqual(Array(2).fill(expect.stringMatching(/edit runs nothing.*still stands/)));
  });

  test.each([10, 40])('nor does one that is %i days old', async (days) => {
    const room = world.room([ada, world.gus]);
    const request = await ada.says('make a widgets called bolt', { in: room });
    await world.passes(days * DAY);
    await ada.edits(request, 'make a widgets called nut', { in: room });
    expect(made()).toEqual(['bolt']);
    expect(room.texts).toEqual(['Made bolt']);
  });

  test.each(['mkae something', '!cal acme_create', '!level acme_create sometimes', 'make a widgets', ''])(
    'an edit of "%s", which ran nothing, is a new request',
    async (text) => {
      const request = await ada.says(text);
      await ada.edits(request, 'make a widgets called bolt');
      expect(dm.answersTo(request).slice(1)).toEqual(['Made bolt']);
      await ada.says('nut');
      expect(made()).toEqual(['bolt']);
    },
  );

  test('an edit that adds the mention is a new request, in its thread', async () => {
    const room = world.room([ada, world.gus]);
    const root = await world.gus.says('plans?', { in: room, mention: false });
    const message = await ada.says('make a widgets called bolt', { in: room, mention: false, thread: root });
    await ada.edits(message, 'make a widgets called nut', { in: room, mention: false });
    expect(room.texts).toEqual([]);
    await ada.edits(message, 'make a widgets called nut', { in: room });
    expect(room.answersTo(message)).toEqual(['Made nut']);
    expect(room.last.content['m.relates_to']).toMatchObject({ rel_type: 'm.thread', event_id: root });
  });

  test('a request and its edit that came while the bot was down run once, as edited', async () => {
    world.kill();
    await ada.edits(await ada.says('make a widgets called Thursday'), 'make a widgets called Friday');
    await world.restart();
    expect(dm.texts).toEqual(['Made Friday']);
  });

  test('a message that is decrypted after its own edit does not run', async () => {
    world.kill();
    await ada.edits(await ada.says('make a widgets called Thursday'), 'make a widgets called Friday');
    world.matrix.unsynced.reverse();
    await world.restart();
    expect(made()).toEqual([]);
  });

  test('an edit while the write is at the service runs nothing, then or at a second edit', async () => {
    let release;
    world.service.intercept = () => new Promise((resolve) => (release = resolve));
    const request = ada.sends('make a widgets called Thursday');
    await world.until(() => release);
    const editing = ada.edits(request, 'make a widgets called Friday');
    await world.sync();
    world.service.intercept = undefined;
    release();
    await editing;
    expect(dm.answersTo(request)).toEqual([expect.stringMatching(/already begun/)]);
    await ada.edits(request, 'make a widgets called Saturday');
    expect(made()).toEqual(['Thursday']);
  });
});

test('an edit of the answer to a question drops the request that waits with it', async () => {
  await ada.connects('acme');
  await ada.says('make a widgets');
  await ada.edits(await ada.says('Thursday'), 'Friday');
  expect(dm.texts.at(-1)).toMatch(/changed your answer/);
  await ada.says('yes');
  expect(made()).toEqual([]);
});
