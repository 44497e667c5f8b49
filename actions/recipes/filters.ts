import type { FilterImplOptions } from 'liquidjs';
import { DateTime } from 'luxon';
import { isObject, type JsonObject, listOf, own, stringifyJson } from '../../catalog/json.ts';
import type { FilterName } from '../../catalog/spec/recipe.ts';
import { decodeEntities } from '../../core/text/entities.ts';
import { link, quotation } from '../layout.ts';
import { mimeOf } from '../mail/mime.ts';
import { readableList } from '../readable.ts';
import { clockLabel, dayLabel, momentLabel } from '../time/span.ts';

/** Markdown that a filter built from escaped text. Any further filter makes plain text of it again. */
export class Markup {
  readonly #markdown: string;

  constructor(markdown: string) {
    this.#markdown = markdown;
  }

  toString(): string {
    return this.#markdown;
  }
}

/** A slot with parts reads as what was said. */
export function textOf(value: unknown): string {
  if (value === null || value === undefined) return '';
  if (Array.isArray(value)) return value.map(textOf).join(', ');
  if (value instanceof Markup || !isObject(value)) return String(value);
  return typeof value.text === 'string' ? value.text : stringifyJson(value);
}

/** The same, but that a time reads as what it came to. */
export function shownOf(value: unknown): string {
  return isObject(value) && typeof value.timed === 'boolean' && typeof value.label === 'string' ? value.label : textOf(value);
}

/** What every template is given, whatever else shadows it. */
export interface Globals {
  now: string;
  timezone: string;
}

/** Formats ISO text, epoch seconds or epoch milliseconds in the owner's zone. Anything else is left as it is. */
function timeFilter(format: (time: DateTime, now: DateTime) => string): FilterImplOptions {
  return function (value: unknown): string {
    const { now, timezone } = this.context.globals as Globals;
    const options = { zone: timezone, locale: 'en-US' };
    const text = textOf(value);
    const epoch = /^\d{9,}(?:\.\d+)?$/.test(text) ? Number(text) : undefined;
    const time = epoch ? DateTime.fromMillis(epoch < 1e11 ? epoch * 1000 : epoch, options) : DateTime.fromISO(text, options);
    return time.isValid ? format(time, DateTime.fromISO(now, options)) : text;
  };
}

/** `decimals` says how many of the amount's digits are cents: a number, or a table by currency with an entry `other`. */
function money(amount: unknown, currency: unknown, decimals: unknown = 0): string {
  const code = textOf(currency);
  const value = Number(textOf(amount)) / 10 ** Number(isObject(decimals) ? (own(decimals, code) ?? decimals.other) : decimals);
  if (!/^[a-z]{3}$/i.test(code)) return `${value} ${code}`.trim();
  return new Intl.NumberFormat('en-US', { style: 'currency', currency: code }).format(value);
}

/** All the text at a dotted path, joined. A `*` stands for every key or position. */
function dig(value: unknown, path: unknown): string {
  const step = (values: unknown[], key: string): unknown[] =>
    values.flatMap((inner) => {
      if (typeof inner !== 'object' || inner === null) return [];
      return key === '*' ? Object.values(inner) : [own(inner as JsonObject, key)];
    });
  return textOf(path).split('.').reduce(step, [value]).map(textOf).join('');
}

/** The entries of a list that have the name, in any case, at one of the paths. With no name, all of them. */
function named(list: unknown, name: unknown, ...paths: unknown[]): unknown[] {
  const fold = (value: unknown): string => textOf(value).normalize('NFKC').toLowerCase().trim();
  return listOf(list).filter((entry) => name == null || paths.some((path) => fold(dig(entry, path)) === fold(name)));
}

export const filters: Record<FilterName, FilterImplOptions> = {
  link: (text: unknown, address: unknown) => new Markup(link(textOf(text), address)),
  quote: (text: unknown) => new Markup(quotation(textOf(text))),
  readable: (data: unknown) => new Markup(readableList(data)),
  day: timeFilter(dayLabel),
  clock: timeFilter(clockLabel),
  moment: timeFilter(momentLabel),
  money,
  plain: (html: unknown) => decodeEntities(textOf(html)),
  dig,
  named,
  quoted: (value: unknown, mark: unknown = '"') =>
    `${mark}${textOf(value).replaceAll('\\', '\\\\').replaceAll(String(mark), `\\${mark}`)}${mark}`,
  mime: (text: unknown, to: unknown, subject: unknown) =>
    mimeOf({ to: [textOf(to)], subject: textOf(subject), text: textOf(text) }),
};
