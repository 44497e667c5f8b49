import { isNested, isObject, type JsonObject, listOf, objectOf, parseJson, textOf } from '../catalog/json.ts';
import type { JsonSchema, Operation } from '../catalog/operation.ts';
import { wordsOf } from '../catalog/search/words.ts';
import { Refusal } from '../core/refusal.ts';
import { md } from '../core/text/markdown.ts';
import { clipped } from '../core/text/plain.ts';
import { type Action, type Answer, firstMissing } from './action.ts';
import { brief, dotted, keyOfEntry, MORE, paragraphs } from './layout.ts';
import { namingKeyOf, readableList } from './readable.ts';
import type { Run } from './run.ts';
import type { Slot, Value } from './slots.ts';

const PAGE = 15;
const MOST_FIELDS = 60;
const FACTS_IN_A_LINE = 3;

export interface Field {
  /** A parameter, or `body` and one of its fields. */
  path: string[];
  type: string;
  required: boolean;
  choices?: string[];
}

/** As much of an operation as it takes to ask for its values. JSON. */
export interface OperationShape extends Pick<Operation, 'name' | 'summary' | 'effect'> {
  appLabel: string;
  fields: Field[];
  /** It takes a body even where that has no required field. */
  hasBody: boolean;
  /** A word such as "last", which the operation has no way to take. */
  order?: string;
}

export function shapeOf({ name, summary, effect }: Operation, schema: JsonSchema, appLabel: string): OperationShape {
  const resolved = (inner: unknown): JsonObject => {
    const reference = textOf(objectOf(inner).$ref);
    return objectOf(reference ? objectOf(schema.$defs)[reference.split('/').at(-1) ?? ''] : inner);
  };
  const fieldsOf = (parent: JsonObject, path: string[], needed: boolean): Field[] =>
    Object.entries(objectOf(parent.properties)).flatMap(([key, inner]): Field[] => {
      const rules = resolved(inner);
      const required = needed && listOf(parent.required).includes(key);
      if (path.length < 2 && rules.properties) return fieldsOf(rules, [...path, key], required);
      const choices = listOf(rules.enum).map(String);
      return [
        {
          path: [...path, key],
          type: String([rules.type].flat()[0] ?? 'string'),
          required,
          choices: choices.length > 0 ? choices : undefined,
        },
      ];
    });
  const fields = fieldsOf(schema, [], true).sort((one, other) => Number(other.required) - Number(one.required));
  const title = clipped(summary, 120).replace(/\.$/, '') || wordsOf(name).join(' ');
  return {
    name,
    summary: title,
    effect,
    appLabel,
    fields: fields.slice(0, MOST_FIELDS),
    hasBody: listOf(schema.required).includes('body'),
  };
}

export const fieldName = ({ path }: Field): string => wordsOf(path.at(-1) ?? '').join(' ');
export const slotName = ({ path }: Field): string => path.join('.');

/** What the words mean in this field, if they fit it. Anything but a plain value is typed as JSON. */
export function fieldValue({ type, choices }: Field, said: string): Value | undefined {
  const text = choices ? choices.find((choice) => choice.toLowerCase() === said.toLowerCase()) : said;
  if (text === undefined) return undefined;
  if (type === 'integer' || type === 'number') return /^-?\d{1,15}(\.\d+)?$/.test(text) ? Number(text) : undefined;
  if (type === 'boolean') return /^(true|yes)$/i.test(text) || (/^(false|no)$/i.test(text) ? false : undefined);
  if (type === 'array' && !text.startsWith('[')) return text.split(/\s*,\s*/);
  if (type !== 'array' && type !== 'object') return text;
  try {
    return parseJson(text) as Value;
  } catch (error) {
    if (error instanceof Refusal) return undefined;
    throw error;
  }
}

const isFixed = ({ required, choices }: Field): boolean => required && choices?.length === 1;

/** Any operation of any connected API, as an action. Nobody has worded it, so a write always gets a card. */
export function operationAction(name: string, shape: OperationShape): Action {
  const app = { name, spec: { label: shape.appLabel } };
  const slotOf = (field: Field): Slot => {
    const hint = field.choices
      ? ` One of: ${clipped(field.choices.join(', '), 300)}.`
      : field.type === 'object'
        ? ' Give it as JSON.'
        : '';
    const ask = field.required && !isFixed(field) ? `What is the ${fieldName(field)}?${hint}` : undefined;
    return { type: 'message', about: fieldName(field), ask, parse: (said) => fieldValue(field, said) };
  };
  const slots = Object.fromEntries(shape.fields.map((field) => [slotName(field), slotOf(field)]));
  return {
    id: shape.name,
    about: shape.summary,
    sample: shape.summary,
    effect: shape.effect,
    lists: shape.effect === 'read',
    examples: [],
    slots,
    promise: () => `${shape.summary.replace(/^\p{Lu}(?!\p{Lu})/u, (first) => first.toLowerCase())} in ${app.spec.label}`,
    offers: [
      {
        app,
        aloud: false,
        fits: () => true,
        missing: (values) => firstMissing(slots, values),
        async run(values, run): Promise<Answer> {
          const params: JsonObject = shape.hasBody ? { body: {} } : {};
          for (const field of shape.fields) {
            const value = values[slotName(field)] ?? (isFixed(field) ? fieldValue(field, field.choices?.[0] ?? '') : undefined);
            if (value !== undefined) place(params, field.path, value);
          }
          const call = { operation: shape.name, params };
          if (shape.effect === 'read') return listed((await run.call(call)).data, shape, run);
          const [answer] = await run.write({}, [call], true);
          return {
            markdown: paragraphs(md`Done: ${shape.summary}.`, answer?.data ? readableList(answer.data) : ''),
            private: true,
          };
        },
      },
    ],
  };
}

function place(params: JsonObject, [key = '', ...rest]: string[], value: unknown): void {
  const inner = Object.hasOwn(params, key) ? objectOf(params[key]) : {};
  if (rest.length > 0) place(inner, rest, value);
  Object.defineProperty(params, key, { value: rest.length > 0 ? inner : value, enumerable: true, configurable: true });
}

/** The one list of entries that an answer is, or wraps, and what stands beside it. */
function entriesIn(data: unknown): { entries: JsonObject[]; beside?: JsonObject } | undefined {
  if (Array.isArray(data)) return data.length > 0 && data.every(isObject) ? { entries: data } : undefined;
  if (!isObject(data) || namingKeyOf(data)) return undefined;
  const [list, another] = Object.keys(data).flatMap((key) => {
    const found = entriesIn(data[key]);
    return found ? [{ key, ...found }] : [];
  });
  return list && !another ? { entries: list.entries, beside: { ...data, [list.key]: list.beside } } : undefined;
}

function listed(data: unknown, { summary, order }: OperationShape, run: Run): Answer {
  const { label } = run.app.spec;
  const found = entriesIn(data);
  if (!found) return { markdown: paragraphs(md`**${summary}**, from ${label}:`, readableList(data)) };
  const from = Number(run.cursor ?? 0);
  const lines = found.entries.slice(from, from + PAGE).map((entry, at) => {
    const naming = namingKeyOf(entry);
    const name = naming ? String(entry[naming]) : `Entry ${from + at + 1}`;
    const facts = Object.entries(entry).filter(
      ([key, value]) => key !== naming && value !== null && value !== '' && !isNested(value),
    );
    const line = dotted(
      `**${brief(name)}**`,
      ...facts.slice(0, FACTS_IN_A_LINE).map(([key, value]) => brief(`${key}: ${value}`, 80)),
    );
    return {
      item: { kind: 'entry', id: String(from + at), label: clipped(name, 120), data: { details: readableList(entry) } },
      line,
      key: keyOfEntry(entry),
    };
  });
  const cursor = from + PAGE < found.entries.length ? from + PAGE : undefined;
  const hasMore = Object.values(found.beside ?? {}).some((value) => value !== undefined);
  const markdown = paragraphs(
    md`**${summary}**, as ${label} gave them${order ? `. I can’t tell which is the “${order}”` : ''}:`,
    run.list(lines),
    hasMore && !cursor && readableList(found.beside),
    cursor ? MORE : md`${label} may have more than it gives at once. Say a number to see that one whole.`,
  );
  return { markdown, cursor };
}
