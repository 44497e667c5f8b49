import { closest, distance } from 'fastest-levenshtein';
import type * as z from 'zod';
import { Refusal } from '../core/refusal.ts';
import { knownKeys, wrongValue } from '../core/validation/issues.ts';
import { offsetOf, type Path } from '../core/validation/yaml-path.ts';
import { parseSettings } from './syntax.ts';

export type Environment = Readonly<Record<string, string | undefined>>;

interface Mistake {
  path: Path;
  message: string;
}

export interface Reading<T> {
  /** Names the file in messages. */
  file: string;
  schema: z.ZodType<T>;
  env: Environment;
  /** Values that this process has no business knowing: dropped before any variable is looked up. */
  skip(path: Path): boolean;
}

/** Parses YAML, fills `${NAME}` and checks the result. Every mistake is reported with its line and key, never with its value. */
export function readYaml<T>(source: string, { file, schema, env, skip }: Reading<T>): T {
  const { document, lines } = parseSettings(source, file);
  const mistakes: Mistake[] = [];
  // Variables are filled after parsing, so that whatever they hold stays one value.
  const fill = (value: unknown, path: Path): unknown => {
    if (typeof value === 'string') {
      return value.replace(/\$(\$?)\{(\w+)\}/g, (whole, escaped: string, name: string) => {
        if (escaped) return whole.slice(1);
        if (!env[name]) mistakes.push({ path, message: `uses the environment variable ${name}, which is not set` });
        return env[name] ?? '';
      });
    }
    if (Array.isArray(value)) return value.map((item, position) => fill(item, [...path, position]));
    if (!value || typeof value !== 'object') return value;
    const kept = Object.entries(value).filter(([key]) => !skip([...path, key]));
    return Object.fromEntries(kept.map(([key, item]) => [key, fill(item, [...path, key])]));
  };
  const filled = fill(document.toJS(), []);
  if (mistakes.length === 0) {
    const result = schema.safeParse(filled, { error: explain });
    if (result.success) return result.data;
    for (const issue of result.error.issues) {
      if (issue.code !== 'unrecognized_keys') mistakes.push(issue);
      else mistakes.push(...issue.keys.map((key) => ({ path: [...issue.path, key], message: unknownKey(key, issue.message) })));
    }
  }
  const describe = ({ path, message }: Mistake): string =>
    `${file}, line ${lines.linePos(offsetOf(document, path)).line}: ${path.join('.')} ${message}.`;
  throw new Refusal('invalid', mistakes.map(describe).join('\n'));
}

const SHAPES: Record<string, string> = { string: 'one value', array: 'a list', object: 'a section', record: 'a section' };

function explain(issue: z.core.$ZodRawIssue): string | undefined {
  return issue.code === 'unrecognized_keys' ? knownKeys(issue).join(', ') : wrongValue(issue, SHAPES);
}

/** `known` lists the keys of its section, as `explain` gives them. */
function unknownKey(key: string, known: string): string {
  const nearest = closest(key.toLowerCase(), known.split(', '));
  return distance(key.toLowerCase(), nearest) <= key.length / 3
    ? `is not a setting. The nearest one is ${nearest}`
    : `is not a setting here. Check its indentation, or use one of ${known}`;
}
