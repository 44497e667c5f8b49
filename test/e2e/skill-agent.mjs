// Does one task as skills/connect-bot/SKILL.md says, step by step, and exits, so it remembers nothing. In place of a model it has a few
// sentences about a service named Larder. It prints all that it is shown.
import { execFile, spawn } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';

const [id] = process.argv.slice(2);
const NO_SEND = '[no-send]';

function seen(text) {
  console.log(text);
  return text;
}

const server = spawn('connect-bot', ['mcp'], { stdio: ['pipe', 'pipe', 'inherit'] });
const lines = createInterface({ input: server.stdout })[Symbol.asyncIterator]();
const send = (message) => server.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`);
let lastId = 0;

async function rpc(method, params) {
  send({ id: ++lastId, method, params });
  return JSON.parse(seen((await lines.next()).value));
}

/** `cloud_error` and `approval_pending` both mean the same again, for as long as the task file exists. */
async function patiently(attempt) {
  for (; ; await sleep(500)) {
    const outcome = await attempt();
    if (!['cloud_error', 'approval_pending'].includes(outcome.error) || !existsSync(`tasks/${id}.txt`)) return outcome;
  }
}

const call = (name, given) =>
  patiently(async () => {
    const { result, error } = await rpc('tools/call', { name, arguments: given });
    if (error) return { error: error.message.split(':')[0], detail: error.message };
    const json = JSON.parse(result.content[0].text);
    return result.isError ? json : { data: json };
  });

const command = (...words) =>
  patiently(() => new Promise((resolve) => execFile('connect-bot', words, (_, out) => resolve(JSON.parse(seen(out))))));

// Step 1.
const [, head, text] = /^(.*?)\ntask: ?(.*)$/s.exec(seen(readFileSync(`tasks/${id}.txt`, 'utf8')));
const headers = Object.fromEntries(head.split('\n').map((line) => line.split(/: (.*)/, 2)));
const isResume = headers.source === 'connector-resume';
const request = (isResume ? text.slice(text.indexOf('\n\n')) : text).trim();
const ownQuestion = headers.in_reply_to_task ? JSON.parse(headers.in_reply_to_text) : '';
const [attachment] = JSON.parse(headers.attachments ?? '[]');
const documentUrl = /http:\S+\.json/.exec(`${request} ${ownQuestion}`)?.[0];

/** What a model would make of the request: a question, or an operation to look for, its arguments and the words for its answer. */
function understand() {
  const list = (query) => ({
    wanted: 'list jars',
    given: query,
    answer: (jars) => `You have ${jars.map(({ name }) => name).join(' and ')}.`,
  });
  if (/expires today/.test(request)) {
    const today = new Date(headers.timestamp).toLocaleDateString('sv', { timeZone: headers.timezone });
    return { question: `Do opened jars count too? I will list what expires by ${today} in Larder, from ${documentUrl}` };
  }
  const by = /expires by (\S+)/.exec(ownQuestion)?.[1];
  if (by && /^(yes|no)$/.test(request)) return list({ by, opened: request === 'yes' });
  if (/^what is in/.test(request)) return list({});
  const name = /^add (.+) to/.exec(request)?.[1];
  if (name) return { wanted: 'add jar', given: { body: { name } }, answer: (jar) => `Added ${jar.name}.` };
  if (attachment) {
    const body = { base64: readFileSync(attachment.path, 'base64'), content_type: attachment.type };
    return { wanted: 'store photo', given: { body }, answer: ({ size }) => `Stored ${attachment.name}, of ${size} bytes.` };
  }
  if (!/photo/.test(request)) return { question: 'What shall I do in Larder?' };
  const answer = ({ base64 }) => {
    writeFileSync('shelf.png', base64, 'base64');
    return 'This is your shelf. [file: shelf.png]';
  };
  return { wanted: 'fetch photo', given: {}, answer, more: { max_characters: 1_500_000 } };
}

/** Step 2.4. */
async function offerSpec() {
  const document = seen(await (await fetch(documentUrl)).text());
  const { info, servers, components, paths } = JSON.parse(document);
  const spec = {
    label: info.title,
    fields: { api_key: { label: 'API key', secret: true } },
    hosts: [new URL(servers[0].url).host],
    headers: [{ name: components.securitySchemes.key.name, format: '{api_key}' }],
    openapi: { url: documentUrl, digest: createHash('sha256').update(document).digest('hex') },
    check: { tool: paths['/me'].get.operationId.replace(/[A-Z]/g, '_$&').toLowerCase(), label: 'email' },
  };
  return call('connection_ask', { name: 'larder', spec });
}

/** Step 3. Gives the result, or nothing if the task goes on. */
async function askFor(...words) {
  const { wait_id, all_connected, resumed, reason, error, detail } = await command(
    ...words,
    ...['--room', headers.channel_id, '--reply-to', headers.source_message_id, '--task', id],
    ...['--owner-from-task', '--request-file', `tasks/${id}.txt`, ...(headers.channel_kind === 'dm' ? [] : ['--private'])],
  );
  if (error || reason) return `Larder cannot be used: ${detail ?? reason}`;
  return wait_id === null && all_connected && !resumed.some(({ task }) => task === id) ? undefined : NO_SEND;
}

async function resultOf() {
  if (headers.access_tier !== 'owner' || headers.collaborator === 'true') return 'I work for my owner alone.';
  const { question, wanted, given, answer, more } = understand();
  if (question) return question;

  // Step 2.
  const find = async () => (await call('composio_find', { query: `${wanted} in Larder` })).data;
  const app = (await find()).apps.find(({ name }) => name === 'Larder');
  if (!app?.connected && isResume) return NO_SEND;
  if (!app) {
    const { error, detail } = await offerSpec();
    if (error) return `My spec was refused: ${detail}`;
  }
  const early = app?.connected ? undefined : await askFor('card', app?.toolkit ?? 'larder');
  if (early) return early;

  // Step 4.
  const [{ toolkit, action }] = (await find()).actions;
  const { data, error, detail } = await call('composio_exec', { toolkit, action, arguments: given, task: id, ...more });
  if (error === 'connect_required')
    return isResume ? NO_SEND : ((await askFor('reauth', toolkit, '--error', error)) ?? resultOf());
  if (error === 'unknown_outcome') return 'I cannot tell whether that was done. Please check in Larder.';
  return error ? `That did not work: ${detail}` : answer(data);
}

await rpc('initialize', { protocolVersion: '2025-06-18', capabilities: {}, clientInfo: { name: 'scripted', version: '1' } });
send({ method: 'notifications/initialized' });
// Step 5.
writeFileSync(`results/.${id}`, await resultOf());
renameSync(`results/.${id}`, `results/${id}.txt`);
server.stdin.end();
