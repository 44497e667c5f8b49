import { isNested } from '../catalog/json.ts';
import { escapeMarkdown } from '../core/text/markdown.ts';
import { link } from './layout.ts';

const MOST_ITEMS = 25;
const MOST_FIELDS = 40;
const MOST_DEPTH = 4;
const MOST_VALUE_CHARACTERS = 500;
const MOST_CHARACTERS = 12_000;
const NAMING_KEYS = ['title', 'name', 'summary', 'subject', 'label', 'full_name', 'email', 'id'];

/** Any JSON as a nested Markdown list, with all of its text escaped. It says so wherever it leaves something out. */
export function readableList(data: unknown): string {
  if (data === undefined || data === null || data === '') return 'Done.';
  if (!isNested(data)) return scalar(data, MOST_CHARACTERS / 2);
  const lines: string[] = [];
  let size = 0;
  for (const line of linesOf(data, 0)) {
    size += line.length;
    if (size > MOST_CHARACTERS) return `${lines.join('\n')}\n\n…and more, too long to show.`;
    lines.push(line);
  }
  return lines.join('\n') || 'Nothing found.';
}

/** The field by which a person would know this entry. */
export function namingKeyOf(fields: Record<string, unknown>): string | undefined {
  return NAMING_KEYS.find((name) => fields[name] && !isNested(fields[name]));
}

function* linesOf(data: object, depth: number): Generator<string> {
  const bullet = `${'  '.repeat(depth)}- `;
  const isList = Array.isArray(data);
  const all = data as Record<string, unknown>;
  const most = isList ? MOST_ITEMS : MOST_FIELDS;
  const keys = isList ? Object.keys(data.slice(0, most)) : Object.keys(data).filter((key) => (all[key] ?? '') !== '');
  const count = isList ? data.length : keys.length;
  for (const key of keys.slice(0, most)) {
    const value = all[key];
    const label = isList ? '' : `**${scalar(key, 100)}**: `;
    if (!isNested(value)) yield bullet + label + scalar(value);
    else if ((Array.isArray(value) ? value : Object.keys(value)).length === 0) yield `${bullet}${label}none`;
    else if (depth + 1 >= MOST_DEPTH) yield `${bullet}${label}…`;
    else if (!isList) {
      yield bullet + label.trimEnd();
      yield* linesOf(value, depth + 1);
    } else {
      const fields = value as Record<string, unknown>;
      const naming = namingKeyOf(fields);
      yield `${bullet}**${naming ? scalar(fields[naming]) : Number(key) + 1}**`;
      yield* linesOf(naming ? { ...fields, [naming]: undefined } : value, depth + 1);
    }
  }
  if (count > most) yield `${bullet}…and ${count - most} more`;
}

function scalar(value: unknown, most = MOST_VALUE_CHARACTERS): string {
  // A bullet with nothing after it would make a heading of the line above.
  const text = String(value).trim() || '""';
  if (text.length > most) return `${escapeMarkdown(text.slice(0, most).toWellFormed())}…`;
  return /^https?:\/\/\S+$/.test(text) ? link(text, text) : escapeMarkdown(text);
}
