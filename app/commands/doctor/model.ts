import { generateText, jsonSchema, type ModelMessage } from 'ai';
import { modelAt } from '../../../bot/agents/model/endpoint.ts';
import { roomIn } from '../../../bot/agents/model/prompt/context.ts';
import { offerFor } from '../../../bot/agents/model/prompt/prompt.ts';
import { messagesOf, type Step, stepOf } from '../../../bot/agents/model/steps.ts';
import { isCallAsText } from '../../../bot/agents/model/stray-text.ts';
import { type Failure, failureOf, type Trouble } from '../../../bot/agents/model/trouble.ts';
import type { Config } from '../../../config/load.ts';
import { SECOND } from '../../../core/clock.ts';
import { randomId } from '../../../core/ids.ts';
import { fail, ok, type Verdict, warn } from './finding.ts';

type Settings = NonNullable<Config['agent']['model']>;
type Request = Pick<Parameters<typeof generateText>[0], 'system' | 'tools' | 'maxOutputTokens'> & { messages: ModelMessage[] };
type Answer = { step: Step; read: number | undefined };

const LONGER = 'give the server a longer context: for Ollama, start it with OLLAMA_CONTEXT_LENGTH';
const MENDS: Partial<Record<Trouble, string>> = {
  slow: 'Choose a faster one, or raise agent.model.seconds.',
  key: 'Check agent.model.api_key.',
  refused: 'Choose a model that takes tools, and check its credit.',
  rate_limited: "Check the key's quota.",
  too_long: `Set agent.model.context_tokens to the server's context, or ${LONGER}.`,
};
/** How OpenAI's current models turn down a chat completion. */
const WANTS_RESPONSES = /max_completion_tokens|\/v1\/responses/;
/** The trial costs time or money for each token, so it ends above the contexts that local servers have by default. */
const LONGEST_TRIAL = 40_000;
const WORDS_A_MESSAGE = 200;
const READY = { description: 'Says that you are ready.', inputSchema: jsonSchema({ type: 'object', properties: {} }) };

/** One tool call with the bot's own instructions and tools, its result, and then a prompt that fills the context. */
export async function checkModel(settings: Settings): Promise<Verdict> {
  const { name, provider, context_tokens, answer_tokens } = settings;
  const room = roomIn(context_tokens, answer_tokens);
  const briefing = { shared: false, memory: [], apps: [], tools: [], actions: [] };
  const { system, tools } = offerFor({ sentAt: Date.now(), timezone: 'UTC' }, briefing, room.offer);
  const messages: ModelMessage[] = [{ role: 'user', content: 'Call the tool named ready, and then say that you have.' }];
  const request = { system, messages, tools: { ...tools, ready: READY }, maxOutputTokens: context_tokens - room.prompt };

  const first = await ask(settings, request);
  if ('trouble' in first) return failed(settings, first);
  const { step } = first;
  if (step.calls.length === 0) return withoutCall(name, step);
  const calls = step.calls.map((call) => ({ ...call, result: { text: '{"ready":true}', failed: false } }));
  const second = await ask(settings, { ...request, messages: [...messages, ...messagesOf({ ...step, calls })] });
  if ('trouble' in second) return failed(settings, second);
  // These two refuse a prompt that is too long, and the log then says so.
  return provider === 'openai-compatible' ? checkContext(settings) : ok(`${name} answers, and calls tools.`);
}

function withoutCall(name: string, { text, cut }: Step): Verdict {
  if (isCallAsText(text, ['ready']))
    return fail(
      `${name} wrote its tool call as text, which the server did not turn into a call.`,
      'Start llama.cpp with --jinja, or vLLM with --enable-auto-tool-choice and the --tool-call-parser of this model.',
    );
  if (cut) return warn(`${name} ran out of room before it called a tool.`, 'Raise agent.model.answer_tokens and context_tokens.');
  return warn(`${name} answers, but did not call the tool that it was asked to.`, 'Choose a model that calls tools.');
}

/** A server that drops messages still counts truly those that it has read. The word is one token to any model. */
async function checkContext(settings: Settings): Promise<Verdict> {
  const { name, context_tokens } = settings;
  const pairs = Math.floor((0.85 * Math.min(context_tokens, LONGEST_TRIAL)) / (2 * WORDS_A_MESSAGE));
  const sent = 2 * pairs * WORDS_A_MESSAGE;
  // A server may leave out of its count what it has cached, and nothing that starts with a new id is cached.
  const filler = (at: number): string => `${at === 0 ? randomId() : ''}${' and'.repeat(WORDS_A_MESSAGE)}`.trim();
  const messages = Array.from(
    { length: 2 * pairs },
    (_, at): ModelMessage => ({ role: at % 2 ? 'assistant' : 'user', content: filler(at) }),
  );
  const answer = await ask(settings, { messages: [...messages, { role: 'user', content: 'Say yes.' }], maxOutputTokens: 16 });
  const [works, size] = [`${name} answers, and calls tools.`, sent.toLocaleString('en')];
  const unknown = "Check that agent.model.context_tokens is no more than the server's context.";
  if ('trouble' in answer)
    return answer.trouble === 'too_long'
      ? failed(settings, answer)
      : warn(`${works} Its context could not be tried with ${size} tokens: ${detailOf(settings, answer)}`, unknown);
  const { read } = answer;
  if (!read) return warn(`${works} The server counts no tokens, so its context could not be tried.`, unknown);
  if (read >= sent) return ok(`${works} It read all of a prompt of ${size} tokens.`);
  return fail(
    `${works} But of a prompt of ${size} tokens the server read only ${read.toLocaleString('en')}, so it would drop requests silently.`,
    `Set agent.model.context_tokens to ${Math.round(read / 1024) * 1024}, or ${LONGER}=${context_tokens}.`,
  );
}

async function ask(settings: Settings, request: Request): Promise<Answer | Failure> {
  const late = AbortSignal.timeout(settings.seconds * SECOND);
  try {
    const result = await generateText({ ...request, model: modelAt(settings), maxRetries: 0, abortSignal: late });
    return { step: stepOf(result, 0), read: result.usage.inputTokens };
  } catch (error) {
    return late.aborted ? { trouble: 'slow' } : failureOf(error);
  }
}

function failed(settings: Settings, failure: Failure): Verdict {
  const isOpenAi = settings.provider === 'openai-compatible' && WANTS_RESPONSES.test(failure.reason ?? '');
  const mend = isOpenAi ? 'Set agent.model.provider to openai.' : MENDS[failure.trouble];
  return fail(detailOf(settings, failure), mend ?? 'Check that it runs, and agent.model.base_url and name.');
}

function detailOf({ name, base_url, seconds }: Settings, { trouble, status, reason }: Failure): string {
  if (trouble === 'slow') return `${name} gave no answer in ${seconds} s.`;
  const what = `${base_url} ${status ? `answered HTTP ${status}` : 'gave no usable answer'}`;
  return reason ? `${what}: ${reason}` : `${what} (${trouble.replace('_', ' ')}).`;
}
