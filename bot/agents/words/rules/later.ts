import type { Action } from '../../../../actions/action.ts';
import { isTime, itemIn } from '../../../../actions/slots.ts';
import { readTime } from '../../../../actions/time/pieces.ts';
import { resolveTime } from '../../../../actions/time/resolve.ts';
import { isUnclear } from '../../../../actions/time/span.ts';
import { md } from '../../../../core/text/markdown.ts';
import type { Plan, Verdict, Wish } from '../plan.ts';
import { typedOf } from '../reader/words.ts';
import { type Clause, clausesIn, hasHour, keysIn, saidIn, saysWhen } from './clauses.ts';
import { planIn, type Reader, wished } from './reader.ts';

/** With these, a time before or after says when to do it. After "am I free", it says what to look at. */
const ORDER = /^(?:(?:can|could|would) you |please |_ )*(?:show|send|give|list|post|get|fetch|brief|catch|tell me what)\b/;
/** In minutes. A briefing "at 4" is in the afternoon, and one "at 6" in the morning. */
const EARLIEST = 6 * 60;
const HERE = /(?<=^| )(?:(?:in|to|into) (?:this|the) room|(?:in )?here)(?=$|[ ,.!?])/i;

interface Split {
  clause: Clause;
  rest: string;
  leads: boolean;
}

/** A request with a time before or after it that says when it is to be done. `plain` is what the whole means as one request. */
export async function laterIn(reader: Reader, plain: Verdict): Promise<Verdict | undefined> {
  for (const split of splitsOf(reader)) {
    const verdict = await laterBy(reader, split, plain);
    if (verdict) return verdict;
  }
  return undefined;
}

function splitsOf({ sentence }: Reader): Split[] {
  const { from, to, words } = sentence;
  const clauses = clausesIn(sentence, from, to);
  const [first, last] = [clauses[0], clauses.at(-1)];
  const splits: Split[] = [];
  if (
    first &&
    first.to < to &&
    (first.from === from || /^(?:show|tell|give|send) me$/.test(keysIn(sentence, from, first.from)))
  ) {
    const rest = `${typedOf(sentence, from, first.from)} ${typedOf(sentence, first.to, words.length)}`.trim();
    splits.push({ clause: first, rest, leads: true });
  }
  if (last?.to === to && last.from > from) {
    // In "my calendar for tomorrow every evening", the day is the request's.
    const repeat = words.findIndex(({ key }, at) => at > last.from && /^(?:every|each|daily)$/.test(key));
    const start = repeat > 0 && readTime(saidIn(sentence, last.from, repeat))?.days ? repeat : last.from;
    const text = saidIn(sentence, start, to);
    const parts = readTime(text);
    if (parts) splits.push({ clause: { from: start, to, text, parts }, rest: saidIn(sentence, from, start), leads: false });
  }
  return splits.filter(({ clause }) => saysWhen(clause));
}

async function laterBy(reader: Reader, split: Split, plain: Verdict): Promise<Verdict | undefined> {
  const { hearing, read } = reader;
  const { clause, rest, leads } = split;
  const inRoom = HERE.test(rest) ? await read(rest.replace(HERE, '').replace(/^post\b/i, 'show')) : undefined;
  const here = inRoom !== undefined && actionsIn(reader, planIn(inRoom)).some(({ effect }) => effect === 'read');
  const verdict = inRoom && here ? inRoom : await read(rest);
  const plan = planIn(verdict);
  const when = { text: clause.text, at: hearing.moment.sentAt };
  if (plan?.briefing)
    return wished(verdict, { work: { kind: 'briefing', choices: [] }, when: { ...when, text: briefingTime(split) } });
  if (verdict.kind === 'connect') return clause.parts.repeats ? verdict : undefined;
  const actions = actionsIn(reader, plan);
  // A follow-up such as "more" or "and tomorrow" is about the last answer, and no request to keep.
  if (
    !plan ||
    actions.length === 0 ||
    plan.requests.some(({ follows, choices }) => follows || choices.some(({ cursor, undo }) => cursor || undo))
  )
    return undefined;
  const writes = actions.some(({ effect }) => effect === 'write');
  const rule: Wish = { work: { kind: writes ? 'write' : 'read', choices: [] }, when, here };
  const later = wished(verdict, rule);
  const slots = actions.flatMap((action) => Object.entries(action.slots)).filter(([, slot]) => isTime(slot));
  const values = plan.requests.flatMap(({ choices }) => choices.map((choice) => choice.values));
  const isOrder = ORDER.test(rest.toLowerCase());
  const option = { label: `When to do it: ${clause.text}`, requests: plan.requests, rule };

  if (clause.parts.repeats) {
    if (writes && (planIn(plain) || plain.kind === 'unsure' || slots.some(([, slot]) => slot.repeats))) return undefined;
    if (writes) return { kind: 'unsupported', lead: NO_REPEATED_WRITES, options: [] };
    if (isOrder || leads || hasHour(clause)) return later;
    return {
      kind: 'unsure',
      lead: md`Shall I send you that ${clause.text}?`,
      options: [{ ...option, label: 'Yes, as a standing request' }],
    };
  }
  if (!isAhead(reader, clause)) return undefined;
  // The time may be the action's own: "tomorrow at 3 book lunch", "cancel the dentist on Friday".
  const isSettled = values.some((each) => itemIn(each) || slots.some(([name]) => each[name] !== undefined));
  const mayTakeIt = slots.some(([, slot]) => !slot.past) && !isSettled;
  if (!writes) {
    const isAsked = isOrder && (hasHour(clause) || !planIn(plain));
    return isAsked && (leads ? hasHour(clause) || !mayTakeIt : slots.every(([, slot]) => slot.past)) ? later : undefined;
  }
  if (mayTakeIt && leads && !actionsIn(reader, planIn(plain)).some(({ effect }) => effect === 'write')) {
    const turned = await read(`${rest} ${clause.text}`);
    return planIn(turned) && turned;
  }
  // In "remove the second one on Friday", the day may say which event is meant.
  const mayBeItsOwn = leads
    ? planIn(plain) && slots.some(([, { type }]) => type === 'time')
    : planIn(plain) || slots.some(([, { type, past }]) => type === 'time' || !past);
  if (mayTakeIt || mayBeItsOwn) return undefined;
  if (leads || plain.kind !== 'unsure' || !plain.lead.includes('part of the text')) return later;
  const lead = md`Is “${clause.text}” part of the text, or when I shall do it?`;
  return {
    ...plain,
    lead,
    options: [...plain.options.slice(0, 1), { ...option, label: `Do it ${clause.text}, without those words` }],
  };
}

const NO_REPEATED_WRITES =
  'I change nothing again and again by myself. I can do it once at a time that you name, or remind you each time.';

function actionsIn({ hearing }: Reader, plan: Plan | undefined): Pick<Action, 'effect' | 'slots'>[] {
  return (plan?.requests ?? [])
    .flatMap(({ choices }) => choices)
    .flatMap(({ action, operation }) =>
      operation ? { effect: operation.effect, slots: {} } : hearing.actions.filter(({ id }) => id === action),
    );
}

/** "Today" and "at 9", said at 10, are about what has been. */
function isAhead({ hearing: { moment } }: Reader, { text, parts }: Clause): boolean {
  if (parts.fromNow) return true;
  const isDated = parts.days?.first.kind === 'weekday' || parts.days?.first.kind === 'date';
  const span = resolveTime({ text }, moment, isDated ? 'coming' : 'past');
  return isUnclear(span) ? span.options.length > 0 : (parts.part && !parts.clock ? +span.end : +span.start) > moment.sentAt;
}

/** "A daily briefing at 8" repeats, and is not in the evening. */
function briefingTime({ clause: { text, parts }, rest }: Split): string {
  const often = !parts.repeats && !parts.fromNow && !parts.days && /\bdaily\b|^set up\b/i.test(rest) && 'every day';
  const part =
    parts.clock && !parts.part && parts.clock.at.minutes >= EARLIEST && parts.clock.at.minutes < 12 * 60 && 'in the morning';
  return [often, text, part].filter(Boolean).join(' ');
}
