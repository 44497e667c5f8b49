import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { PassThrough } from 'node:stream';
import { BotClient } from '../../../app/commands/client/bot-client.ts';
import { serveStdio } from '../../../mcp/stdio.ts';
import { folder, refusal, refused } from '../egress/rig.ts';
import { LONG } from './notes.ts';
import { ADA, ADMIN, BOB, rig } from './rig.ts';

function configFor(listen: string, adminToken?: string) {
  const dir = folder();
  writeFileSync(join(dir, 'bot.yaml'), `matrix: {password: "\${UNSET}"}\nlisten: ${listen}\ndata_dir: .\n`);
  if (adminToken) writeFileSync(join(dir, 'admin.token'), `${adminToken}\n`);
  return join(dir, 'bot.yaml');
}

const findWorkspace = async (options: object, env = {}) => (await BotClient.find(options, env)).ask('/api/workspace');

test('the bot is found from the environment, or from a configuration whose other variables are unset', async () => {
  const { url, host, agent, workspace } = await rig();
  const found = { workspace: workspace.id };
  expect(await findWorkspace({}, { CONNECT_BOT_URL: `${url}/mcp`, CONNECT_BOT_TOKEN: ` ${agent.token}\n` })).toEqual(found);
  expect(await findWorkspace({ config: configFor(host, ADMIN) })).toEqual(found);
  expect(await findWorkspace({ config: configFor(host.replace('127.0.0.1', '0.0.0.0'), ADMIN) })).toEqual(found);
  expect(await findWorkspace({ config: configFor(host) }, { CONNECT_BOT_TOKEN: agent.token })).toEqual(found);
});

test('each way of not finding it has its code', async () => {
  const { url, host, close, notes } = await rig({ owners: [ADA, BOB] });
  const config = configFor(host, ADMIN);
  expect(await refusal(findWorkspace({ config }))).toEqual(refused('invalid', '--owner'));
  expect(await refusal(findWorkspace({ config, owner: '@eve:example.org' }))).toEqual(refused('invalid', 'not one of'));
  expect(await findWorkspace({ config, owner: BOB })).toHaveProperty('workspace');
  expect(await refusal(findWorkspace({ config }, { CONNECT_BOT_URL: notes.url }))).toEqual(
    refused('not_signed_in', 'CONNECT_BOT_TOKEN'),
  );
  expect(await refusal(findWorkspace({}, { CONNECT_BOT_URL: url, CONNECT_BOT_TOKEN: 'old' }))).toEqual(refused('not_signed_in'));
  expect(await refusal(findWorkspace({ config: configFor(host) }))).toEqual(refused('cloud_error', 'admin.token'));
  await close();
  expect(await refusal(findWorkspace({ config, owner: ADA }))).toEqual(refused('cloud_error', 'not reachable'));
});

test('stdio keeps digits, and answers every request whatever becomes of it', async () => {
  const { host, connects, exposes, close } = await rig();
  await connects();
  await exposes('notes_*', 'allow');
  const bot = await BotClient.find({ config: configFor(host, ADMIN) }, {});
  const [input, output] = [new PassThrough(), new PassThrough()];
  const served = serveStdio(bot, input, output);
  const lines = createInterface({ input: output })[Symbol.asyncIterator]();
  async function sends(line: string) {
    input.write(`${line}\r\n`);
    return JSON.parse((await lines.next()).value);
  }
  const call = `{"name":"tool_call","arguments":{"tool":"notes_get_note","params":{"id":${LONG}}}}`;
  input.write('\n{"jsonrpc":"2.0","method":"notifications/initialized"}\n');
  expect(await sends(`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":${call}}`)).toMatchObject({
    id: 1,
    result: { content: [{ text: `{"id":${LONG}}` }] },
  });
  input.write('{"jsonrpc":"2.0","id":"one\u2028line\u2029","method":"ping"}\n');
  expect((await lines.next()).value).toContain('"id":"one\\u2028line\\u2029"');
  expect(await sends('hello')).toMatchObject({ id: null, error: { code: -32700 } });
  expect(await sends('{"id":2,"method":7}')).toMatchObject({ id: 2, error: { code: expect.any(Number) } });
  expect(await sends(`{"id":3,"a":${'['.repeat(300)}${']'.repeat(300)}}`)).toMatchObject({
    id: 3,
    error: { data: { error: 'too_large' } },
  });
  await close();
  expect(await sends('{"jsonrpc":"2.0","id":4,"method":"ping"}')).toMatchObject({
    id: 4,
    error: { data: { error: 'cloud_error' } },
  });
  input.end();
  await served;
});
