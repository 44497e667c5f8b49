import { createAnthropic } from '@ai-sdk/anthropic';
import { createOpenAICompatible } from '@ai-sdk/openai-compatible';
import { APICallError, type LanguageModel, RetryError } from 'ai';
import { bytesUpTo } from '../../../core/body.ts';

export interface Endpoint {
  provider: 'openai-compatible' | 'anthropic';
  base_url: string;
  name: string;
  api_key?: string;
}

const MOST_BYTES = 4 * 1024 * 1024;
/** Local servers are given words such as "ollama" for a key, and those are no secret. */
const SHORTEST_SECRET = 12;

/** Every setting is passed, so that the SDK takes no address or key from the environment. */
export function modelAt({ provider, base_url: baseURL, name, api_key: apiKey }: Endpoint): LanguageModel {
  const fetch = confined(apiKey);
  if (provider === 'anthropic') return createAnthropic({ baseURL, apiKey: apiKey ?? '', fetch })(name);
  return createOpenAICompatible({ name: 'endpoint', baseURL, apiKey, fetch })(name);
}

/** Follows no redirect, which would take the key and the conversation along, and returns no answer with the key in it. */
function confined(key: string | undefined): typeof fetch {
  return async (url, init) => {
    const response = await fetch(url, { ...init, redirect: 'manual' });
    const text = (await bytesUpTo(response.body, MOST_BYTES))?.toString();
    if (text === undefined) throw new RangeError('The answer is too long.');
    const scrubbed = key && key.length >= SHORTEST_SECRET ? text.replaceAll(key, '[the model’s key]') : text;
    return new Response(scrubbed || null, { status: response.status, headers: response.headers });
  };
}

export type Trouble = 'slow' | 'unreachable' | 'rate_limited' | 'down' | 'key' | 'not_found' | 'refused' | 'unreadable';

/** The SDK's errors hold the whole request, so only this much of one goes any further. */
export function troubleOf(error: unknown): { trouble: Trouble; status?: number } {
  const last = RetryError.isInstance(error) ? error.lastError : error;
  // `fetch` reports every failure of the network as a TypeError.
  if (!APICallError.isInstance(last)) return { trouble: (last as Error).name === 'TypeError' ? 'unreachable' : 'unreadable' };
  const status = last.statusCode;
  if (status === undefined) return { trouble: 'unreachable' };
  if (status === 429) return { trouble: 'rate_limited', status };
  if (status >= 500 || status === 408) return { trouble: 'down', status };
  if (status === 401 || status === 403) return { trouble: 'key', status };
  if (status === 404 || (status >= 300 && status < 400)) return { trouble: 'not_found', status };
  return { trouble: status >= 400 ? 'refused' : 'unreadable', status };
}

export const TROUBLES: Record<Trouble, string> = {
  slow: 'The model took too long to answer, so please try again, or ask for less at once.',
  unreachable: 'I can’t reach the model, so please try again later.',
  rate_limited: 'The model’s provider is limiting requests, so please try again in a few minutes.',
  down: 'The model’s provider is having trouble, so please try again later.',
  key: 'The model’s provider turned down my key, so the bot’s operator needs to check agent.model.api_key.',
  not_found: 'The model is not at its address, so the bot’s operator needs to check agent.model.base_url and name.',
  refused: 'The model’s provider refused the request, as it does when a model takes no tools, or its context or credit runs out.',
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
  refused: 'its provider refused the request',
  unreadable: 'its answer was not one that I can read',
};
