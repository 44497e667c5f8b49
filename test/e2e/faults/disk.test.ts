import { readdirSync } from 'node:fs';
import { until } from '../../support/bot-process.ts';
import { Running } from '../../support/running.ts';
import { DISK_CAN_FILL, NO_ROOM } from './disk.ts';
import { times } from './faults.ts';
import { play, SEED } from './play.ts';
import { type Stage, setStage } from './stage.ts';

const running = new Running();
let stage: Stage;

beforeAll(async () => {
  if (DISK_CAN_FILL) stage = await setStage(running, { seed: SEED });
});

afterAll(() => running.stop());

const where = DISK_CAN_FILL ? test : test.skip;

where('the bot outlasts a disk that fills and is freed (needs Linux and its prlimit)', async () => {
  const { problems, tally } = await play(stage, times(4, 'disk full'));
  expect(problems).toEqual([]);
  expect(stage.bot.exits).toEqual([]);
  expect(tally.notes).toEqual({ 'write in doubt': 0, 'no answer': 0 });
});

where('a start on a full disk says why it fails and leaves no file behind, and the bot goes on once there is room', async () => {
  const { disk } = stage;
  const { bot, dataDir } = stage.site;
  const before = readdirSync(dataDir);
  disk.fill();
  bot.killBot();
  await until('two starts to fail', () => bot.exits.length >= 2).finally(disk.free);
  await stage.ready();
  for (const words of bot.exits.slice(0, 2))
    expect([NO_ROOM.test(words), words]).toEqual([true, expect.stringContaining(dataDir)]);
  expect(readdirSync(dataDir)).toEqual(before);
  expect((await play(stage, [])).problems).toEqual([]);
});
