import { isNested, isObject, type JsonObject } from '../../../catalog/json.ts';
import { textsIn } from './guards/exfiltration.ts';

const isLink = ([key, value]: [string, unknown]): boolean =>
  /(url|uri|link)$/i.test(key) && typeof value === 'string' && /^https?:\/\/\S+$/.test(value);
const isId = ([key, value]: [string, unknown]): boolean => /^(id|number|identifier)$/.test(key) && !isNested(value);

/**
 * What a shared room may hear of a public write: what was sent, and the id and link of what it made. The service's whole answer
 * holds more, such as the account's address or the text of an issue that was only closed.
 */
export function receiptOf(answer: unknown, params: unknown): JsonObject {
  const sent = new Set(textsIn(params));
  const fields = Object.entries(thingIn(answer) ?? {});
  const kept = fields.filter((field) => isLink(field) || isId(field) || (typeof field[1] === 'string' && sent.has(field[1])));
  return { ...Object.fromEntries(kept), done: true };
}

/** GraphQL wraps the thing that was made, as in `{success, issue: {...}}`. */
function thingIn(answer: unknown): JsonObject | undefined {
  if (!isObject(answer)) return undefined;
  const [inner, ...others] = Object.values(answer).filter(isObject);
  const isWrapper = inner && others.length === 0 && !Object.entries(answer).some((field) => isLink(field) || isId(field));
  return isWrapper ? thingIn(inner) : answer;
}
