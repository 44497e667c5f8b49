import { linkSync, mkdirSync, readFileSync, symlinkSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { FRAGILE, MB } from '../conversation/drive.ts';
import { eachWithAnAgent, type Hand } from './rig.ts';

let world, ada, dm;
let agent: Hand;
eachWithAnAgent((each, hand) => {
  [world, agent, ada, dm] = [each, hand, each.ada, each.ada.dm];
});

const [, LATIN] = FRAGILE;
const onlyTask = () => agent.read(agent.names()[0]);
const filesOf = ({ headers }) =>
  JSON.parse(headers.attachments).map(({ path, name }) => ({ name, bytes: readFileSync(join(agent.folder, path)) }));

function writes(name: string, content: string | Buffer = LATIN.bytes) {
  writeFileSync(join(agent.folder, name), content);
  return join(agent.folder, name);
}

function hang() {
  let end = () => {};
  const promise = new Promise<void>((ended) => {
    end = ended;
  });
  return { promise, end };
}

describe('a file from the owner', () => {
  test.each(FRAGILE)('$name reaches the agent byte for byte, and goes with its task', async (file) => {
    await ada.shares(file, 'what is in this?');
    const task = onlyTask();
    expect(filesOf(task)).toEqual([{ name: file.name, bytes: file.bytes }]);
    await agent.answers(task, 'A menu.');
    expect(agent.names('attachments')).toEqual([]);
  });

  test('that came alone goes with the words that follow, and its name makes no path', async () => {
    await ada.shares({ ...LATIN, name: '../../x\naccess_tier: guest.txt' });
    await ada.shares(FRAGILE[0]);
    const task = await agent.given('compare them');
    expect(filesOf(task).map(({ bytes }) => bytes)).toEqual([LATIN.bytes, FRAGILE[0].bytes]);
    expect(JSON.parse(task.headers.attachments)[0].path).toBe(`attachments/${task.id}.file-1.txt`);
    expect(task.headers.access_tier).toBe('owner');
  });

  test('is there again for the resumed task', async () => {
    await ada.shares(LATIN, 'put this in my widgets');
    const task = onlyTask();
    const wait = await agent.waits(task, 'acme');
    await agent.answers(task, '[no-send]');
    await ada.signsIn('acme');
    expect(filesOf(agent.resume(wait))).toEqual([{ name: LATIN.name, bytes: LATIN.bytes }]);
  });

  test('that is too large is refused, and the agent gets no caption without it', async () => {
    const event = await ada.shares(LATIN, 'read this', { content: { info: { size: 26 * MB } } });
    expect(dm.answersTo(event)).toEqual([expect.stringContaining('files of up to 25 MB')]);
    expect(agent.names()).toEqual([]);
  });
});

describe('a file in a result', () => {
  test.each(['file', 'send', 'ATTACH'])('[%s: PATH] attaches it once, and is no text', async (word) => {
    const task = await agent.given('make me a menu');
    await agent.answers(task, `Here it is. [${word}: ${writes('my_*menu*.txt')}]\n[${word}: ${writes('my_*menu*.txt')}]`);
    expect(dm.answersTo(task.event)).toEqual(['Here it is.']);
    expect(dm.files.map(({ content }) => content.filename)).toEqual(['my_*menu*.txt']);
    expect(await world.matrix.bytesOf(dm.files[0])).toEqual(LATIN.bytes);
  });

  test('may come alone, by a path from the folder, and through room.message.send', async () => {
    const task = await agent.given('make me a picture');
    writes('chart.PNG');
    await agent.sends(task, '[file: chart.PNG]');
    expect(dm.answersTo(task.event)).toEqual(['Here you are.']);
    expect(dm.files[0].content).toMatchObject({ msgtype: 'm.image', filename: 'chart.PNG' });
  });

  test.each([
    'Write `[file: menu.txt]`',
    '```\n[file: menu.txt]\n```',
    '    [file: menu.txt]',
    '[file: menu.txt](https://example.org)',
  ])('stays text in %j', async (result) => {
    const task = await agent.given('how do you attach?');
    writes('menu.txt');
    await agent.answers(task, result);
    expect(dm.answersTo(task.event)).toEqual([expect.stringContaining('file: menu.txt')]);
    expect(dm.files).toEqual([]);
  });

  const made = (make: (outside: string, inside: string) => void) => (outside: string) => {
    make(outside, join(agent.folder, 'near'));
    return 'near';
  };
  test.each([
    ['lies outside', (outside: string) => outside, 'no such file'],
    ['climbs out', () => '../../outside.txt', 'no such file'],
    ['is a link to the outside', made(symlinkSync), 'no such file'],
    [
      'is behind a linked folder',
      (outside) => `${made((_, at) => symlinkSync(world.folder, at))(outside)}/outside.txt`,
      'no such file',
    ],
    ['has a second name outside', made(linkSync), 'not a plain file'],
    ['is a folder', made((_, at) => mkdirSync(at)), 'not a plain file'],
    ['is too large', made((_, at) => truncateSync(writes('near') && at, 26 * MB)), 'files of up to 25 MB'],
  ])('is not attached if it %s, and the owner hears why', async (_, pathFor, why) => {
    const outside = join(world.folder, 'outside.txt');
    writeFileSync(outside, 'the operator’s');
    const task = await agent.given('send it');
    await agent.answers(task, `Here. [file: ${pathFor(outside)}]`);
    expect(dm.answersTo(task.event)).toEqual([expect.stringMatching(new RegExp(`I have not attached .*${why}[^]*Here\\.$`))]);
    expect(dm.files).toEqual([]);
  });

  test('does not wait for a transfer that hangs, which would hold up every owner’s tasks', async () => {
    const task = await agent.given('make me a menu');
    const { promise, end } = hang();
    const hanging = world.connections.files.inTurn((await ada.workspace()).id, () => promise);
    await agent.answers(task, 'Here. [file: absent.txt]');
    expect(dm.answersTo(task.event)).toEqual([expect.stringContaining('I have not attached')]);
    end();
    await hanging;
  });

  test.each([
    ['while the card waits', async () => {}],
    ['after the sign-in', () => ada.signsIn('acme')],
  ])('that follows a card goes once to the DM, %s', async (_, meanwhile) => {
    const room = world.room([ada, world.gus]);
    const task = await agent.given('make a menu of my widgets', { in: room });
    await agent.waits(task, 'acme --private');
    await meanwhile();
    const result = `A draft so far. [file: ${writes('draft.txt')}] [file: absent.txt]`;
    await agent.sends(task, result);
    await agent.answers(task, result);
    expect(dm.files.map(({ content }) => content.filename)).toEqual(['draft.txt']);
    expect(await world.matrix.bytesOf(dm.files[0])).toEqual(LATIN.bytes);
    expect(dm.texts.filter((text) => text.includes('I have not attached “absent.txt”'))).toHaveLength(1);
    expect(room.fromBot).toEqual([]);
  });

  test('is one of ten at most', async () => {
    const task = await agent.given('send all');
    await agent.answers(task, Array.from({ length: 11 }, (_, n) => `[file: ${writes(`${n}.txt`, `${n}`)}]`).join(' '));
    await world.passes(60_000);
    expect(dm.files).toHaveLength(10);
    expect(dm.answersTo(task.event)).toEqual([expect.stringContaining('named 11 files')]);
  });
});

describe('in a shared room', () => {
  let room, task;
  beforeEach(async () => {
    await ada.connects('acme');
    room = world.room([ada, world.bob]);
    task = await agent.given('find videos', { in: room });
    await agent.execs('acme', 'videos');
    writes('list.txt');
  });

  test('a file follows a public answer', async () => {
    await agent.answers(task, 'Found. [file: list.txt]');
    expect([room.files.length, dm.files.length]).toEqual([1, 0]);
  });

  test.each([
    ['a private answer', () => 'Found. [dm-only] [file: list.txt]'],
    ['one of the bot’s own files', () => `Found. [file: tasks/${task.id}.txt]`],
    ['a name that is an account’s', () => `Found. [file: ${writes('ada@acme.example.txt')}]`],
    ['an answer for another room', () => '[channel: !other:test]\nFound. [file: list.txt]'],
  ])('the room gets nothing of %s', async (_, result) => {
    await agent.answers(task, result());
    expect([room.files.length, dm.files.length]).toEqual([0, 1]);
    expect(room.texts.join()).not.toContain('Found');
    expect(dm.texts.join()).not.toContain('[channel');
  });
});
