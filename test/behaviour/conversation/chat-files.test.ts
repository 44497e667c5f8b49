import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { takeSnapshot } from '../../../app/operator/snapshot.ts';
import { MatrixFailure } from '../../../bot/transport.ts';
import { HOUR, MINUTE } from '../../../core/clock.ts';
import { eachWithGoogle } from '../../support/apps.ts';
import { driveSeed, FRAGILE, MB, OPEN } from './drive.ts';

const NOTE = { name: 'note.txt', type: 'text/plain', bytes: Buffer.from('the first note') };
const OTHER = { name: 'other.txt', type: 'text/plain', bytes: Buffer.from('another note') };
const SAVE = 'save this to my Drive';
const POINTER = 'I’ve sent the answer to your DM.';

let world, matrix, drive, ada, dm, tim, room;
eachWithGoogle(driveSeed, async (each, google) => {
  [world, matrix, drive, ada, dm, tim] = [each, each.matrix, google.drive, each.ada, each.ada.dm, each.tim];
  room = world.room([ada, tim]);
  await ada.connects('googledrive', OPEN);
});

const saved = () => drive.files.filter(({ isOurs }) => isOurs).map(({ name, bytes }) => `${name}: ${bytes}`);
const downloads = () => matrix.calls.filter((call) => call.startsWith('download'));
const held = () => world.store.db.selectFrom('files').select('digest').execute();

describe('a file from the chat', () => {
  test.each(FRAGILE)('$name is saved byte for byte, by its caption', async (file) => {
    const request = await ada.shares(file, 'put this in the Finance folder');
    expect(dm.answersTo(request)).toEqual([expect.stringContaining(`Saved ${file.name}`)]);
    expect(drive.files.at(-1)).toMatchObject({ ...file, parent: 'finance' });
    expect(await held()).toEqual([]);
  });

  test('that comes alone is asked about, and fetched only once the next message wants it', async () => {
    expect(dm.answersTo(await ada.shares(NOTE))).toEqual([
      expect.stringContaining('What shall I do with “note.txt” (14 bytes)?'),
    ]);
    await ada.says('frobnicate it');
    await world.restart();
    expect(downloads()).toEqual([]);
    await ada.asks('save it to my Drive as Minutes');
    expect(saved()).toEqual(['Minutes.txt: the first note']);
  });

  test('is no longer "it" after another request, and is still found by a reply', async () => {
    const file = await ada.shares(NOTE);
    await ada.says('list my folders');
    await ada.says('save it to my Drive');
    expect(saved()).toEqual([]);
    await ada.says(SAVE, { replyTo: file });
    expect(saved()).toEqual(['note.txt: the first note']);
  });

  test('need not be named by its caption', async () => {
    await ada.shares(NOTE, 'upload to Drive');
    expect(saved()).toEqual(['note.txt: the first note']);
  });

  test('can answer the question which file is meant', async () => {
    expect(await ada.asks('save a file to my Drive')).toContain('Which file?');
    await ada.shares(NOTE);
    await ada.says('this one');
    expect(saved()).toEqual(['note.txt: the first note']);
  });

  test('several in a row are saved on one card that names each', async () => {
    await ada.shares(NOTE);
    await ada.shares(OTHER);
    await ada.says('save them to my Drive');
    expect(dm.approvals.map(({ content }) => content.body)).toEqual([expect.stringMatching(/note\.txt.*other\.txt/)]);
    await ada.says('yes');
    expect(saved()).toEqual(['note.txt: the first note', 'other.txt: another note']);
  });

  test('outlasts a question about its folder', async () => {
    await ada.shares(NOTE, 'save this in the Fin folder');
    await world.passes(9 * MINUTE);
    await ada.says('1');
    await ada.says('yes');
    expect(drive.named('note.txt')).toMatchObject({ parent: 'finance', bytes: NOTE.bytes });
  });

  test('two with one caption, while Drive is not connected, are two requests', async () => {
    await world.bob.shares(NOTE, SAVE);
    await world.bob.shares(OTHER, SAVE);
    await world.bob.signsIn('googledrive', OPEN);
    expect(saved()).toEqual(['note.txt: the first note', 'other.txt: another note']);
  });

  test('that is too large is refused unfetched, and so is one that only claims to be small', async () => {
    await ada.shares(NOTE, SAVE, { content: { info: { size: 26 * MB } } });
    expect(dm.texts.at(-1)).toContain('has 26 MB, and I move files of up to 25 MB');
    expect(downloads()).toEqual([]);
    await ada.shares({ ...NOTE, bytes: Buffer.alloc(25 * MB + 1) }, SAVE, { content: { info: { size: 1 } } });
    expect(dm.texts.at(-1)).toContain('more than 25 MB');
    expect(saved()).toEqual([]);
  });

  test('whose bytes have changed on the homeserver is refused', async () => {
    await ada.shares(NOTE);
    [...matrix.stored.values()][0][0] ^= 1;
    expect(await ada.asks('save it to my Drive')).toContain('is not the file that was sent');
  });

  test('that has been deleted is not used', async () => {
    const file = await ada.shares(NOTE);
    await ada.redacts(file);
    expect(await ada.asks(SAVE, { replyTo: file })).toContain('has been deleted');
  });

  test('that its caption has no use for is said to be unused', async () => {
    await ada.shares(NOTE, 'create a folder called Notes');
    expect(dm.texts.at(-1)).toContain('I did nothing with the file “note.txt”');
  });

  test('keeps its name as one line with no folders', async () => {
    await ada.shares({ ...NOTE, name: '../a\r\nb\u202etxt.exe', type: 'text/plain\r\nX: 1' }, SAVE);
    expect(drive.files.at(-1)).toMatchObject({ name: '.._abtxt.exe', type: 'application/octet-stream' });
  });
});

describe('what the owner may not have sent or meant gets a card even at allow', () => {
  test('another member’s file, and the room learns only that there is an answer', async () => {
    const file = await tim.shares(NOTE, undefined, { in: room, mention: false });
    await ada.says(SAVE, { in: room, replyTo: file });
    expect(dm.approvals[0].content.body).toMatch(/note\.txt.*the message from @tim:test/s);
    expect(saved()).toEqual([]);
    await ada.says('yes');
    expect(saved()).toEqual(['note.txt: the first note']);
    expect(room.texts).toEqual([POINTER]);
  });

  test('a reply whose target lay outside the ciphertext', async () => {
    await ada.says(SAVE, { replyTo: await ada.shares(NOTE), outerRelation: true });
    expect(dm.approvals).toHaveLength(1);
    expect(saved()).toEqual([]);
  });

  test('a file from an unverified device, which is also no "it"', async () => {
    await ada.setsUpIdentity('first');
    await ada.says('list my folders');
    ada.devices.stolen = [];
    const file = await ada.shares(NOTE, undefined, { from: 'stolen' });
    await ada.says('save it to my Drive');
    expect(downloads()).toEqual([]);
    await ada.says(SAVE, { replyTo: file });
    expect(dm.approvals.at(-1).content.body).toContain('an unverified message in the name of @ada:test');
    expect(saved()).toEqual([]);
  });
});

describe('the text of the message that is replied to', () => {
  async function contentOf(event: string, saying = {}) {
    let content;
    const run = async (_task, _state, tools) => {
      content = await (await tools.chat())?.read('text');
      return { kind: 'answer', markdown: 'Read.' };
    };
    await world.restart({ agent: { run } });
    await ada.says('use this', { in: room, replyTo: event, ...saying });
    return content;
  }

  test('has its sender, its first line as a title, and no quotation of an earlier one', async () => {
    const event = await tim.says('> <@bob:test> earlier\n\nThe form is broken\nIt rejects +', { in: room, mention: false });
    const content = await contentOf(event);
    expect(content).toMatchObject({ from: 'the message from @tim:test', title: 'The form is broken', isOwners: undefined });
    expect(content.text).toBe('The form is broken\nIt rejects +');
  });

  test('is the root, for the first request in its thread', async () => {
    const thread = await tim.says('The form is broken', { in: room, mention: false });
    expect(await contentOf(thread, { replyTo: undefined, thread })).toMatchObject({ text: 'The form is broken' });
  });

  test('is refused if it holds a key, or cannot be read', async () => {
    const event = await tim.says(`use ghp_${'a1B2'.repeat(9)}`, { in: room, mention: false });
    expect(await contentOf(event)).toEqual({ kind: 'failed', markdown: expect.stringContaining('hold a key') });
    expect(await contentOf('$unknown')).toEqual({ kind: 'failed', markdown: expect.stringContaining('can’t read the message') });
  });
});

describe('a file for the chat', () => {
  test('asked for in a shared room goes to the DM alone, until it is shared', async () => {
    await ada.says('send me Lease.pdf', { in: room });
    expect(room.fromBot.map(({ content }) => content.body)).toEqual([POINTER]);
    expect(dm.files).toHaveLength(1);
    await ada.says('!share');
    expect(String(await matrix.bytesOf(room.files[0]))).toBe('%PDF-1.4 the lease');
  });

  test('does not go to a DM that somebody joins during the upload', async () => {
    matrix.faults.after = (call) => call === 'upload' && matrix.change(dm.id, { members: ['@bot:test', ada.id, tim.id] }, true);
    await ada.says('send me Lease.pdf');
    expect(matrix.events.filter(({ content }) => content.filename).map(({ audience }) => audience)).toEqual([
      ['@bot:test', ada.id],
    ]);
  });

  test.each(['upload', 'send'])('shows once after a kill in its %s, and its bytes then go', async (step) => {
    matrix.faults.after = (call) => call === step && matrix.stored.size > 0 && world.kill();
    ada.sends('send me Lease.pdf');
    await world.until(() => !world.alive);
    matrix.faults.after = undefined;
    await world.restart();
    expect(dm.files).toHaveLength(1);
    expect(String(await matrix.bytesOf(dm.last))).toBe('%PDF-1.4 the lease');
    expect(await held()).toEqual([]);
  });

  test.each(['refused', 'transient'] as const)('whose upload is %s for good is said to be unsent', async (kind) => {
    matrix.faults.before = (call) => {
      if (call === 'upload') throw new MatrixFailure(kind, 'no');
    };
    await ada.says('send me Lease.pdf');
    await world.passes(HOUR);
    expect(dm.texts.at(-1)).toContain('I could not send “Lease.pdf”');
    expect(await held()).toEqual([]);
  });
});

describe('a file that waits for a card', () => {
  let request;
  beforeEach(async () => {
    await ada.says('!level googledrive_drive_files_create ask');
    request = await ada.shares(NOTE, SAVE);
    expect(await held()).toHaveLength(1);
  });

  test('opens for its own workspace alone', async () => {
    const ref = { ...NOTE, size: NOTE.bytes.length, digest: (await held())[0].digest };
    const read = async (person) => world.connections.files.read((await person.workspace()).id, ref);
    expect(await read(ada)).toEqual(NOTE.bytes);
    await expect(read(world.bob)).rejects.toThrow('no longer have');
  });

  test('is in no backup, and in no other table', async () => {
    const backup = readFileSync(join(world.folder, (await takeSnapshot(world.store, world.folder)).name));
    expect(backup.includes('note.txt')).toBe(true);
    expect(backup.includes(NOTE.bytes)).toBe(false);
  });

  test('goes with its message', async () => {
    await ada.redacts(request);
    expect(await held()).toEqual([]);
  });

  test('goes when the card lapses', async () => {
    await world.passes(HOUR);
    expect(await held()).toEqual([]);
  });
});
