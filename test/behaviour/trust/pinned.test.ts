import { runTrustOrder } from '../../../app/operator/trust.ts';
import { beginPairing } from '../../../connections/sign-in/sessions.ts';
import { eachInAWorld } from '../../support/world.ts';
import { acceptCommand, ada, browsers, dm, isPinned, made, readByThief, THIEF, use, world } from './rig.ts';

eachInAWorld({}, use);
beforeEach(() => isPinned());

test('a read from an unsigned device is answered for the signed ones, and that device is told once', async () => {
  for (let count = 0; count < 2; count++) expect(await ada.asks('list my widgets', THIEF)).toMatch(/secret/);
  expect(readByThief().join()).not.toMatch(/secret/);
  expect(readByThief().filter((text) => /thief[\s\S]+verify it/.test(text))).toHaveLength(1);
});

test.each(['make a widgets called x', '!call acme_create body.name=x', '!call acme_report'])(
  '"%s" from it runs only after one proven yes, whatever the level',
  async (text) => {
    await ada.says('!call acme_report');
    await ada.says('yes');
    world.service.seen.length = 0;
    await ada.says(text, THIEF);
    expect(dm.last.content.body).toMatch(/device that you haven’t verified/);
    expect(await ada.asks('yes', THIEF)).toMatch(/settles nothing/);
    await ada.reacts(dm.approvals.at(-1), '✅', THIEF);
    expect(world.service.seen).toEqual([]);
    await ada.says('yes');
    expect(world.service.seen).toHaveLength(1);
  },
);

test.each([
  ['!level acme_keys ask', /now at ask/],
  ['!level tool_level_set allow', /now at allow/],
  ['!public acme_list', /now public/],
  ['!timezone Asia/Tokyo', /Asia\/Tokyo/],
  ['!default acme ada', /now your default/],
  ['!signout', /signed out/],
  ['list my odd widgets', /can’t take “odd”/],
  ['make a widgets', /\?$/],
])('"%s" from it is confirmed first', async (text, answer) => {
  const request = await ada.says(text, THIEF);
  expect(dm.answersTo(request)).toEqual([]);
  expect(dm.last.content.body).toContain(`message: ${text}`);
  await ada.says('yes');
  expect(dm.answersTo(request)).toEqual([expect.stringMatching(answer)]);
});

test.each(['!level acme_create ask', '!level acme_* deny', '!private acme_videos', '!status', '!cancel all', 'gibberish'])(
  '"%s" from it needs no yes',
  async (text) => {
    expect(dm.answersTo(await ada.says(text, THIEF))).toHaveLength(1);
  },
);

test('it cannot answer the bot’s question, or make the bot forget it', async () => {
  await ada.says('make a widgets');
  await ada.says('theirs', THIEF);
  await ada.says('!timezone', THIEF);
  await ada.says('mine');
  expect(made()).toEqual(['mine']);
});

test('its edit cancels a request, and does not inherit the proof', async () => {
  const request = await ada.says('make a letters called mine');
  await ada.edits(request, 'make a widgets called theirs', THIEF);
  expect(made()).toEqual([]);
});

test('its write is still unproven after a sign-in', async () => {
  await ada.says('make a letters called theirs', THIEF);
  await ada.signsIn('birch', { levels: { reads: 'allow', writes: 'allow' } });
  expect(made()).toEqual([]);
  expect(dm.approvals).toHaveLength(1);
});

test('it cannot pair a browser, or turn the protection off', async () => {
  const { session } = await world.store.write((tx) => beginPairing(tx, 'Lynx', null));
  await ada.says(session.code, THIEF);
  await ada.says('!trust off', THIEF);
  await ada.says('yes');
  expect(await browsers()).toHaveLength(1);
  expect(await ada.asks('!trust')).toMatch(/^Only your verified/);
});

test('it cannot put its own card where a yes is about to land', async () => {
  await ada.says('!level acme_create ask');
  await ada.says('make a widgets called mine');
  await ada.says('no', THIEF);
  await ada.says('make a widgets called theirs', THIEF);
  expect(await ada.asks('yes')).toMatch(/ended a moment ago[\s\S]+theirs/);
  await ada.says('yes 1');
  expect(made()).toEqual([]);
});

test('it cannot use up the owner’s limit on messages', async () => {
  for (let count = 0; count < 65; count++) ada.sends('!timezone', THIEF);
  expect(await ada.asks('list my widgets')).toMatch(/Found/);
});

test.each([
  ['it', THIEF],
  ['a relation outside the ciphertext', { outerRelation: true }],
])('%s cannot share a private answer alone', async (_, saying) => {
  const room = world.room([ada, world.gus]);
  await ada.says('list my widgets', { in: room });
  await ada.says('!share', { replyTo: dm.last.id, ...saying });
  expect(room.texts).toHaveLength(1);
  expect(dm.last.content.body).toContain('the answer to: list my widgets');
  await ada.says('yes');
  expect(room.texts.at(-1)).toMatch(/secret/);
});

test('an unencrypted reaction can only decline, and an encrypted one from a signed device approves', async () => {
  await ada.says('!level acme_create ask');
  for (const name of ['bolt', 'nut']) await ada.says(`make a widgets called ${name}`);
  const [bolt, nut] = dm.approvals;
  expect(bolt.content.body).not.toContain('✅');
  await ada.reacts(bolt, '✅', { plain: true });
  await ada.reacts(bolt, '✅', { outerRelation: true });
  expect(dm.texts.at(-1)).toMatch(/reaction can’t approve.*“yes 1”/);
  await ada.reacts(bolt, '❌', { plain: true });
  await ada.reacts(nut, '✅');
  await ada.says('yes 1');
  expect(made()).toEqual(['nut']);
});

test('from an unencrypted shared room a read goes to the DM, and a write waits there', async () => {
  const room = world.room([ada, world.gus], { encrypted: false });
  await ada.says('list my widgets', { in: room });
  await ada.says('make a widgets called bolt', { in: room });
  expect(dm.last.content.body).toMatch(/came unencrypted/);
  expect(room.texts).toEqual(['I’ve sent the answer to your DM.']);
  await ada.says('yes');
  expect(room.texts.at(-1)).toBe('Made bolt');
});

test('an unencrypted DM gets no private word, even when it is the only one', async () => {
  await dm.changes({ members: ['@bot:test'] });
  const plain = world.room([ada], { encrypted: false });
  await ada.says('list my widgets', { in: plain });
  expect(plain.texts).toEqual([expect.stringMatching(/isn’t encrypted/), 'I’ve sent the answer to your DM.']);
  expect(ada.dms.at(-1).last).toMatchObject({
    readers: { selfSigning: 'first' },
    content: { body: expect.stringMatching(/secret/) },
  });
});

test('a reset identity counts for nothing, and the owner is told once', async () => {
  await ada.setsUpIdentity('second', 'thief');
  await ada.says(acceptCommand(), THIEF);
  await ada.says('make a widgets called theirs', THIEF);
  expect(await ada.asks('make a widgets called mine')).toBe('Made mine');
  expect(made()).toEqual(['mine']);
  expect(dm.last.readers.selfSigning).toBe('first');
  expect(dm.texts.filter((text) => text.startsWith('⚠️ Your Matrix identity'))).toHaveLength(1);
});

test('an old device accepts a new identity, and is then shut out itself', async () => {
  await ada.setsUpIdentity('second', 'phone');
  await ada.says(acceptCommand().toLowerCase());
  expect(dm.texts.at(-1)).toMatch(/shut out[\s\S]+laptop/);
  await ada.says('make a widgets called old');
  await ada.says('make a widgets called fresh', { from: 'phone' });
  expect(made()).toEqual(['fresh']);
});

test('open cards come again for an accepted identity’s devices', async () => {
  await ada.setsUpIdentity('second', 'phone');
  await ada.says('make a widgets called early', { from: 'phone' });
  await ada.says(acceptCommand());
  expect(dm.approvals.map(({ readers }) => readers.selfSigning)).toEqual(['first', 'second']);
  await ada.says('yes', { from: 'phone' });
  expect(made()).toEqual(['early']);
});

test('a code accepts only the identity that it names', async () => {
  await ada.setsUpIdentity('second', 'phone');
  const command = acceptCommand();
  await ada.setsUpIdentity('third', 'thief');
  expect(await ada.asks(command)).toMatch(/may have been reset again/);
});

test('the operator accepts a new identity', async () => {
  await ada.setsUpIdentity('second', 'phone');
  const people = { owners: [ada.id], team: [], collaborators: [] };
  const { owners }: any = await runTrustOrder(world.store, people, { order: 'list' });
  expect(owners).toMatchObject([{ owner: ada.id, protection: 'on', changed: { devices: ['phone'] } }]);
  await runTrustOrder(world.store, people, { order: 'accept', owner: ada.id, code: owners[0].changed.code });
  expect(await ada.asks('make a widgets called fresh', { from: 'phone' })).toBe('Made fresh');
});

test('it stays off once it is turned off, until it is turned on', async () => {
  await ada.says('!trust off');
  expect(readByThief().at(-1)).toMatch(/no longer check/);
  await ada.says('!timezone');
  expect(await ada.asks('make a widgets called any', THIEF)).toBe('Made any');
  expect(await ada.asks('!trust on')).toMatch(/^Only your verified/);
  await ada.says('make a widgets called theirs', THIEF);
  expect(made()).toEqual(['any']);
});

test('a move to an application service ends it, and says so', async () => {
  await world.restart({ checksDevices: false });
  expect(dm.texts.at(-1)).toMatch(/cannot check devices/);
  expect(await ada.asks('make a widgets called bolt')).toBe('Made bolt');
  expect(await ada.asks('!status')).toMatch(/can’t check your devices/);
});
