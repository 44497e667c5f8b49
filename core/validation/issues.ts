import type * as z from 'zod';

/** Completes a sentence that starts with the key, for a value of the wrong type or choice. `types` has the reader's word for a type. */
export function wrongValue(issue: z.core.$ZodRawIssue, types: Readonly<Record<string, string>>): string | undefined {
  if (issue.code === 'invalid_value') return `must be one of ${issue.values.join(', ')}`;
  if (issue.code !== 'invalid_type') return undefined;
  return issue.input === undefined ? 'is missing' : `must be ${types[issue.expected] ?? issue.expected}`;
}

/** The keys that an object takes, where it was given another. */
export function knownKeys(issue: z.core.$ZodRawIssue): string[] {
  return Object.keys((issue.inst as z.ZodObject).shape);
}
