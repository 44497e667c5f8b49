import { type Google, startGoogle } from '../../../dev/servers/google/google.ts';
import { shippedAt } from '../../support/apps.ts';
import { PENDING, problem } from '../../unit/mcp/client.ts';
import { account, downloadsAt, driveSeed, FRAGILE, MB, OPEN } from '../conversation/drive.ts';
import { eachWithAnAgent, type Hand } from '../external/rig.ts';

const [, LATIN] = FRAGILE;
const attached = { name: 'mine.txt', base64: LATIN.bytes.toString('base64') };

let world, ada;
let agent: Hand;
let google: Google;
eachWithAnAgent((each, hand) => {
  [world, agent, ada] = [each, hand, each.ada];
});
beforeEach(async () => {
  google = await startGoogle({ publicUrl: 'https://connect.test', seed: driveSeed() });
  await world.egress.close();
  world.egress = undefined;
  await world.restart(shippedAt({ google: google.settings }));
  await ada.connects('googledrive', OPEN);
});
afterEach(() => google.stop());

test('a file comes as content, whole, and not in the chat', async () => {
  const { content } = await agent.mcp.client.callTool({ name: 'files_send', arguments: { name: 'menu.txt' } });
  expect(content[1]).toEqual({
    type: 'resource',
    resource: { uri: 'file:///menu.txt', mimeType: 'text/plain', blob: attached.base64 },
  });
  expect(ada.dm.files).toEqual([]);
});

test('one that is too large for an answer is not fetched', async () => {
  google.drive.add({ account, name: 'Scan.png', type: 'image/png', size: 6 * MB });
  expect((await agent.calls('files_send', { name: 'Scan.png' })).detail).toContain('over MCP takes files of up to 5 MB');
  expect(downloadsAt(google)).toEqual([]);
});

test('a client’s own file is saved as it was approved, after a restart too', async () => {
  await ada.says('!level googledrive_drive_files_create ask');
  expect(await agent.calls('files_save', { attached })).toEqual(PENDING);
  await world.restart();
  await ada.says('yes');
  expect(google.drive.named('mine.txt')?.bytes).toEqual(LATIN.bytes);
  expect((await agent.calls('files_save', { attached })).text).toContain('Saved');
});

test('a client cannot point at the chat, or at stored bytes', async () => {
  expect(await agent.calls('files_save', { file: 0 })).toEqual(problem('invalid', 'came with no file'));
  const media = { content_type: 'text/plain', parts: [{ file: { digest: 'a', name: 'a', type: 'text/plain', size: 1 } }] };
  const call = { tool: 'googledrive_drive_files_create', params: { body: {}, media } };
  expect(await agent.calls('tool_call', call)).toEqual(problem('invalid', 'not in parts'));
});
