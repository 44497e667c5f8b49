import { toolName } from '../../../catalog/names.ts';
import type { Question } from '../../../core/cards.ts';
import type { Order } from '../call.ts';
import type { Cleared } from '../sending/dispatch.ts';
import { detailsOf, shownWhole, withFilesMeasured, withoutFixed } from './approval-details.ts';

/** The call as its card shows it: in its action's words if it has them, and else by its tool and parameters. */
export function questionOf({ action, params }: Order, { spec, toolset, operation, account, request }: Cleared): Question {
  const sentence = operation.effect === 'read' ? action?.reading : action?.writing;
  return {
    app: spec.label,
    glyph: spec.icon?.glyph,
    account: account.label,
    tool: toolName(account.app, operation.name),
    plain: action && true,
    summary: sentence?.summary || operation.summary,
    details: sentence?.details
      ? shownWhole(sentence.details)
      : detailsOf(withFilesMeasured(withoutFixed(params, toolset.inputSchema(operation.name)), request)),
    price: operation.price,
  };
}
