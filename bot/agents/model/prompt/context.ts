import type { ModelMessage, ToolSet } from 'ai';
import { parseJson, stringifyJson } from '../../../../catalog/json.ts';
import { shorten } from '../../../../catalog/responses/shorten.ts';
import { clipped } from '../../../../core/text/plain.ts';
import { messagesOf, type Step } from '../steps.ts';
import type { PastRequest } from '../types.ts';

// A local server drops the oldest messages of a prompt that is too long, the request among them, and says nothing.

export interface Prompt {
  system: string;
  messages: ModelMessage[];
  tools?: ToolSet;
}

/** How a context is shared out, in tokens. */
export interface Room {
  /** All that is sent. The rest is for the answer. */
  prompt: number;
  /** The instructions and the tools. */
  offer: number;
  /** What one result may take when it is first shown. */
  resultCharacters: number;
}

/** What a chat template puts round a message or a tool. */
const FRAME = 8;
const SHORTEST_RESULT = 150;
const SHORTENED = '\nThe call was made. Its result is shortened for lack of room; … marks each cut.';
const PIECE = / ?[A-Z]?[a-z]{1,7}| ?[A-Z]{1,2}| ?[!-/:-@[-`{-~]{1,3}|[\u0400-\u04ff]{1,2}|\s{1,4}|./gs;

export function roomIn(contextTokens: number, answerTokens: number): Room {
  const prompt = contextTokens - Math.min(answerTokens, Math.floor(contextTokens / 4));
  return { prompt, offer: 0.6 * prompt, resultCharacters: prompt };
}

/** An estimate that errs on the high side, since every model has a tokenizer of its own. Each digit counts as one. */
export function tokensIn(value: unknown): number {
  // What a provider seals for itself is no text of the prompt's.
  const text =
    typeof value === 'string' ? value : JSON.stringify(value, (key, each) => (key === 'providerOptions' ? undefined : each));
  return FRAME + (text.match(PIECE)?.length ?? 0);
}

export function sizeOf({ system, messages, tools = {} }: Prompt): number {
  const parts = messages.flatMap(({ content }): unknown[] => [content].flat());
  return [system, ...Object.entries(tools), ...parts].reduce<number>((sum, each) => sum + tokensIn(each), 0);
}

/** The newest exchanges that fit. The last one is shortened if need be, since the request may make no sense without it. */
export function memoryWithin(memory: readonly PastRequest[], tokens: number): PastRequest[] {
  let left = tokens;
  const overflows = (past: PastRequest): boolean => {
    left -= tokensIn(past) + FRAME;
    return left < 0;
  };
  const first = memory.findLastIndex(overflows) + 1;
  const last = memory.at(-1);
  if (first < memory.length || !last) return memory.slice(first);
  for (let most = 2000; most >= 30; most = Math.floor(most * 0.8)) {
    const short = { ...last, request: clipped(last.request, most), answer: withoutMiddle(last.answer, 2 * most) };
    if (tokensIn(short) + FRAME <= tokens) return [short];
  }
  return [];
}

/** An answer's question is at its end. */
function withoutMiddle(text: string, most: number): string {
  return text.length > most ? clipped(text, most / 2) + text.slice(-most / 2).toWellFormed() : text;
}

/** The opening with the steps, if they can be made to fit. Reasoning goes first, then the ends of results, oldest first, and then memory. */
export function withSteps(opening: Prompt, steps: readonly Step[], tokens: number): Prompt | undefined {
  const left = tokens - sizeOf(opening);
  for (const each of shorterAndShorter(steps)) {
    const messages = each.flatMap(messagesOf);
    if (sizeOf({ system: '', messages }) <= left) return { ...opening, messages: [...opening.messages, ...messages] };
  }
  return opening.messages.length > 1 ? withSteps({ ...opening, messages: opening.messages.slice(-1) }, steps, tokens) : undefined;
}

function* shorterAndShorter(whole: readonly Step[]): Iterable<readonly Step[]> {
  yield whole;
  const steps = whole.map(withoutPlainReasoning);
  const longest = Math.max(0, ...steps.flatMap(({ calls }) => calls.map(({ result }) => result?.text.length ?? 0)));
  const [earlier, last] = [steps.slice(0, -1), steps.slice(-1)];
  const within = (some: Step[], most: number): Step[] => some.map((step) => withResultsOf(step, Math.floor(most)));
  for (let most = longest; most > SHORTEST_RESULT; most /= 2) yield [...within(earlier, most), ...last];
  const shortest = within(earlier, SHORTEST_RESULT);
  for (let most = longest; most > SHORTEST_RESULT; most *= 0.8) yield [...shortest, ...within(last, most)];
  yield within(steps, SHORTEST_RESULT);
}

/** Reasoning that the provider has signed must go back as it came. */
function withoutPlainReasoning(step: Step): Step {
  const said = step.said.map((message) =>
    message.role === 'assistant' && Array.isArray(message.content)
      ? { ...message, content: message.content.filter((part) => part.type !== 'reasoning' || part.providerOptions) }
      : message,
  );
  return { ...step, said };
}

/** A result is one line of JSON, which our notes may follow. */
function withResultsOf(step: Step, characters: number): Step {
  const calls = step.calls.map((call) => {
    if (!call.result || call.result.text.length <= characters + SHORTENED.length) return call;
    const [json = ''] = call.result.text.split('\n', 1);
    return { ...call, result: { ...call.result, text: stringifyJson(shorten(parseJson(json), characters)) + SHORTENED } };
  });
  return { ...step, calls };
}
