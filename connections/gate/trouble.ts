import { isNested, objectOf } from '../../catalog/json.ts';
import { toolName } from '../../catalog/names.ts';
import { clipped } from '../../core/text/plain.ts';
import type { CallResult, Finished, Order } from './call.ts';

type Failed = Finished & { kind: 'failed' };
type Asked = Omit<Order, 'params'> & Partial<Order>;

const MOST_VALUES = 3;
const AGAIN = 'Ask again in a few minutes. If it goes on, my operator’s log says why.';

/** A service that hangs, cannot be reached or has no such thing. */
export function isTrouble(result: CallResult): boolean {
  if (result.kind !== 'failed') return false;
  return result.code === 'unreachable' || result.code === 'no_answer' || result.notFound !== undefined;
}

/** Names the app, the thing and a next step. Hosts and settings mean nothing to an owner, and are left to the log. */
export function troubleOf({ code, notFound }: Failed, label: string, order: Asked): string {
  const summary = order.action?.writing?.summary ?? order.action?.reading?.summary;
  const aim = summary?.replace(/^./, (first) => first.toLowerCase()) ?? `run ${toolName(order.app, order.operation)}`;
  if (code === 'unreachable') return `I can’t reach ${label}, so I couldn’t ${aim}. ${AGAIN}`;
  if (notFound === undefined) return `I got no answer from ${label}, so I couldn’t ${aim}. ${AGAIN}`;
  const values = valuesOf(order);
  const shown = values.slice(0, MOST_VALUES).map(({ name, value }) => `${name.toLowerCase()} “${clipped(value, 60)}”`);
  const isNamed = values.length === 0 || values.some(({ value }) => value.length > 2 && summary?.includes(value));
  const thing = isNamed ? '' : ` (${shown.join(', ')})`;
  return `${label} found no such thing, so I couldn’t ${aim}${thing}. Check the name or id, and that this account may see it. It said: ${notFound}`;
}

/** What the owner said, or else the call's plain parameters. */
function valuesOf({ action, params }: Asked): { name: string; value: string }[] {
  const { body, ...others } = objectOf(params);
  const plain = Object.entries({ ...others, ...objectOf(body) }).filter(([, value]) => value != null && !isNested(value));
  return action?.reading?.details ?? plain.map(([name, value]) => ({ name, value: String(value) }));
}
