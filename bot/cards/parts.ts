import { bodiesOf } from '../../core/text/bodies.ts';

/** An event holds 65,536 bytes. Encryption adds a third, and the header, relation and envelope need room too. */
const MOST_BYTES = 40_000;
const MOST_PARTS = 5;
/** More than this could not fit in `MOST_PARTS`, so it is not even rendered. */
const MOST_CHARACTERS = (MOST_BYTES * MOST_PARTS) / 2;
const CUT = '\n\n*That is all that fits here. Ask for less to see the rest.*';

/** Splits an answer into as few events as it needs, at line ends where it has any. */
export function partsOf(markdown: string): string[] {
  const parts: string[] = [];
  let rest = markdown.slice(0, MOST_CHARACTERS);
  while (rest && parts.length < MOST_PARTS) {
    let length = Math.min(rest.length, MOST_BYTES / 2);
    let [part, after] = cutAt(rest, length);
    while (Buffer.byteLength(JSON.stringify(bodiesOf(part))) > MOST_BYTES) {
      length = Math.floor(length * 0.7);
      [part, after] = cutAt(rest, length);
    }
    parts.push(part);
    rest = after;
  }
  if (rest || markdown.length > MOST_CHARACTERS) parts.push(`${parts.pop()}${CUT}`);
  return parts;
}

/** A code block that is cut is closed and opened again, so that what it holds stays text. */
function cutAt(markdown: string, length: number): [string, string] {
  if (length >= markdown.length) return [markdown, ''];
  const lineEnd = markdown.lastIndexOf('\n', length);
  const hard = lineEnd <= length / 2;
  let end = hard ? length : lineEnd;
  // Neither a surrogate pair nor an escape is torn apart.
  if (hard && /[\uD800-\uDBFF]/.test(markdown.charAt(end - 1))) end--;
  else if (hard) end -= (/(?<!\\)\\*$/.exec(markdown.slice(0, end))?.[0].length ?? 0) % 2;
  const head = markdown.slice(0, end);
  const tail = markdown.slice(hard ? end : end + 1);
  let fence = '';
  for (const [, marks = '', info] of head.matchAll(/^(`{3,})([^`\n]*)$/gm)) {
    if (!fence) fence = marks;
    else if (marks.length >= fence.length && !info) fence = '';
  }
  return fence ? [`${head}\n${fence}`, `${fence}\n${tail}`] : [head, tail];
}
