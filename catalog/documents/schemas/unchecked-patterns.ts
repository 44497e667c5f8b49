import { isNested } from '../../json.ts';
import { linearPattern } from '../../requests/pattern.ts';
import type { Contents } from '../compiled.ts';
import { FOREIGN_PATTERN } from './scalars.ts';

/** The patterns of a document that no call is checked against, each with the first operation or definition that has it. */
export function uncheckedPatternsOf({ operations, definitions }: Contents): { pattern: string; place: string }[] {
  const unchecked: { pattern: string; place: string }[] = [];
  const seen = new Set<unknown>();
  const visit = (value: unknown, place: string): void => {
    if (!isNested(value) || seen.has(value)) return;
    seen.add(value);
    for (const [key, inner] of Object.entries(value)) {
      if (typeof inner !== 'string') visit(inner, place);
      else if ((key === 'pattern' || key === FOREIGN_PATTERN) && !seen.has(inner)) {
        seen.add(inner);
        if (key === FOREIGN_PATTERN || !linearPattern(inner)) unchecked.push({ pattern: inner, place });
      }
    }
  };
  for (const operation of operations) visit(operation, operation.name);
  for (const [name, schema] of Object.entries(definitions)) visit(schema, name);
  return unchecked;
}
