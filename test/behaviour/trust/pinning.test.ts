import { beginPairing } from '../../../connections/sign-in/sessions.ts';
import { createToken } from '../../../connections/tokens/tokens.ts';
import { eachInAWorld } from '../../support/world.ts';
import { ada, browsers, dm, isPinned, made, THIEF, use, world } from './rig.ts';

eachInAWorld({}, use);

test('an owner with no cross-signing is told nothing, approves by a reaction, and sees in !status what that means', async () => {
  await ada.connects('acme');
  await ada.says('make a widgets called bolt');
  await ada.reacts(dm.last, '✅', { plain: true });
  expect(dm.texts.slice(1)).toEqual(['Made bolt']);
  expect(await ada.asks('!status')).toMatch(/anyone with your Matrix password can act as you/);
});

test('a message from an unsigned device pins nothing', async () => {
  ada.devices.thief = [];
  await ada.setsUpIdentity('first');
  await ada.says('!timezone', THIEF);
  expect(dm.messages).toHaveLength(1);
});

test('the first message from a signed device pins, and all devices are told what exists', async () => {
  const { id } = await ada.workspace();
  await world.store.write((tx) => createToken(tx, { workspace: id, label: 'Old script', preview: false }, 'test'));
  await isPinned();
  expect(dm.texts[0]).toMatch(
    /only your verified[\s\S]+thief[\s\S]+Firefox on Linux[\s\S]+Old script[\s\S]+connect-bot trust off/,
  );
  expect(dm.messages.map(({ readers }) => readers?.selfSigning)).toEqual([undefined, 'first']);
  expect(await ada.asks('!status')).toMatch(/Only your verified devices speak for you/);
});

test('what an unsigned device sent just before the pin, and has not begun, is unproven', async () => {
  await ada.connects('acme', { levels: { reads: 'allow', writes: 'allow' } });
  ada.devices.thief = [];
  await ada.setsUpIdentity('first');
  world.kill();
  await ada.says('make a widgets called theirs', THIEF);
  await ada.says('!timezone');
  await world.restart();
  expect(made()).toEqual([]);
});

test.each([
  ['with no pin', async () => {}],
  ['with a pin', isPinned],
])('an unencrypted message in an encrypted room does nothing %s, and is explained once', async (_, setUp) => {
  await ada.connects('birch');
  await setUp();
  const request = await ada.says('make a letters called draft');
  const { session } = await world.store.write((tx) => beginPairing(tx, 'Lynx', null));
  const before = dm.messages.length;
  for (const text of ['list my letters', 'yes', session.code]) await ada.says(text, { plain: true });
  await ada.edits(request, 'make a letters called theirs', { plain: true });
  expect(dm.texts.slice(before)).toEqual([expect.stringMatching(/came unencrypted/)]);
  expect(await browsers()).toHaveLength(1);
  await ada.says('yes');
  expect(made()).toEqual(['draft']);
});

describe('what an unsigned device began before the pin', () => {
  beforeEach(async () => {
    await ada.connects('acme', { levels: { reads: 'allow', writes: 'allow' } });
    ada.devices.thief = [];
    await ada.setsUpIdentity('first');
  });

  test('does not run by itself after a sign-in', async () => {
    await ada.says('make a letters called theirs', THIEF);
    await ada.says('list my letters');
    await ada.signsIn('birch', { levels: { reads: 'allow', writes: 'allow' } });
    expect(made()).toEqual([]);
    expect(dm.approvals.at(-1).content.body).toMatch(/before I began to check/);
  });

  test('does not take the owner’s next words for a value', async () => {
    await ada.says('make a widgets', THIEF);
    await ada.says('good morning');
    expect(made()).toEqual([]);
  });

  test('is marked on its open card', async () => {
    await ada.says('!level acme_create ask', THIEF);
    await ada.says('make a widgets called theirs', THIEF);
    await ada.says('!timezone');
    expect(dm.editsOf(dm.approvals[0]).at(-1).body).toMatch(/before I began to check/);
  });
});
