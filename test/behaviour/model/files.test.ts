import { eachWithGoogle } from '../../support/apps.ts';
import { driveSeed, FRAGILE, OPEN } from '../conversation/drive.ts';
import { startEndpoint, use } from './endpoint.ts';

let world, google, model, ada;
beforeEach(async () => {
  model = await startEndpoint('anthropic');
});
eachWithGoogle(driveSeed, async (each, service) => {
  [world, google, ada] = [each, service, each.ada];
  await world.restart({ config: { agent: model.agent() } });
  await ada.connects('googledrive', OPEN);
});
afterEach(async () => {
  await model.stop();
  expect([...model.faults, ...model.script]).toEqual([]);
});

test('a model passes the chat’s file on as number 0, and never sees it', async () => {
  const file = { ...FRAGILE[0], name: 'mine.json' };
  model.will(use('files_save', { file: 0 }), 'Done.');
  await ada.shares(file, 'squirrel this away somewhere safe');
  expect(google.drive.named('mine.json').bytes).toEqual(file.bytes);
  expect(JSON.stringify(model.last.body)).toContain('comes with a file');
  expect(JSON.stringify(model.last.body)).not.toContain('12345678901234567890');
});

test('a file that a model fetches follows its answer, once, and stays out of a shared room', async () => {
  const room = world.room([ada, world.tim]);
  const fetches = use('files_send', { name: 'Lease.pdf' });
  model.will(fetches, fetches, 'Here you are.');
  await ada.says('dig up the paperwork for my flat in Drive', { in: room });
  expect(ada.dm.files.map(({ content }) => content.filename)).toEqual(['Lease.pdf']);
  expect(room.texts).toEqual(['I’ve sent the answer to your DM.']);
});
