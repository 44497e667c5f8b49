import type { App } from '../../catalog/spec/spec.ts';
import { actionsFor } from '../action.ts';
import type { NewRow } from '../row.ts';

/** For what one app alone does, where a recipe would become a program. Its examples are `literal`, and read as a recipe's do. */
export const ownAction = actionsFor<App>();

/** A line of a list, whose number shows the details. */
export function entry(at: number, key: string, line: string, details: string): NewRow {
  return { item: { kind: 'entry', id: String(at), label: `number ${at + 1}`, data: { details } }, line, key };
}
