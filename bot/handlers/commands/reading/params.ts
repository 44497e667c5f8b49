import { isObject, type JsonObject, objectOf, own, parseJson } from '../../../../catalog/json.ts';
import type { JsonSchema } from '../../../../catalog/operation.ts';
import { Refusal } from '../../../../core/refusal.ts';

/** Phones turn straight quotes into curly ones. */
const PAIR = /\s*([^\s="“]+)=(?:"([^"]*)"|[“”„]([^”]*)[”“]|['‘’](.*?)['’]|(?!["“”„])(\S*))(?=\s|$)/y;

/** The parameters that were typed after a tool's name: a JSON object, or `key=value` pairs with dots for nesting. */
export function paramsOf(typed: string, schema: JsonSchema): unknown {
  const text = typed.replace(/^```(?:json)?|^`|`{1,3}$/g, '').trim();
  if (text.startsWith('{')) return parseJson(text.includes('"') ? text : text.replace(/[“”]/g, '"'));
  const params: JsonObject = Object.create(null);
  for (let at = 0; at < text.length; at = PAIR.lastIndex) {
    PAIR.lastIndex = at;
    const [, key, ...values] = PAIR.exec(text) ?? [];
    if (key === undefined) {
      throw new Refusal(
        'invalid',
        `I can’t read “${text.slice(at, at + 40).trim()}”. Write key=value, with quotes round a value that has spaces.`,
      );
    }
    const path = pathOf(key, schema);
    const types = [path.reduce(propertyOf, schema).type].flat();
    const value = values.find((each) => each !== undefined) ?? '';
    place(params, path, types.includes('string') || values[3] === undefined ? value : literalOf(value, types.includes('array')));
  }
  return params;
}

function propertyOf(schema: JsonSchema, name: string): JsonSchema {
  return objectOf(own(objectOf(schema.properties), name));
}

/** A field of the request's body needs no `body.` in front. */
function pathOf(key: string, schema: JsonSchema): string[] {
  const has = (parent: JsonSchema, name: string): boolean => Object.hasOwn(objectOf(parent.properties), name);
  if (has(schema, key)) return [key];
  const path = key.split('.', 20);
  const [first = ''] = path;
  const body = propertyOf(schema, 'body');
  return !has(schema, first) && has(body, first) ? ['body', ...path] : path;
}

function literalOf(value: string, list: boolean): unknown {
  if (/^(?:true|false|null|-?(?:0|[1-9]\d*)(?:\.\d+)?|[[{].*)$/.test(value) && (!list || value.startsWith('[')))
    return parseJson(value);
  return list ? value.split(',').map((item) => literalOf(item, false)) : value;
}

function place(params: JsonObject, path: string[], value: unknown): void {
  let parent = params;
  for (const [position, key] of path.entries()) {
    const last = position === path.length - 1;
    const there = own(parent, key);
    if (there !== undefined && (last || !isObject(there))) throw new Refusal('invalid', `${path.join('.')} is given twice.`);
    const child = last ? value : (there ?? Object.create(null));
    Object.defineProperty(parent, key, { value: child, enumerable: true, writable: true, configurable: true });
    parent = child as JsonObject;
  }
}
