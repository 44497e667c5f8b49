import { Refusal } from '../core/refusal.ts';

const LONGEST_NAME = 31;
/** The first words of the built-in tools. */
const RESERVED = ['connection', 'tool', 'composio', 'station'];

/** Whether an app or a live connection has the name already is for the caller to check. */
export function checkName(name: string): void {
  if (name.length > LONGEST_NAME || !/^[a-z][a-z0-9]*(-[a-z0-9]+)*$/.test(name)) {
    throw new Refusal(
      'invalid',
      `The name must be lower-case letters, digits and single dashes, start with a letter and have ${LONGEST_NAME} characters at most, such as "${slugOf(name)}".`,
    );
  }
  if (RESERVED.includes(name)) throw new Refusal('taken', `The name "${name}" starts the bot's own tools. Choose another.`);
}

/** The nearest well-formed name: "Google Calendar" gives `google-calendar`. */
export function slugOf(name: string): string {
  const words = name
    .normalize('NFKD')
    .toLowerCase()
    .replace(/\p{M}/gu, '')
    .match(/[a-z0-9]+/g) ?? ['app'];
  return words
    .join('-')
    .replace(/^(?=\d)/, 'app-')
    .slice(0, LONGEST_NAME)
    .replace(/-$/, '');
}

export function toolName(connection: string, operation: string): string {
  return `${connection}_${operation}`;
}

/** A name keeps its dashes and holds no underscore, so the first one ends it: `google_calendar_x` is never `google-calendar`'s. */
export function splitTool(tool: string): { connection: string; operation: string } {
  const [connection = '', ...words] = tool.split('_');
  return { connection, operation: words.join('_') };
}

/** The operation, if the tool is that connection's. */
export function operationIn(connection: string, tool: string): string | undefined {
  const split = splitTool(tool);
  return split.connection === connection && split.operation ? split.operation : undefined;
}

/** Finds the first of the patterns that a name matches, without going through those that are plain names. */
export function patternFinder(patterns: readonly string[]): (name: string) => string | undefined {
  const places = new Map(patterns.map((pattern, at) => [pattern, at]));
  const starred = patterns.filter((pattern) => pattern.includes('*'));
  return (name) => {
    const found = starred.find((pattern) => matchesPattern(pattern, name));
    const own = places.get(name);
    return own !== undefined && own < (places.get(found ?? '') ?? Infinity) ? name : found;
  };
}

/** `*` stands for any run of characters, and nothing else is special. */
export function matchesPattern(pattern: string, name: string): boolean {
  const [first = '', ...middle] = pattern.split('*');
  const last = middle.pop();
  if (last === undefined) return pattern === name;
  if (!name.startsWith(first)) return false;
  let at = first.length;
  for (const part of middle) {
    const found = name.indexOf(part, at);
    if (found < 0) return false;
    at = found + part.length;
  }
  return name.length - last.length >= at && name.endsWith(last);
}

export function wordsOf(text: string): string[] {
  return (
    text
      .normalize('NFKC')
      .toLowerCase()
      .match(/[\p{L}\p{M}\p{N}]+/gu) ?? []
  );
}

/** A name or a label, whatever its case and punctuation. */
export function keyOf(text: string): string {
  return wordsOf(text).join('');
}
