import type { Action } from '../../../actions/action.ts';
import type { Choice, Memory } from '../../../actions/memory.ts';
import { isTime, itemIn, type Slot, timeFor, type Value, type Values } from '../../../actions/slots.ts';
import type { SaidTime } from '../../../actions/time/resolve.ts';
import { readShift } from '../../../actions/time/shift.ts';
import { counted } from '../../../core/text/plain.ts';
import { lackIn } from './lacks.ts';
import type { Verdict } from './plan.ts';
import type { Hearing } from './rank.ts';
import type { Recognisable } from './reader/grammar.ts';
import { Heard } from './reader/heard.ts';
import { ASKING_VERBS, isSmall, QUALIFIERS } from './reader/lexicon.ts';
import { pathsThrough, readingsOf } from './reader/read.ts';
import { type Sentence, sentenceOf, trimEnd, typedOf, unquote } from './reader/words.ts';
import { sourceMeant } from './sources.ts';
import { pointingOf } from './understand.ts';

const LONGEST = 60;
const MORE =
  /^(?:(?:show|give|see|load|list) )?(?:me )?(?:(?:any|some) )?(?:more|the rest|(?:the )?next(?: page| ones)?|older(?: ones)?|go on|continue|keep going|what else)$/;
/** They say that what follows replaces something. */
const CORRECTS =
  /^(?:(?:no|nope|wait|oh|oops|sorry|yes|yeah|ok|okay|but|actually|rather|better|only|just|please|can you|i mean|i meant|(?:create|do|put|set|move|change) (?:it|that)(?: to)?|(?:call|name|send) it|change the (?:time|day|date|title|subject) to) )+/;
/** They add people to a card, and take none away. */
const JOINS_IN = /^(?:(?:yes|and|also|please|actually|oh|wait|ok|okay) )*(?:cc|bcc|invite) /;
const ADDS = /^(?:(?:and|also|now|then|what about|how about|only|just|same for) )+/;

/** An item that has all its details with it, such as a file or an entry of any API's list. */
const SHOW_ITEM: Recognisable = {
  effect: 'read',
  slots: { item: { type: 'item', about: 'the item' } },
  examples: ['[open|details of|more about] {item} [file|entry]'],
};

const keysIn = ({ words }: Sentence, from = 0, to = LONGEST): string =>
  words
    .slice(from, to)
    .map(({ key }) => key)
    .filter(Boolean)
    .join(' ');

export type ActionOf = (choice: Choice) => Action | undefined;

/** What a message means beside the last answer, if it only makes sense there. */
export function followUp(sentence: Sentence, hearing: Hearing, actionOf: ActionOf): Verdict | undefined {
  const { memory } = hearing;
  if (sentence.words.length > LONGEST || lackIn(sentence)) return undefined;
  const goOn = (choices: Choice[], recalled: Memory): Verdict => ({
    kind: 'sure',
    plan: { requests: choices.map((choice) => ({ choices: [choice] })), recalled },
  });
  const reads = memory?.choices.filter((choice) => actionOf(choice)?.effect === 'read') ?? [];

  if (MORE.test(keysIn(sentence, sentence.from, sentence.to))) {
    const unfinished = reads.filter(({ cursor }) => cursor !== undefined);
    if (memory && unfinished.length > 0) return goOn(unfinished, memory);
    return reads.length > 0 ? { kind: 'reply', markdown: 'I have no more of that to show.' } : undefined;
  }
  if (!memory) return undefined;
  const heard = new Heard(sentence, { ...hearing, pointing: pointingOf(hearing) });
  const reading = readingsOf(heard, SHOW_ITEM, []).find(({ unused, among }) => unused.length === 0 && !among);
  const shown = reading && itemIn(reading.values);
  if (shown) return { kind: 'reply', markdown: String(shown.data?.details), memory: { ...memory, focus: shown } };

  const fitting = reads.flatMap((choice) => {
    const values = changedValues(sentence, hearing, actionOf(choice) as Action, choice.values, 'addition');
    const replaces = values && Object.keys(values).every((slot) => choice.values[slot] !== undefined);
    return values ? { choice: { ...choice, values, cursor: undefined }, replaces } : [];
  });
  // With two kinds of question before it, "and tomorrow?" could be about either, unless only one of them had a day.
  const changed = [fitting, fitting.filter(({ replaces }) => replaces)]
    .map((some) => some.map(({ choice }) => choice))
    .find((choices) => new Set(choices.map(({ action }) => action)).size === 1);
  return changed && goOn(changed, { choices: [], items: [], private: memory.private });
}

/** The reply to a pointer that points at nothing. */
export function lostPointer(sentence: Sentence, hearing: Hearing): Verdict | undefined {
  const heard = new Heard(sentence, { ...hearing, pointing: () => [] });
  const { words, from, to } = sentence;
  const found = [0, 1, 2, 3]
    .flatMap((offset) => heard.pointersAt(from + offset))
    .find((each) => each.to >= to && words.length < 8);
  if (typeof found?.pointer !== 'number' || pointingOf(hearing)(found.pointer).length > 0) return undefined;
  const count = hearing.memory?.items.length ?? 0;
  const markdown =
    count === 0 || (found.pointer <= count && found.pointer > 0)
      ? 'I have no list here to pick from. Say the number where I showed the list, or ask for it again.'
      : `That list has ${counted(count, 'entry', 'entries')}.`;
  return { kind: 'reply', markdown };
}

/**
 * The values with those that the words replace, or nothing unless every word is accounted for. An `addition` follows an answer:
 * "and tomorrow?". A `correction` must say that it is one: "no, Friday".
 */
export function changedValues(
  sentence: Sentence,
  hearing: Hearing,
  action: Action,
  values: Values,
  manner: 'addition' | 'correction',
): Values | undefined {
  const said = `${keysIn(sentence)} `;
  const lead =
    CORRECTS.exec(said)?.[0] ?? (manner === 'addition' || JOINS_IN.test(said) ? ADDS.exec(said)?.[0] : undefined) ?? '';
  const isInstead = /\binstead $/.test(said);
  const counted = sentence.words.flatMap(({ key }, at) => (key ? at : []));
  const start = counted[lead.split(' ').length - 1] ?? sentence.words.length;
  const rest = sentenceOf(
    sentence.text,
    sentence.words.slice(start, /\b(?:instead|ones) $/.test(said) ? counted.at(-1) : undefined),
  );
  const slots = Object.entries(action.slots);
  const timeSlot = slots.find(([, slot]) => isTime(slot))?.[0];
  const shift = trimEnd(typedOf(rest, rest.from, rest.to), '.,!?');
  if (timeSlot && values[timeSlot] && readShift(shift))
    return withValues(action, values, { [timeSlot]: { text: shift } }, hearing.moment.sentAt);
  const isPlain = lead === '' && !isInstead;
  if (
    rest.words.length === 0 ||
    (isPlain && (manner === 'correction' ? !JOINS_IN.test(said) : ASKING_VERBS.has(said.split(' ')[0] ?? '')))
  )
    return undefined;
  const follows = /(?:call|name) it $|(?:title|subject) to $/.test(lead) ? 'titled' : '?';
  // "make it 6", "no, 9".
  const isHour = timeSlot && CORRECTS.test(said) && /^\d\d?$/.test(keysIn(rest));
  const [named, other] = slots.filter(([name, { type }]) => values[name] !== undefined && (type === 'person' || type === 'name'));
  // "what about Kim?"
  const renamed = (): Values | undefined =>
    named?.[1].type === 'person' && !other && /about $/.test(lead) ? answerFor(rest, hearing, action, named[0]) : undefined;
  const found = isHour
    ? { [timeSlot]: { text: `at ${keysIn(rest)}` } }
    : (valuesIn(rest, hearing, JOINS_IN.test(said) ? withNoneLate(action) : action, follows, !isPlain) ?? renamed());
  if (!found) return undefined;
  for (const [name, value] of Object.entries(manner === 'correction' && JOINS_IN.test(said) ? found : {})) {
    if (Array.isArray(value)) found[name] = [...((values[name] ?? []) as string[]), ...(value as string[])];
  }
  return withValues(action, values, found, hearing.moment.sentAt);
}

/** A card already has the values that a late one waits for. */
function withNoneLate(action: Action): Action {
  const slots = Object.entries(action.slots).map(([name, slot]) => [name, { ...slot, late: undefined }]);
  return { ...action, slots: Object.fromEntries(slots) };
}

/** `mayRepeat`: the action's own words may be said again, as in "and the closed issues?". */
function valuesIn(sentence: Sentence, hearing: Hearing, action: Action, follows: string, mayRepeat: boolean): Values | undefined {
  const heard = new Heard(sentence, { ...hearing, pointing: () => [] });
  const path = pathsThrough(heard, action, [], follows).find(({ unused, debt }) => unused.length === 0 && !debt?.words.length);
  if (!path || Object.keys(path.values).length === 0) return undefined;
  const isBare = path.evidence.every((key) => isSmall(key) || Object.values(path.values).includes(key));
  return isBare || mayRepeat || JOINS_IN.test(keysIn(sentence)) ? path.values : undefined;
}

/** A new time corrects the old one, so that "Friday" keeps its hour. */
export function withValues(action: Action, values: Values, changes: Values, at: number): Values {
  const entries = Object.entries(changes).map(([name, value]) => {
    const slot = action.slots[name];
    return [name, slot && isTime(slot) ? { ...(value as SaidTime), at, earlier: values[name] } : value];
  });
  return { ...values, ...Object.fromEntries(entries) };
}

/** What the whole of an answer to a question gives, if it fits. It may fill a neighbour of the slot, as a short name does. */
export function answerFor(sentence: Sentence, hearing: Hearing, action: Action, name: string): Values | undefined {
  const slot = action.slots[name];
  const { words, from, to } = sentence;
  if (!slot || words.length === 0) return undefined;
  const own = (value: Value | undefined): Values | undefined => (value === undefined ? undefined : { [name]: value });
  const whole = sentence.text.trim();
  const start = from + Number(to - from > 1 && /^(?:in|to|the|use|from)$/.test(words[from]?.key ?? ''));
  const bare = trimEnd(typedOf(sentence, from, to), '.,!?') || whole;
  if (slot.type === 'source') return own(sourceMeant(bare, slot.wants ?? 'text', hearing, pointingOf(hearing))?.source);
  if (isTime(slot)) return own([bare, whole, `at ${bare}`].map((text) => timeFor(slot, text)).find(Boolean));
  if (slot.type === 'text' || slot.type === 'message' || slot.type === 'name')
    return own(textFor(slot, words[0]?.quoted && words.length === 1 ? unquote(whole) : whole));
  const heard = new Heard(sentence, { ...hearing, pointing: () => [] });
  const typed = slot.type === 'choice' ? undefined : heard.valuesAt(slot, start, () => false).find((span) => span.to >= to);
  const isClause = words.some(({ key }) => QUALIFIERS.has(key));
  return (
    own(typed?.value) ??
    (isClause || (slot.type !== 'choice' && !slot.distinct) ? undefined : valuesIn(sentence, hearing, action, 'in', true))
  );
}

function textFor(slot: Slot, text: string): Value | undefined {
  return slot.parse ? slot.parse(text) : slot.type === 'name' ? trimEnd(text, '.,!?').replace(/^(?:the|my) /i, '') : text;
}
