import { isDeepStrictEqual } from 'node:util';
import { isNested, stringifyJson } from '../json.ts';
import type { Spec } from './spec.ts';

/** One part of a spec, by its dotted path. A side that lacks it is `undefined`. */
export interface Difference {
  part: string;
  before?: string;
  after?: string;
}

/** Too long to show value by value. What they do to the tools is shown apart. */
const SUMMARISED = ['operations', 'recipes'] as const;

/** Where the earlier spec no longer reads, every part is new. */
export function differencesOf(before: Spec | undefined, after: Spec): Difference[] {
  const [old, fresh] = [partsOf(before), partsOf(after)];
  const parts = [...new Set([...old.keys(), ...fresh.keys()])].filter((part) => old.get(part) !== fresh.get(part));
  return [
    ...parts.map((part) => ({ part, before: old.get(part), after: fresh.get(part) })),
    ...SUMMARISED.filter((part) => stringifyJson(before?.[part] ?? []) !== stringifyJson(after[part] ?? [])).map((part) => ({
      part,
      after: 'rewritten',
    })),
  ];
}

/** Whether both send the same secrets to the same hosts, in the same places. Only then do the accounts of one serve the other. */
export function sharesSignIn(before: Spec | undefined, after: Spec): boolean {
  return before !== undefined && isDeepStrictEqual(signInOf(before), signInOf(after));
}

function signInOf({ hosts, headers, query, basic, token, oauth, graphql, mcp, fields }: Spec): unknown {
  const asked = Object.entries(fields).map(([name, { secret, optional, instance }]) => [name, [secret, optional, !instance]]);
  const places = { headers, query, basic, token, oauth: oauth && { ...oauth, setup: [] } };
  return { hosts: hosts.toSorted(), ...places, endpoint: (graphql ?? mcp)?.url, fields: Object.fromEntries(asked) };
}

function partsOf(spec: Spec | undefined): Map<string, string> {
  const parts = new Map<string, string>();
  const add = (path: string, value: unknown): void => {
    const isWords = Array.isArray(value) && !value.some(isNested);
    if (isNested(value) && !isWords) for (const [key, inner] of Object.entries(value)) add(`${path}.${key}`, inner);
    else if (value !== undefined && value !== false && String(value) !== '') parts.set(path, [value].flat().join(', '));
  };
  for (const [key, value] of Object.entries(spec ?? {})) if (!SUMMARISED.some((part) => part === key)) add(key, value);
  return parts;
}
