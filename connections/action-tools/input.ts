import * as z from 'zod';
import type { Action } from '../../actions/action.ts';
import { type Slot, timeFor, type Value, type Values } from '../../actions/slots.ts';
import { words } from '../builtin-tools/builtin-tool.ts';
import { occasion } from '../builtin-tools/tool-call.ts';

/** A call of an action's tool. In `values`, an item is still its number. */
export interface ActionInput {
  values: Values;
  app?: string;
  account?: string;
  more?: boolean;
  attached?: z.infer<typeof attachedFile>;
  task?: string;
  repeat?: number;
}

const ADDRESS = /^[\w.+%'=-]+@[\w-]+(?:\.[\w-]+)+$/;
const LONGEST_LINE = 1000;
const MOST_LISTED = 25;

const HINTS: Partial<Record<Slot['type'], string>> = {
  period: ', in English words such as "tomorrow" or "last week"',
  time: ', in English words such as "Friday at 3pm for 30 minutes"',
  item: ', by its number in an earlier answer',
  source: ', by their numbers in an earlier answer',
};

// Bounds are refinements, which keeps them out of the JSON schema: that is sent with every request to a model.
const line = z
  .string()
  .trim()
  .refine(
    (text) => text.length <= LONGEST_LINE && !/\p{Cc}/u.test(text),
    `must be one line of ${LONGEST_LINE} characters at most`,
  );
const whole = z.preprocess(
  (given) => (typeof given === 'string' && /^\d{1,15}$/.test(given) ? Number(given) : given),
  z.number().refine((number) => Number.isSafeInteger(number) && number >= 0, 'must be a whole number'),
);

const attachedFile = z
  .strictObject({ name: line, content_type: line.optional(), text: z.string().optional(), base64: z.base64().optional() })
  .refine(({ text, base64 }) => (text === undefined) !== (base64 === undefined), 'must have either text or base64');

export function fileSlotOf({ slots }: Pick<Action, 'slots'>): string | undefined {
  return Object.keys(slots).find((name) => slots[name]?.wants === 'file');
}

/** The action's slots, and whichever of our own arguments it has a use for. A slot keeps its name, if one of those has it too. */
export function inputOf({ slots, offers, effect }: Action): z.ZodType<ActionInput> {
  const apps = offers.map(({ app }) => app.name);
  const own = {
    ...(apps.length > 1 && { app: z.enum(apps).optional().describe('If the owner named one.') }),
    account: words.optional().describe('Its label, if not the default one.'),
    ...(effect === 'read' && { more: z.boolean().optional().describe('Go on with the last list.') }),
    ...(fileSlotOf({ slots }) && { attached: attachedFile.optional().describe('A small file of your own.') }),
    ...occasion,
  };
  const described = Object.entries(slots).map(([name, slot]) => {
    const schema = z.preprocess((given) => (isBlank(given) ? undefined : given), schemaOf(slot).optional());
    return [name, schema.optional().describe(slot.about + (HINTS[slot.type] ?? ''))];
  });
  return z.strictObject({ ...own, ...Object.fromEntries(described) }).transform((given) => {
    const entries = Object.entries(given).filter(([, value]) => value !== undefined);
    const values = Object.fromEntries(entries.filter(([name]) => Object.hasOwn(slots, name))) as Values;
    return { ...Object.fromEntries(entries.filter(([name]) => !Object.hasOwn(slots, name))), values };
  });
}

/** How models leave an argument out. */
function isBlank(given: unknown): boolean {
  return given === false || (typeof given === 'string' && !given.trim()) || (Array.isArray(given) && given.length === 0);
}

function schemaOf(slot: Slot): z.ZodType {
  if (!slot.many && slot.type !== 'source') return oneOf(slot);
  const list = z.array(oneOf(slot)).refine(({ length }) => length <= MOST_LISTED, `may have ${MOST_LISTED} entries at most`);
  return z.preprocess((given) => [given].flat(), list);
}

function oneOf(slot: Slot): z.ZodType {
  switch (slot.type) {
    case 'number':
    case 'item':
    case 'source':
      return whole;
    case 'choice': {
      const choices = Object.keys(slot.choices ?? {});
      return choices.length === 1 ? z.boolean().transform(() => choices[0]) : z.enum(choices);
    }
    case 'period':
    case 'time':
      return line
        .refine((text) => timeFor(slot, text), `must be one time${HINTS[slot.type]}`)
        .transform((text) => timeFor(slot, text));
    case 'email':
      return parsedBy(
        slot,
        line.refine((text) => ADDRESS.test(text), 'must be a mail address'),
      );
    case 'word':
      return parsedBy(
        slot,
        line.refine((text) => !/\s/.test(text), 'must be one word'),
      );
    default:
      return parsedBy(slot, slot.type === 'message' ? z.string() : line);
  }
}

function parsedBy({ parse, about }: Slot, text: z.ZodType<string>): z.ZodType {
  if (!parse) return text;
  return text.transform((said, context): Value | undefined => {
    const value = parse(said);
    if (value === undefined) context.addIssue({ code: 'custom', message: `does not fit: it is ${about}` });
    return value;
  });
}
