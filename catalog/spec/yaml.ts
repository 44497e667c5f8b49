import { isUtf8 } from 'node:buffer';
import { type Document, isAlias, isMap, isNode, isScalar, isSeq, LineCounter, parseDocument, Scalar, type YAMLError } from 'yaml';
import { Refusal } from '../../core/refusal.ts';
import { offsetOf, type Path } from '../../core/validation/yaml-path.ts';
import { tooDeep } from '../json.ts';

/** The parser searches the whole document for each one's anchor. */
const MOST_ALIASES = 500;

interface SpecYaml {
  value: unknown;
  /** Such as "Line 7: headers[0].format". */
  place(path: Path): string;
}

const NOT_UTF8 = 'The spec is not UTF-8 text. Save it as UTF-8.';

/** The text of a spec's file. */
export function specText(bytes: Buffer): string {
  if (!isUtf8(bytes)) throw new Refusal('invalid', NOT_UTF8);
  return bytes.toString();
}

/** A spec's text as data, forgiving what YAML makes of things that people type. */
export function parseSpecYaml(typed: string, nesting: number): SpecYaml {
  if (typed.includes('\0')) throw new Refusal('invalid', NOT_UTF8);
  const source = typed.replace(/^\uFEFF/, '').replace(/\r\n?/g, '\n');
  const lines = new LineCounter();
  let document: Document;
  try {
    document = parseDocument(source, { lineCounter: lines, prettyErrors: false, merge: true, uniqueKeys: false });
  } catch (error) {
    // The parser reports deep brackets, and runs out of stack on deep blocks.
    throw error instanceof RangeError ? tooDeep(nesting) : error;
  }
  if (document.errors.some(({ code }) => code === 'RESOURCE_EXHAUSTION')) throw tooDeep(nesting);
  const [problem] = [...document.errors, ...document.warnings];
  if (problem) {
    const { line } = lines.linePos(problem.pos[0]);
    throw new Refusal('invalid', `Line ${line}: ${explain(problem, source.split('\n')[line - 1] ?? '')}`);
  }
  if (!isMap(document.contents)) throw new Refusal('invalid', 'This is no spec. One starts with "label:" and "hosts:".');

  const placeAt = (offset: number, path: Path): string => {
    const name = path.map((key) => (typeof key === 'number' ? `[${key}]` : `.${String(key)}`)).join('');
    return `Line ${lines.linePos(offset).line}: ${name.slice(1)}`;
  };

  let aliases = 0;
  const tidy = (node: unknown, path: Path): unknown => {
    if (path.length > nesting) throw tooDeep(nesting);
    if (isAlias(node) && ++aliases > MOST_ALIASES)
      throw new Refusal('too_large', `The spec has more than ${MOST_ALIASES} aliases.`);
    const typedData = path[0] === 'operations' || path[0] === 'recipes' || (path[0] === 'check' && path[1] === 'params');
    if (isScalar(node) && node.source && node.value !== null && typeof node.value !== 'string') {
      // A digest of `1e5…`, a version of `2.10` and a long id all stay what was typed.
      if (!typedData || /^-?\d{16,}$/.test(node.source)) node.value = node.source;
    }
    if (isSeq(node)) node.items = node.items.map((item, position) => tidy(item, [...path, position]));
    if (!isMap(node)) return node;
    const unquoted = node.flow && node.range && /^\{[\w-]+\}$/.exec(source.slice(node.range[0], node.range[1]));
    if (unquoted) return Object.assign(new Scalar(unquoted[0]), { range: node.range });
    // The parser's own check for repeated keys takes quadratic time.
    const seen = new Set<string>();
    for (const pair of node.items) {
      const key = isScalar(pair.key) ? (pair.key.source ?? '') : undefined;
      const offset = (isNode(pair.key) ? pair.key.range?.[0] : undefined) ?? 0;
      if (key === undefined)
        throw new Refusal('invalid', `${placeAt(offset, path)} must be in quotes, with each field as {name}.`);
      if (seen.has(key)) throw new Refusal('invalid', `${placeAt(offset, [...path, key])} is given twice.`);
      seen.add(key);
      pair.value = tidy(pair.value, [...path, key]);
    }
    // A key with nothing under it counts as absent, except that an unfinished `secret:` must not make a field plain.
    if (!typedData || path.length === 1)
      node.items = node.items.filter(({ key, value }) => !isEmpty(value) || String(key) === 'secret');
    return node;
  };
  tidy(document.contents, []);
  return { value: toData(document), place: (path) => placeAt(offsetOf(document, path), path) };
}

function isEmpty(node: unknown): boolean {
  return node === null || (isScalar(node) && node.value === null);
}

function toData(document: Document): unknown {
  try {
    // Through JSON, since a spec is stored as that: an alias inside its own anchor is refused here.
    return JSON.parse(JSON.stringify(document.toJS()));
  } catch (error) {
    const [reason] = (error as Error).message.split('\n');
    throw new Refusal('invalid', `An alias does not read (${reason}). Put a value that starts with * in quotes.`);
  }
}

function explain(problem: YAMLError, line: string): string {
  if (problem.code === 'TAB_AS_INDENT') return 'indent with spaces, not tabs.';
  if (problem.code === 'MULTIPLE_DOCS') return 'a second document starts here. A file holds one spec.';
  if (line.startsWith('```')) return 'remove the ``` lines around the spec.';
  if (/^\s*\/[/*]/.test(line)) return 'a comment starts with #.';
  if (line.includes('\u00a0')) return 'this has a no-break space, as text copied from a web page does. Type a plain one.';
  if (/[“”‘’]/.test(line)) return 'use straight quotes (") in place of curly ones.';
  const slot = /\{\w+\}/.exec(line.replace(/"[^"]*"|'[^']*'/g, ''))?.[0];
  return slot ? `a value that holds ${slot} must be in quotes.` : `this does not read as YAML: ${problem.message}.`;
}
