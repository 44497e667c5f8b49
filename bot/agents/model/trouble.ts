import { APICallError, RetryError } from 'ai';
import { objectOf, textOf } from '../../../catalog/json.ts';
import { clipped } from '../../../core/text/plain.ts';

export type Trouble =
  'slow' | 'unreachable' | 'rate_limited' | 'down' | 'key' | 'not_found' | 'too_long' | 'refused' | 'unreadable' | 'call_as_text';

export interface Failure {
  trouble: Trouble;
  status?: number;
  /** In the provider's own words. It is for the operator, and never for a room. */
  reason?: string;
}

const LONGEST_REASON = 400;
/** Providers share no code for this. */
const TOO_LONG = /context[ _](?:length|size|window)|prompt is too long|maximum (?:prompt|model) length/i;

/** The SDK's errors hold the whole request, so only this much of one goes any further. */
export function failureOf(error: unknown): Failure {
  const last = RetryError.isInstance(error) ? error.lastError : error;
  // `fetch` reports every failure of the network as a TypeError.
  if (!APICallError.isInstance(last)) return { trouble: (last as Error).name === 'TypeError' ? 'unreachable' : 'unreadable' };
  const status = last.statusCode;
  if (status === undefined) return { trouble: 'unreachable', reason: lineOf(last.message) };
  const reason = reasonIn(last.responseBody ?? '');
  return { trouble: troubleOf(status, reason ?? ''), status, reason };
}

function troubleOf(status: number, reason: string): Trouble {
  if (status === 429) return 'rate_limited';
  if (TOO_LONG.test(reason)) return 'too_long';
  if (status >= 500 || status === 408) return 'down';
  if (status === 401 || status === 403) return 'key';
  if (status === 404 || (status >= 300 && status < 400)) return 'not_found';
  return status >= 400 ? 'refused' : 'unreadable';
}

/** Servers that follow OpenAI's requests still differ in their errors. */
function reasonIn(body: string): string | undefined {
  try {
    const { error, message, detail } = objectOf([JSON.parse(body)].flat()[0]);
    const { msg } = objectOf([detail].flat()[0]);
    return lineOf([objectOf(error).message, error, message, detail, msg].map(textOf).find(Boolean) ?? '');
  } catch {
    return /^\w[^<{]*$/.test(body) ? lineOf(body) : undefined;
  }
}

/** Pydantic's errors go on to quote the input, which is the owner's. */
function lineOf(text: string): string | undefined {
  const [own = ''] = text.split(/['"]input['"]:|input_value=/, 1);
  return clipped(own.replace(/[\p{Cc}\s]+/gu, ' ').trim(), LONGEST_REASON) || undefined;
}

export const TROUBLES: Record<Trouble, string> = {
  slow: 'The model took too long to answer, so please try again, or ask for less at once.',
  unreachable: 'I can’t reach the model, so please try again later.',
  rate_limited: 'The model’s provider is limiting requests, so please try again in a few minutes.',
  down: 'The model’s provider is having trouble, so please try again later.',
  key: 'The model’s provider turned down my key, so the bot’s operator needs to check agent.model.api_key.',
  not_found: 'The model is not at its address, so the bot’s operator needs to check agent.model.base_url and name.',
  too_long: 'This was more than the model’s context holds, so the bot’s operator needs to lower agent.model.context_tokens.',
  refused: 'The model’s provider refused the request, and the bot’s operator will find its reason in the log.',
  call_as_text: 'The model keeps writing its tool calls as text, so the bot’s operator needs to run connect-bot doctor.',
  unreadable: 'The model’s answer was not one that I can read, so please try again.',
};

/** Each completes "The model is down: ...". */
export const OUTAGES: Record<Trouble, string> = {
  slow: 'it took too long',
  unreachable: 'I can’t reach it',
  rate_limited: 'its provider is limiting requests',
  down: 'its provider is having trouble',
  key: 'agent.model.api_key was turned down',
  not_found: 'agent.model.base_url or name is wrong',
  too_long: 'its context is shorter than agent.model.context_tokens',
  refused: 'its provider refused the request',
  call_as_text: 'it writes its tool calls as text',
  unreadable: 'its answer was not one that I can read',
};
