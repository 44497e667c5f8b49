import { listSessions } from '../../../connections/sign-in/sessions.ts';
import { eachInAWorld } from '../../support/world.ts';

// What takes authority away: cancel, no, sign out and lowering a level.

let world, ada, dm;
eachInAWorld({}, (each) => {
  world = each;
  ada = world.ada;
  dm = ada.dm;
});

const made = () => world.service.writes().map(({ body }) => JSON.parse(body).name);
const browsers = () => listSessions(world.store.db, ada.id, world.clock.now());

beforeEach(async () => {
  await ada.connects('acme', { levels: { reads: 'allow', writes: 'allow' } });
  await ada.connects('birch');
});

describe('a question', () => {
  test.each([
    '!cancel all',
    '!cancel',
    '!cancel birch',
    'cancel everything',
    'Stop everything!',
    'no, cancel all of it',
    'abort',
  ])('is dropped by "%s"', async (text) => {
    await ada.says('make a widgets');
    expect(await ada.asks(text)).toBe('All right, I’ll leave it.');
    await ada.says('what a day');
    expect(made()).toEqual([]);
  });

  test.each([
    'oh never mind then',
    'nevermind, forget it',
    'cancel the last one',
    'scratch that',
    'no wait',
    'don’t do that',
    '!stop',
  ])('is dropped by "%s" too', async (text) => {
    await ada.says('make a widgets');
    expect(await ada.asks(text)).toBe('All right, I’ll leave it.');
  });

  test.each(['Stop the leak', 'Forget me not', 'Cancel culture', 'Drop', 'Wait'])('is answered by "%s"', async (text) => {
    await ada.says('make a widgets');
    await ada.says(text);
    expect(made()).toEqual([text]);
  });

  test.each(['no 1', 'yes 1', '!cancel 1'])('is not answered by "%s"', async (text) => {
    await ada.says('make a widgets');
    expect(await ada.asks(text)).toMatch(/^No open approval/);
  });

  test.each([
    ['a no that declines a card', 'no'],
    ['a pasted key', `ghp_${'a1B2'.repeat(9)}`],
  ])('does not outlast %s', async (_, text) => {
    await ada.says('make a letters called draft');
    await ada.says('make a widgets');
    await ada.says(text);
    await ada.says('oops, sorry');
    expect(made()).toEqual([]);
  });

  test('in a shared room is dropped from the DM', async () => {
    const room = world.room([ada, world.gus]);
    await ada.says('make a widgets', { in: room });
    await ada.says('!cancel all');
    await ada.says('what a day', { in: room });
    expect(made()).toEqual([]);
  });
});

describe('behind two reads of a hanging service and a write', () => {
  let release, write, draft;
  /** Resolves with the answer, while the service still hangs. */
  async function passes(text: string, saying?: object) {
    const event = ada.sends(text, saying);
    await world.until(() => dm.answersTo(event).length > 0);
    return dm.answersTo(event)[0];
  }
  async function serviceRecovers() {
    world.service.intercept = undefined;
    release();
    await world.settle();
  }

  beforeEach(async () => {
    draft = await ada.says('make a letters called draft');
    release = undefined;
    world.service.intercept = () => new Promise((resolve) => (release = resolve));
    write = ['list my widgets', 'count my widgets', 'make a widgets called bolt'].map((text) => ada.sends(text))[2];
    await world.until(() => release);
  });

  test('!cancel all and !signout act at once, and each is answered once', async () => {
    expect(await passes('!cancel all')).toMatch(/Cancelled: Create[\s\S]+list my widgets[\s\S]+make a widgets called bolt/);
    await passes('!signout');
    expect(await browsers()).toEqual([]);
    await serviceRecovers();
    expect(made()).toEqual([]);
    expect(dm.messages).toHaveLength(3);
  });

  test('a request after the cancel still runs', async () => {
    ada.sends('cancel everything');
    ada.sends('make a widgets called nut');
    await serviceRecovers();
    expect(made()).not.toContain('draft');
    expect(made().at(-1)).toBe('nut');
  });

  test('a cancel in reply to one request drops that one alone', async () => {
    await passes('cancel', { replyTo: write });
    await serviceRecovers();
    expect(made()).toEqual([]);
    expect(dm.texts.slice(-2)).toEqual([expect.stringMatching(/^Found/), expect.stringMatching(/^Counted/)]);
  });

  test('a no takes back a yes whose write has not begun', async () => {
    ada.sends('yes');
    await world.until(() => dm.editsOf(dm.approvals[0]).length > 0);
    expect(await passes('no')).toMatch(/^Dropped[\s\S]+called draft/);
    await serviceRecovers();
    expect(made()).toEqual([]);
    expect(JSON.stringify(dm.editsOf(dm.approvals[0]).at(-1))).toContain('Withdrawn. Nothing was done.');
  });

  test('deleting a request withdraws its card too, where the approved write has not begun', async () => {
    ada.sends('yes');
    await world.until(() => dm.editsOf(dm.approvals[0]).length > 0);
    const deleted = ada.redacts(draft);
    await world.until(() => dm.editsOf(dm.approvals[0]).length > 1);
    await serviceRecovers();
    await deleted;
    expect(made()).toEqual(['bolt']);
    expect(JSON.stringify(dm.editsOf(dm.approvals[0]).at(-1))).toContain('Withdrawn. Nothing was done.');
    expect(dm.texts.join()).not.toContain('You deleted');
  });

  test('a lowered level holds for the write', async () => {
    await passes('!level acme_create deny');
    await serviceRecovers();
    expect(dm.answersTo(write)).toEqual([expect.stringMatching(/haven’t exposed/)]);
  });

  test('levels are set in the order they were typed', async () => {
    ada.sends('!level acme_create allow');
    await passes('!level acme_create deny');
    await serviceRecovers();
    expect(made()).toEqual([]);
  });

  test('"no" declines, and !status answers', async () => {
    ada.sends('no');
    await world.until(() => dm.texts.includes('All right, I haven’t done that.'));
    expect(await passes('!status')).toMatch(/connected to/);
    await serviceRecovers();
  });
});

test('a cancel says of a write that is at the service that it may have been done', async () => {
  let release;
  world.service.intercept = () => new Promise((resolve) => (release = resolve));
  ada.sends('make a widgets called bolt');
  await world.until(() => release);
  ada.sends('cancel');
  await world.until(() => dm.messages.length > 0);
  release();
  await world.settle();
  expect(dm.texts).toEqual([expect.stringMatching(/had begun, so please check[\s\S]+called bolt/)]);
});

test('a request waits for the level that was set just before it', async () => {
  ada.sends('!level acme_create deny');
  await ada.says('make a widgets called bolt');
  expect(made()).toEqual([]);
});

test('they are exempt from the limit on messages', async () => {
  await ada.says('make a letters called draft');
  for (let count = 0; count < 65; count++) ada.sends('!timezone');
  await ada.says('no');
  expect(dm.texts).toContain('All right, I haven’t done that.');
  expect(await ada.asks('!level acme_create deny')).toMatch(/now at deny/);
  expect(await ada.asks('!status')).toMatch(/connected to/);
  expect(await ada.asks('!cancel all')).toMatch(/nothing to cancel/);
  await ada.says('!signout');
  expect(await browsers()).toEqual([]);
});

test('deleting a request whose write is in flight says that it may have been done', async () => {
  let release;
  world.service.intercept = () => new Promise((resolve) => (release = resolve));
  const request = ada.sends('make a widgets called gone');
  await world.until(() => release);
  const deleted = ada.redacts(request);
  await world.until(() => world.store.db.selectFrom('endings').select('id').where('kind', '=', 'redacted').executeTakeFirst());
  release();
  await deleted;
  expect(dm.texts).toEqual([expect.stringMatching(/^You deleted a request after I had sent its change/)]);
});
