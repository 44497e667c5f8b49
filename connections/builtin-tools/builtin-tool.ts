import * as z from 'zod';
import type { Question } from '../../core/cards.ts';
import { Refusal } from '../../core/refusal.ts';
import { knownKeys, wrongValue } from '../../core/validation/issues.ts';
import type { Tx } from '../../store/store.ts';
import type { Connections } from '../connections.ts';
import type { Caller, CallResult } from '../gate/call.ts';

/** `note` is a word of ours to show beside a service's answer. */
export type BuiltinResult = CallResult & { note?: string };

export interface ToolContext {
  connections: Connections;
  caller: Caller;
}

/** What a call would do. It is what an approval card shows, and `params` is what the approval keeps. */
export interface Plan<Params> extends Pick<Question, 'summary' | 'details'> {
  params: Params;
  /** Whether the owner is asked, where the tool's level does not decide that. */
  asks?: boolean;
}

/** The part of a call that changes anything. It commits together with the call's event, and gives the answer. */
export type Commit = (tx: Tx) => Promise<unknown>;

export interface BuiltinToolInfo<Input = unknown> {
  /** For the model that chooses between the tools. */
  description: string;
  input: z.ZodType<Input>;
  effect: 'read' | 'write';
}

/** One of the built-in tools, other than `tool_call`, which is the gate's. */
export interface BuiltinTool<Input = unknown, Params = unknown> extends BuiltinToolInfo<Input> {
  plan(context: ToolContext, input: Input): Promise<Plan<Params>>;
  run(context: ToolContext, params: Params): Promise<Commit>;
  /** It stores something, but only to ask the owner: a request that ends afterwards has changed nothing of theirs. */
  onlyAsks?: boolean;
  /** For a tool whose answer tells nothing private but which apps are connected: those apps. */
  appsIn?(answer: unknown): string[];
  /** Whether something has undone an approved call since. Repeating it is then a new call, and no fetch of the old outcome. */
  undone?(context: ToolContext, params: Params): Promise<boolean>;
  /** Adds to an answer what must never be stored. */
  deliver?(context: ToolContext, answer: unknown): Promise<unknown>;
}

/** A name or a few words. */
export const words = z.string().trim().max(200);

/** Throws `invalid`, naming the argument. Models write `null` or `""` for what they mean to leave out. */
export function checked<T>(schema: z.ZodType<T>, given: unknown): T {
  const isObject = typeof given === 'object' && given !== null && !Array.isArray(given);
  const present = isObject
    ? Object.fromEntries(Object.entries(given).filter(([, value]) => value !== null && value !== ''))
    : (given ?? {});
  const result = schema.safeParse(present, { error: explain });
  if (result.success) return result.data;
  const lines = result.error.issues.slice(0, 5).map(({ path, message }) => `${path.join('.') || 'The input'} ${message}.`);
  throw new Refusal('invalid', lines.join(' '));
}

function explain(issue: z.core.$ZodRawIssue): string | undefined {
  switch (issue.code) {
    case 'invalid_type':
      return issue.input === undefined ? 'is missing' : `must be of type ${issue.expected.replace('record', 'object')}`;
    case 'too_small':
      return issue.origin === 'number' ? `must be ${issue.minimum} at least` : 'must not be empty';
    case 'too_big':
      return issue.origin === 'number' ? `must be ${issue.maximum} at most` : `must be no longer than ${issue.maximum}`;
    case 'unrecognized_keys':
      return `has no key ${issue.keys[0]?.slice(0, 50)}. It takes ${knownKeys(issue).join(', ')}`;
    default:
      return wrongValue(issue, {});
  }
}
