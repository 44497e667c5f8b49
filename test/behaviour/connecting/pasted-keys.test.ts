import { eachInAWorld } from '../../support/world.ts';

let world, ada, dm;
eachInAWorld({}, (each) => {
  world = each;
  ada = world.ada;
  dm = ada.dm;
});

test.each([
  `ghp_${'a1B2'.repeat(9)}`,
  `my key is ${'9f3a'.repeat(10)}, use it`,
  '9f3a'.repeat(10),
  ...['!connect acme', 'acme', 'my token for acme is', 'here you go:', 'please connect acme with'].map(
    (words) => `${words} ${'9f3a'.repeat(10)}`,
  ),
  `!call acme_list token=${'Zx81'.repeat(6)}`,
])('a pasted key is masked before it is stored: %s', async (text) => {
  expect(await ada.asks(text)).toMatch(/looks like a key[\s\S]+revoke it/);
  const stored = JSON.stringify(
    await Promise.all(['tasks', 'outbox', 'jobs'].map((table) => world.store.db.selectFrom(table).selectAll().execute())),
  );
  expect(stored).toContain(ada.id);
  expect(stored + JSON.stringify(world.logs)).not.toMatch(/a1B2a1B2|9f3a9f3a|Zx81Zx81/);
});

test.each([
  `revert ${'9f3a'.repeat(10)}`,
  'Rotate secret_manager_v2_config',
  'pageToken=CiAKGjBpNDd2Nmp2Zml2cXRw',
  'key ch_3MmlLrLkdIwHu7ix0snN0B15',
])('"%s" is no key', async (name) => {
  await ada.connects('acme', { levels: { reads: 'allow', writes: 'allow' } });
  expect(await ada.asks(`make a widgets called ${name}`)).toBe(`Made ${name}`);
});

const HASH = '3f786850e387550fdab836ed7e6dc881de23001b';
const DRIVE_ID = '1BxiMVs0XRA5nFMdKvBdBZjgmUUqptlbs74OgvE2upms';

test.each([
  `show ${HASH}`,
  `revert \`${HASH}\`.`,
  `here is the commit ${HASH}`,
  `switch to ${HASH}`,
  `open ${DRIVE_ID}`,
  DRIVE_ID,
  'page 59833787-2cf9-4fdf-8782-e53db20768a5',
  'read 598337872cf94fdf8782e53db20768a5',
])('"%s" is an ordinary request', async (text) => {
  await world.restart({ agent: { run: async (task) => ({ kind: 'answer', markdown: `Heard ${task.text.length}` }) } });
  expect(await ada.asks(text)).toMatch(/^Heard|^I have no app|^I don’t know/);
  expect(world.matrix.redacted).toEqual([]);
});

test('a bare hash answers a question', async () => {
  await ada.connects('acme', { levels: { reads: 'allow', writes: 'allow' } });
  await ada.says('make a widgets');
  await ada.says(HASH);
  expect(dm.texts.at(-1)).toBe(`Made ${HASH}`);
});

test('a key is no answer to a question', async () => {
  await ada.connects('acme', { levels: { reads: 'allow', writes: 'allow' } });
  await ada.says('make a widgets');
  expect(await ada.asks(`ghp_${'a1B2'.repeat(9)}`)).toMatch(/looks like a key/);
});

test('a pasted key is deleted from the room, and so is an edit that adds one', async () => {
  const key = `ghp_${'a1B2'.repeat(9)}`;
  const [pasted, edit] = [await ada.says(key), await ada.edits(await ada.says('!timezone'), key)];
  expect(world.matrix.redacted).toEqual([pasted, edit]);
  expect(dm.texts.filter((text) => /looks like a key/.test(text))).toHaveLength(2);
});

test('a key that comes unencrypted into an encrypted DM is deleted too, and nobody is asked to send it again', async () => {
  const pasted = await ada.says(`ghp_${'a1B2'.repeat(9)}`, { plain: true });
  expect(world.matrix.redacted).toEqual([pasted]);
  expect(dm.texts).toEqual([expect.stringMatching(/looks like a key/)]);
});

test('where the bot may not delete a key, the owner still gets the one warning', async () => {
  world.matrix.powerless.add(dm.id);
  expect(await ada.asks(`ghp_${'a1B2'.repeat(9)}`)).toMatch(/looks like a key/);
  expect(dm.messages).toHaveLength(1);
});
