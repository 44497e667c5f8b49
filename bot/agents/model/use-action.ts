import type { Action } from '../../../actions/action.ts';
import type { Choice } from '../../../actions/memory.ts';
import { STEPS } from '../../../actions/run.ts';
import { isTime, saidOf, type Values } from '../../../actions/slots.ts';
import type { Moment } from '../../../actions/time/span.ts';
import { toolName } from '../../../catalog/names.ts';
import { prepare } from '../../../connections/action-tools/prepare.ts';
import { type ActionAnswer, admitAction, runAction } from '../../../connections/action-tools/run.ts';
import type { ActionTool } from '../../../connections/action-tools/tools.ts';
import { type BuiltinResult, checked } from '../../../connections/builtin-tools/builtin-tool.ts';
import type { CallResult } from '../../../connections/gate/call.ts';
import { refusing } from '../../../connections/gate/pass.ts';
import { chatOf } from '../../handlers/chat.ts';
import { callerAt, type Turn } from '../../handlers/turn.ts';
import { readUploadLimit } from '../../state/upload-limit.ts';
import { cautionFor } from './guards/cautions.ts';
import type { Ledger } from './guards/ledger.ts';
import type { ModelItems } from './items.ts';
import { receiptOf } from './receipt.ts';
import type { ToolUse } from './types.ts';

/** Past the steps of the model's other calls, and of every other responder's. */
const FIRST_STEP = 20_000_000;

interface Setting {
  turn: Turn;
  moment: Moment;
  ledger: Readonly<Ledger>;
  items: ModelItems;
  ownersWords: string[];
}

/** `app` is absent if the call was refused before it had one. */
export interface ActionUse {
  result: BuiltinResult;
  app?: string;
  promise?: string;
  /** Set if it waits at the card for its write. */
  waiting?: Choice;
}

/** Runs the model's call of that number, under the guards that its other calls have. */
export async function useAction(setting: Setting, number: number, call: ToolUse, tool: ActionTool): Promise<ActionUse> {
  const { turn, moment, ledger, items, ownersWords } = setting;
  const { connections } = turn.context;
  const { action } = tool;
  const firstStep = FIRST_STEP + number * STEPS;
  const context = { connections, caller: callerAt(turn, firstStep) };
  const use: Omit<ActionUse, 'result'> = {};
  let receipt: unknown;
  const result = await refusing(connections.store, context.caller, call.name, async () => {
    const asks = await admitAction(context);
    const input = checked(tool.input, call.input);
    const prepared = await prepare(context, action, input, items, moment);
    use.app = prepared.choice.app;
    // A card's text may be previewed, so it repeats a model's words only while those can hold nobody's data.
    if (ledger.sources.length === 0) use.promise = action.promise(prepared.choice.values, moment);
    const params = input.more ? [] : chosenWords(action, input.values);
    return runAction(context, action, prepared, asks, {
      memory: items,
      chat: async (wants) => (await chatOf(turn))?.read(wants),
      fileLimit: () => readUploadLimit(connections.store.db),
      firstStep,
      async call(step, order): Promise<CallResult> {
        const name = toolName(order.app, order.operation);
        const caution = await cautionFor(turn, ledger.sources, { tool: name, params, harmless: ownersWords });
        const answer = await connections.gate.call({ ...callerAt(turn, step), caution }, order);
        if (answer.kind === 'ok') receipt = receiptOf(answer.data, order.params);
        if (answer.kind === 'needs_approval' && action.effect === 'write' && order.action?.writing) use.waiting = prepared.choice;
        return answer;
      },
    });
  });
  if (result.kind !== 'ok') return { ...use, result };
  // A kind words its public writes for a shared room. A recipe's reply may hold anything that the service answered.
  const isReceipted = action.literal && action.effect === 'write' && result.visibility === 'public' && !ledger.tainted;
  // The text has the items' numbers too.
  const { items: _, ...answer } = result.data as ActionAnswer;
  return { ...use, result: { ...result, data: isReceipted ? receipt : answer } };
}

/** What the model could hide something in. A time goes out as a date, and a choice or an item is no more than a small number. */
function chosenWords({ slots }: Action, values: Values): string[] {
  return Object.entries(slots).flatMap(([name, slot]) => {
    if (values[name] === undefined) return [];
    return isTime(slot) || slot.type === 'choice' || slot.type === 'item' || slot.type === 'source' ? '1' : saidOf(values[name]);
  });
}
