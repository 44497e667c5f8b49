import { DateTime } from 'luxon';
import { appsMeant } from '../../bot/agents/words/apps-meant.ts';
import { loadCatalog } from '../../catalog/catalog.ts';
import type { Config } from '../../config/load.ts';
import { DEFAULT_LIMITS } from '../../core/limits.ts';
import type { Stoppable } from '../servers/daemon.ts';
import { type Attempt, Chat } from './chat.ts';
import { type Conversation, conversationOf, readConversation, readTable, WEEK } from './conversation.ts';
import { figuresOf, type IntentJudgement, isUnrelated, judgeIntent, type Labelled } from './intents.ts';
import { judge, VERDICTS } from './judge.ts';
import { openSandbox, type Sandbox } from './sandbox.ts';

interface EvalOptions {
  /** The recipes, if absent. */
  model?: Config['agent']['model'];
  /** A file. The built-in week, if absent. */
  requests?: string;
  setup?: string;
  part?: string;
  transcript?: boolean;
  print(line: string): void;
  signal?: AbortSignal;
}

/** The only part whose rows are printed: the others stay unseen, so that nothing is fitted to them. */
const STUDY = 'study';

export async function runEval(options: EvalOptions): Promise<void> {
  const { requests = WEEK, setup, part = STUDY } = options;
  if (!requests.endsWith('.tsv')) return play(await readConversation(requests), options);
  const table = await readTable(requests);
  if (table[0]?.message !== undefined) {
    if (!setup) throw new Error(`${requests} is a conversation, so it needs --setup with its moment and its sample data.`);
    return play(await conversationOf(table, setup), options);
  }
  const rows = table.flatMap(({ intent, request, slots = '', ...row }) =>
    intent && request && row.part === part ? { intent, request, slots } : [],
  );
  if (rows.length === 0)
    throw new Error(`${requests} has no column "message", and no intent and request whose part is "${part}".`);
  return putEach(rows, part === STUDY, options);
}

async function inSandbox(
  conversation: Conversation,
  { model, print, signal }: EvalOptions,
  work: (chat: Chat, sandbox: Sandbox) => Promise<void>,
): Promise<void> {
  const running: Stoppable[] = [];
  try {
    const sandbox = await openSandbox(running, conversation, model, print);
    const chat = new Chat(sandbox, signal);
    await chat.watch(() => sandbox.connect(conversation.connected));
    await work(chat, sandbox);
  } finally {
    for (const part of running.reverse()) await part.stop();
  }
}

/** In order, with memory. */
async function play(conversation: Conversation, options: EvalOptions): Promise<void> {
  const { print, model, transcript } = options;
  const verdicts: string[] = [];
  await inSandbox(conversation, options, async (chat, sandbox) => {
    for (const turn of conversation.turns) {
      const { at, connect, say, row } = turn;
      if (at) sandbox.moveTo(at);
      if (connect) print(['(connects)', ...linesOf(await chat.watch(() => sandbox.connect(connect)))].join('\n'));
      if (say === undefined) continue;
      const attempt = await chat.send({ ...turn, say });
      const judged = judge(turn, attempt, conversation.zone);
      print(headOf(judged?.verdict ?? (row ? `row ${row.order}` : 'extra'), say));
      if (row) print(`    expected: ${row.expected}`);
      if (transcript || judged?.verdict !== 'right') for (const line of linesOf(attempt, judged?.fault)) print(line);
      if (row && !row.keepsCards) await chat.declineCards();
      if (!judged) continue;
      verdicts.push(judged.verdict);
      // An owner would clear away a card or a question that they did not want, before they went on.
      if (judged.verdict !== 'right' && !(turn.card && attempt.hasCard)) await chat.dismiss();
    }
  });
  if (verdicts.length === 0) return;
  print(`\nOf ${verdicts.length} messages, ${model ? model.name : 'with no model'}:`);
  for (const verdict of VERDICTS) print(`${String(verdicts.filter((each) => each === verdict).length).padStart(4)} ${verdict}`);
}

/** Each with no memory of the others, on the built-in week's data. No card is approved, so the data stays as it is. */
async function putEach(rows: readonly Labelled[], showsRows: boolean, options: EvalOptions): Promise<void> {
  const { print, model, transcript } = options;
  const week = await readConversation(WEEK);
  const now = DateTime.fromISO(week.now, { zone: week.zone });
  const judged: (Labelled & IntentJudgement)[] = [];
  await inSandbox(week, options, async (chat) => {
    for (const row of rows) {
      const attempt = await chat.send({ say: row.request });
      const judgement = judgeIntent(row, attempt, now);
      judged.push({ ...row, ...judgement });
      if (showsRows && (transcript || judgement.verdict !== 'right')) {
        print(headOf(judgement.verdict, `${row.intent}: ${row.request}`));
        for (const line of linesOf(attempt, judgement.fault)) print(line);
      }
      await chat.forget();
    }
  });
  const catalog = await loadCatalog({ dirs: [], overrides: {}, limits: DEFAULT_LIMITS, appDomains: [] });
  const workspace = { catalog, own: [], accounts: [], moment: { sentAt: +now, timezone: week.zone } };
  const meant = rows.filter(isUnrelated).map(({ request }) => appsMeant(request, workspace));
  const advised: ReturnType<typeof figuresOf> = [
    [
      'unrelated requests for which the precheck advises a card',
      meant.filter(({ sure }) => sure.length > 0).length,
      meant.length,
    ],
    ['the same, with its guesses', meant.filter(({ sure, guessed }) => sure.length + guessed.length > 0).length, meant.length],
  ];
  print(`\nOf ${rows.length} requests, ${model ? model.name : 'with no model'}:`);
  for (const [what, count, of] of [...figuresOf(judged), ...advised])
    print(`${`${((100 * count) / (of || 1)).toFixed(1)}%`.padStart(7)} ${`${count} of ${of}`.padStart(12)}  ${what}`);
}

const headOf = (verdict: string, said: string): string => verdict.padEnd(16) + said.replaceAll('\n', ' ⏎ ');

function linesOf({ calls, answer }: Attempt, fault?: string): string[] {
  const lines = [
    ...(fault ? [`fault: ${fault}`] : []),
    ...new Set(calls.flatMap(({ reading }) => (reading ? `action: ${reading}` : []))),
    ...new Set(calls.map(({ does, values, outcome }) => `${outcome}: ${does} ${JSON.stringify(values)}`)),
    ...(answer || '(silence)')
      .split('\n')
      .filter(Boolean)
      .map((line) => `| ${line}`),
  ];
  // An answer holds text from a model or an app, which must not reach the terminal as control codes.
  return lines.map((line) => `    ${line.replace(/\p{Cc}/gu, ' ')}`);
}
