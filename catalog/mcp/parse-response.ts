import type { ServiceResponse } from '../../core/http.ts';
import { Refusal } from '../../core/refusal.ts';
import { lineOf } from '../documents/prose.ts';
import { isObject, listOf, objectOf, parseJson, textOf } from '../json.ts';
import type { Reading } from '../operation.ts';
import { readResponse } from '../responses/parse-response.ts';
import { withoutFiles } from './files.ts';

/** JSON-RPC's HTTP 500. */
const INTERNAL_ERROR = -32603;

/** An answer to a JSON-RPC request, with its `result` as the data. Throws `no_answer` if a success holds no response. */
export function readRpc(response: ServiceResponse, nesting: number): Reading {
  const reading = readResponse(response, nesting);
  if (response.status >= 300) return reading;
  const { result, error } = objectOf(reading.data);
  if (isObject(result)) return { kind: 'ok', data: result };
  if (isObject(error)) return failed(error.message, { error }, error.code === INTERNAL_ERROR ? 'in_doubt' : 'other');
  throw new Refusal('no_answer', `The server answered HTTP ${response.status} with no MCP response.`);
}

/** What a tool gave: its structured content, else its text, parsed if that is JSON, else its blocks, less their files. */
export function readToolResult(response: ServiceResponse, nesting: number): Reading {
  const reading = readRpc(response, nesting);
  if (reading.kind === 'failed') return reading;
  const { content, structuredContent, isError, resultType = 'complete' } = objectOf(reading.data);
  if (resultType !== 'complete') return failed('This tool asks for more input as it runs, which the bot cannot give.', undefined);
  const blocks = listOf(content).map(objectOf);
  const texts = blocks.filter(({ type }) => type === 'text').map(({ text }) => textOf(text));
  const plain = texts.length === blocks.length;
  const values = plain ? texts.map((text) => parsedIfJson(text, nesting)) : [];
  const { files, ...rest } = withoutFiles(blocks);
  const data = plain ? (structuredContent ?? (values.length > 1 ? values : (values[0] ?? null))) : { ...rest, structuredContent };
  return isError === true ? failed(texts.join(' '), data) : { kind: 'ok', data, ...(files.length > 0 && { files }) };
}

function failed(words: unknown, data: unknown, cause: 'in_doubt' | 'other' = 'other'): Reading {
  return { kind: 'failed', cause, message: lineOf(words, 300) || 'The server reported an error.', data };
}

function parsedIfJson(text: string, nesting: number): unknown {
  try {
    return /^\s*[{[]/.test(text) ? parseJson(text, nesting) : text;
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    return text;
  }
}
