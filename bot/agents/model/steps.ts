import type { GenerateTextResult, ModelMessage, ToolSet } from 'ai';
import { isObject } from '../../../catalog/json.ts';
import type { Shown, ToolUse } from './types.ts';

/** More would bury the owner in approvals, and the model in results. */
const MOST_CALLS = 10;

interface Call extends ToolUse {
  id: string;
  result?: Omit<Shown, 'kind'>;
}

/** One answer of the model's, as it is saved. */
export interface Step {
  /** In the SDK's form, with whatever the provider wants back, such as the signature of its reasoning. */
  said: ModelMessage[];
  calls: Call[];
  text: string;
  /** It ran into the limit on its length. */
  cut: boolean;
  tokens: number;
}

/** `sent` is the size of the prompt in characters, for a server that counts no tokens. */
export function stepOf(result: GenerateTextResult<ToolSet, never>, sent: number): Step {
  const said = result.response.messages.filter(({ role }) => role === 'assistant');
  const cut = result.finishReason === 'length';
  const calls = result.toolCalls.map(({ toolCallId, toolName, input }, position): Call => {
    const fault = faultOf(input, position, cut);
    const refusal = fault && { text: JSON.stringify({ error: 'invalid', detail: fault }), failed: true };
    return { id: toolCallId, name: toolName, input, result: refusal || undefined };
  });
  // Some servers leave a model's reasoning in its text.
  const text = result.text.replace(/^\s*<think>[\s\S]*?(?:<\/think>|$)/, '').trim();
  return { said, calls, text, cut, tokens: result.usage.totalTokens || Math.ceil((sent + JSON.stringify(said).length) / 4) };
}

function faultOf(input: unknown, position: number, cut: boolean): string | undefined {
  if (cut) return 'Your answer was cut off at its length limit, so nothing was run. Send less.';
  if (position >= MOST_CALLS) return `Only ${MOST_CALLS} calls run in one step, and this one did not.`;
  if (!isObject(input)) return 'The arguments must be one JSON object.';
  return hasRounded(input) ? 'A number has too many digits to arrive unchanged. Give params as JSON text.' : undefined;
}

/** The SDK has parsed the arguments already, and an id that it rounded would name something else. */
function hasRounded(value: unknown): boolean {
  if (typeof value === 'number') return Math.abs(value) > Number.MAX_SAFE_INTEGER;
  return typeof value === 'object' && value !== null && Object.values(value).some(hasRounded);
}

export function messagesOf({ said, calls }: Step): ModelMessage[] {
  const content = calls.map(({ id, name, result }) => ({
    type: 'tool-result' as const,
    toolCallId: id,
    toolName: name,
    output: { type: result?.failed ? ('error-text' as const) : ('text' as const), value: result?.text ?? '' },
  }));
  return [...said, { role: 'tool', content }];
}
