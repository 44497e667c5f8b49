// An outside agent with no model: it knows three requests, and remembers nothing. It uses only the task files, `connect-bot` on the PATH, and MCP.
// In the agent workspace, with `mcp.station` on: CONNECT_BOT_URL=... CONNECT_BOT_TOKEN=... node agent.mjs
import { execFile, spawn } from 'node:child_process';
import { existsSync } from 'node:fs';
import { readdir, readFile, rename, writeFile } from 'node:fs/promises';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';

/** What a service says is not Markdown. */
const plain = (text) => String(text).replace(/[\\`*_[\]<>~]/g, '\\$&');
const list = (lines) => lines.map((line) => `- ${plain(line)}`).join('\n') || 'There is nothing.';

const JOBS = [
  {
    words: /^file an issue in ([\w.-]+)\/([\w.-]+): (.+)/i,
    toolkit: 'gitea',
    action: 'issue_create_issue',
    arguments: ([, owner, repo, title]) => ({ owner, repo, body: { title } }),
    answer: (issue) => `Filed <${issue.html_url}>`,
  },
  {
    words: /\bissues\b/i,
    toolkit: 'gitea',
    action: 'issue_search_issues',
    arguments: () => ({ state: 'open', type: 'issues', limit: 10 }),
    answer: (issues) => list(issues.map(({ title }) => title)),
  },
  {
    words: /\bcalendar\b/i,
    toolkit: 'googlecalendar',
    action: 'calendar_events_list',
    arguments: () => ({ calendarId: 'primary', timeMin: new Date().toISOString(), singleEvents: true, orderBy: 'startTime' }),
    answer: ({ items }) => list(items.slice(0, 10).map(({ summary }) => summary)),
  },
];
const SWITCH = /\bmy other\b/i;

// MCP, over stdio.
const server = spawn('connect-bot', ['mcp'], { stdio: ['pipe', 'pipe', 'inherit'] }).on('exit', () => process.exit(1));
const send = (message) => server.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`);
const open = new Map();
let lastId = 0;
createInterface({ input: server.stdout }).on('line', (line) => {
  const answer = JSON.parse(line);
  open.get(answer.id)?.(answer);
  open.delete(answer.id);
});

function rpc(method, params) {
  return new Promise((resolve) => {
    open.set(++lastId, resolve);
    send({ id: lastId, method, params });
  });
}

async function call(name, given) {
  const { result, error } = await rpc('tools/call', { name, arguments: given });
  if (error) return error.data ?? { error: 'failed', detail: error.message };
  const json = JSON.parse(result.content[0].text);
  return result.isError ? json : { data: json };
}

/** Tries again while the owner has yet to approve or the bot is restarting, for as long as the task is open. */
async function patiently(id, attempt) {
  for (; ; await sleep(1000)) {
    const outcome = await attempt();
    if (!['approval_pending', 'cloud_error'].includes(outcome.error) || !existsSync(`tasks/${id}.txt`)) return outcome;
  }
}

/** Runs `card` or `reauth` for the task. Says whether it now waits, in which case a resume task will come. */
async function waits({ id, headers }, ...words) {
  const about = ['--room', headers.channel_id ?? 'none', '--reply-to', headers.source_message_id ?? 'none', '--task', id];
  const flags = [
    '--owner-from-task',
    '--request-file',
    `tasks/${id}.txt`,
    ...(headers.channel_kind === 'dm' ? [] : ['--private']),
  ];
  const run = () =>
    new Promise((resolve) => execFile('connect-bot', [...words, ...about, ...flags], (_, out) => resolve(out))).then(JSON.parse);
  const { wait_id, all_connected, resumed, reason, error, detail } = await patiently(id, run);
  if (error) throw new Error(detail);
  // With no wait, the owner may have signed in meanwhile, and to go on would do the work twice.
  return !reason && (wait_id !== null || !all_connected || resumed.some(({ task }) => task === id));
}

async function resultOf(task) {
  const resumed = task.headers.source === 'connector-resume';
  // A resume starts with a paragraph of the bot's own.
  const request = resumed ? task.text.slice(task.text.indexOf('\n\n') + 2) : task.text;
  const job = JOBS.find(({ words }) => words.test(request));
  if (!job) return 'I know "my issues", "my calendar", "my other calendar" and "file an issue in OWNER/REPO: TITLE".';
  const { toolkit, action } = job;
  if (!resumed && (await waits(task, 'card', toolkit, ...(SWITCH.test(request) ? ['--switch'] : [])))) return '[no-send]';

  const run = () => call('composio_exec', { toolkit, action, arguments: job.arguments(job.words.exec(request)), task: task.id });
  const outcome = await patiently(task.id, run);
  // For a resume, the bot offers the card itself.
  if (outcome.error === 'connect_required' && (resumed || (await waits(task, 'reauth', toolkit, '--error', outcome.error))))
    return '[no-send]';
  return outcome.error ? plain(outcome.detail) : job.answer(outcome.data);
}

async function work(id) {
  const source = await readFile(`tasks/${id}.txt`, 'utf8');
  // Headers end at the first "task:" line. All that follows is the sender's text, whatever it looks like.
  const [, head, text] = /^(.*?)\ntask: ?(.*)$/s.exec(source);
  const headers = Object.fromEntries(head.split(/\r?\n/).map((line) => line.split(/: (.*)/, 2)));
  if (headers.access_tier !== 'owner' || headers.collaborator === 'true') return;
  const result = await resultOf({ id, headers, text }).catch((error) => `That did not work: ${plain(error.message)}`);
  await writeFile(`results/.${id}`, result);
  await rename(`results/.${id}`, `results/${id}.txt`);
}

const { error } = await rpc('initialize', {
  protocolVersion: '2025-06-18',
  capabilities: {},
  clientInfo: { name: 'example', version: '1' },
});
if (error) throw new Error(error.message);
send({ method: 'notifications/initialized' });
for (let seen = []; ; await sleep(200)) {
  const ids = (await readdir('tasks')).flatMap((file) => /^(task-.+)\.txt$/.exec(file)?.[1] ?? []);
  for (const id of ids) if (!seen.includes(id) && !existsSync(`results/${id}.txt`)) work(id).catch(console.error);
  seen = ids;
}
