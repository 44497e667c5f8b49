/** A task's id is also a file's name. */
export const TASK_NAME = /^task-[\w.-]{1,200}$/;

/** Whatever any program's idea of a line ends at. Python's is the widest. */
// biome-ignore lint/suspicious/noControlCharactersInRegex: these are the line breaks
const LINE_BREAK = /\r\n|[\n\v\f\r\x1c-\x1e\x85\u2028\u2029]/;
const HEADER = /^\s*([a-z_][\w-]*)\s*:(.*)$/is;
const INVISIBLE = /(?!\t)[\p{Cc}\p{Cf}]/u;
const GUARD = '\u200B';

export interface TaskFile {
  headers: ReadonlyMap<string, string>;
  text: string;
}

/** ISO 8601 in UTC, to the second. */
export function timestampOf(milliseconds: number): string {
  return new Date(milliseconds).toISOString().replace(/\.\d+Z$/, 'Z');
}

/** No header's value and no line of the text can pass for another header, whichever way a reader splits and trims lines. */
export function formatTask(headers: Record<string, string | number | null | undefined>, text: string): string {
  const head = Object.entries(headers).flatMap(([key, value]) =>
    value === null || value === undefined ? [] : `${key}: ${String(value).split(LINE_BREAK).join(' ')}`,
  );
  const body = text.split(LINE_BREAK).map((line) => (couldMislead(line) ? GUARD + line : line));
  return `${head.join('\n')}\ntask: ${body.join('\n')}\n`;
}

function couldMislead(line: string): boolean {
  // Some readers trim control characters as they do spaces.
  const bare = line.replace(/\p{Cc}/gu, ' ').trimStart();
  return HEADER.test(bare) || bare.startsWith('===');
}

/** Returns why, for a file that is not a task. Readers differ on which of two values counts, so a contradiction is refused. */
export function parseTask(source: string): TaskFile | string {
  const lines = source.split(LINE_BREAK);
  const headers = new Map<string, string>();
  for (const [position, line] of lines.entries()) {
    const [, spelt, rest = ''] = HEADER.exec(line) ?? [];
    // It looks like a header to a person, and to skip it could drop a `collaborator` or a `user_id`.
    if (!spelt && line.includes(':') && INVISIBLE.test(line))
      return `line ${position + 1} holds a colour code or another invisible character`;
    if (!spelt) continue;
    const [key, value] = [spelt.toLowerCase(), rest.trim()];
    if (key === 'task') {
      const body = [value, ...lines.slice(position + 1)].map((each) => (each.startsWith(GUARD) ? each.slice(1) : each));
      return { headers, text: body.join('\n').trim() };
    }
    if (headers.has(key) && headers.get(key) !== value) return `line ${position + 1} gives ${key.slice(0, 50)} a second value`;
    if (value) headers.set(key, value);
  }
  return 'it has no "task:" line';
}

type Result =
  | { kind: 'answer'; markdown: string }
  | { kind: 'no_send' }
  /** `markdown` is what follows the marker. */
  | { kind: 'deduped'; into: string; markdown: string };

export function parseResult(source: string): Result {
  const markdown = source
    .replace(/\r\n?/g, '\n')
    .replace(/^(?:[^\S\n]*\n)+/, '')
    .trimEnd();
  const start = markdown.replace(/^[\s\p{Cf}]+/u, '');
  if (/^\[(?:no-send|replied)\]/i.test(start)) return { kind: 'no_send' };
  const [marker, into = ''] = /^\[deduped:([^\]\n]{0,300})\]/i.exec(start) ?? [];
  return marker
    ? { kind: 'deduped', into: into.trim(), markdown: start.slice(marker.length).trim() }
    : { kind: 'answer', markdown };
}
