import { itemIn } from '../../../../actions/slots.ts';
import { LENGTH, minutesIn, readTime, type TimeParts } from '../../../../actions/time/pieces.ts';
import { bodiesOf } from '../../../../core/text/bodies.ts';
import { clipped } from '../../../../core/text/plain.ts';
import { NO_ITEM } from '../doubts.ts';
import type { Verdict, Wish } from '../plan.ts';
import { KINDS, kindPointedAt } from '../reader/lexicon.ts';
import { Spans } from '../reader/spans.ts';
import { unquote } from '../reader/words.ts';
import { pointingOf } from '../understand.ts';
import { type Clause, clausesIn, hasHour, keysIn, saidIn, saysWhen } from './clauses.ts';
import { planIn, type Reader, wished } from './reader.ts';

const OPENER =
  /^(?:remind (?:me|us)|dont let me forget|give me a (?:heads up|headsup|nudge|shout)|(?:set|create|add|schedule|give|send|put|i need|i want|new)(?: up| me| in)?(?: an?| another| the)?(?: (?:new|daily|weekly|monthly|quick))? reminder|reminder)(?: |$)/;
/** These open a reminder only before a time. */
const NUDGE = /^(?:ping|nudge|poke|buzz|alert|notify|warn|tell) me(?: |$)/;
const JOINS = /^(?:to|that|about|of|saying|titled|_)$/;
/** "Remind me what time it starts" asks to be told now. */
const ASKS = /^(?:what|when|where|who|how|which|why|whether)\b/;
const TIME_STARTS = /^(?:on|at|in|every|each|next|this|today|tomorrow|tonight|yesterday|last|for)$/;
const MONTH = '(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*';
const A_DATE = new RegExp(
  ` (on (?:the )?(?:\\d\\d?(?:st|nd|rd|th)?(?: of)? ${MONTH}|${MONTH} \\d\\d?(?:st|nd|rd|th)?|\\d+[-/.]\\d[\\d/.-]*))$`,
  'i',
);
const BEFORE = new RegExp(
  `^(?:(?:of|about) (.+?) )?(?:${LENGTH}|(a|one) day) (?:before|ahead of|prior to|in advance|early)(?:hand)?(?: (.+?))?(?: (?:starts?|begins?))?$`,
  'i',
);
const EVERY_MEETING =
  /^(?:(?:each|every|any|all|all of|each of)(?: my)? (?:calendar )?(?:meeting|event|appointment|call)s?|(?:my )?(?:meeting|event|appointment)s)(?: (?:in|on) my calendar)?$/i;
/** These may stand for a whole answer, where "that mail" stands for one thing in it. */
const ALL_OF_IT = /^(?:(?:this|that|it)(?: (?:message|answer|list))?)?$/;
const WHICH_ONE =
  'I’ve set no reminder, since that list has several entries. Ask again with the number of the one that you mean.';
const LONGEST_QUOTE = 500;

const sure = (rule: Wish, recalled?: Reader['hearing']['memory']): Verdict => ({
  kind: rule.when && (rule.work.kind !== 'reminder' || rule.work.text) ? 'sure' : 'missing',
  plan: { requests: [], rule, recalled },
});

export async function reminderIn(reader: Reader): Promise<Verdict | undefined> {
  const { sentence } = reader;
  const { from, to } = sentence;
  const whole = saidIn(sentence, from, to);
  const [, notice] = /^(.{5,80}?),? remind me$/i.exec(whole) ?? [];
  const all = keysIn(sentence, from, to);
  // "10 minutes before each meeting", with or without "remind me".
  if (/ (?:before|ahead|prior) /.test(all) && EVERY_MEETING.test(BEFORE.exec(notice ?? whole)?.at(-1) ?? ''))
    return beforeIn(reader, notice ?? whole);
  if (!/remind|forget|\bme\b/.test(all)) return undefined;
  const first = clausesIn(sentence, from, from + 20).find((clause) => clause.from === from && clause.to < to);
  const start = (first?.to ?? from) + Number(sentence.words[first?.to ?? from]?.key === 'please');
  const opening = keysIn(sentence, start, to);
  const [opener] = OPENER.exec(opening) ?? NUDGE.exec(opening) ?? [];
  if (!opener) return undefined;
  const isNudge = NUDGE.test(opening);
  const rest = start + opener.trim().split(' ').length;
  if (!first && !isNudge && ASKS.test(keysIn(sentence, rest, to))) return reader.read(saidIn(sentence, rest, to));
  const before = first ? undefined : await beforeIn(reader, saidIn(sentence, rest, to));
  if (before) return before;
  const often = /daily|weekly|monthly/.exec(opener)?.[0];
  const { when, text } = partsIn(reader, rest, first);
  // "Tell me at 5 what is on" is a request for later.
  if (
    isNudge &&
    (!when ||
      !readTime(when) ||
      !(
        text.join === 'to' ||
        (text.join === 'about' && !/^(?:tell|notify|alert|warn)/.test(opener)) ||
        (text.from >= text.to && !opener.startsWith('tell'))
      ))
  )
    return undefined;
  // A reminder in the calendar is an event.
  if (/\b(?:to|in|on|into) (?:my |the )?(?:\w+ )?calendar\b/.test(opening) && !opener.startsWith('remind me')) return undefined;
  const said = [often, when].filter(Boolean).join(' ');
  const wish = { when: said ? { text: said, at: reader.hearing.moment.sentAt } : undefined, here: opener.includes(' us') };
  return about(reader, text, wish);
}

interface Text {
  from: number;
  to: number;
  /** The word that leads to it. */
  join?: string;
}

/** Tells the time of a reminder from its text. A time that cannot be read is kept as it was said, to be asked about. */
function partsIn({ sentence }: Reader, from: number, first: Clause | undefined): { when?: string; text: Text } {
  const { words, to } = sentence;
  const start = from + Number(words[from]?.key === 'for' && words[from + 1]?.key === 'me') * 2;
  const clauses = clausesIn(sentence, start, to);
  const next = clauses.find((clause) => clause.from === start && !/^(?:to|of) /i.test(clause.text));
  const isJoin = (at: number): boolean => JOINS.test(words[at]?.key || '_') && at < to;
  let at = next?.to ?? start;
  let lead = [first?.text, next?.text].filter(Boolean).join(' ');
  const join = words.findIndex((_, index) => index > at && index < at + 8 && /^(?:to|that|about)$/.test(words[index]?.key ?? ''));
  if (!isJoin(at) && join > 0 && TIME_STARTS.test(words[at]?.key ?? '') && /\d|ago|yesterday/.test(keysIn(sentence, at, join))) {
    lead = [first?.text, saidIn(sentence, start, join)].filter(Boolean).join(' ');
    at = join;
  }
  const joined = isJoin(at) || (words[at]?.key === 'for' && at < to);
  const text: Text = { from: at + Number(joined), to, join: joined ? words[at]?.key : undefined };
  const inner = clausesIn(sentence, text.from, to).filter(
    (clause) => saysWhen(clause) || (!lead && /^(?:yesterday|last)|ago$/i.test(clause.text)),
  );
  const last = inner.at(-1);
  if (lead) {
    // "Remind me tomorrow to ring the bank at 3".
    const known = readTime(lead);
    const end = text.join === 'to' ? clausesIn(sentence, text.from + 1, to).find((clause) => clause.to === to) : undefined;
    if (known && end && (isOneInterval(known, end.parts) || isItsEnd(known, end.parts)) && readTime(`${lead} ${end.text}`))
      return { when: `${lead} ${end.text}`, text: { ...text, to: end.from } };
    const addsHour = text.join === 'to' && last?.to === to && known && !(known.clock ?? known.fromNow) && /^at /i.test(last.text);
    return { when: addsHour && readTime(`${lead} ${last.text}`) ? `${lead} ${last.text}` : lead, text };
  }
  // "That the party is on Friday" is all text, and "a weekly report" a thing.
  const usable = inner.filter(
    (clause) =>
      (clause.to === to && text.join !== 'that') ||
      (text.join !== 'that' && (text.join === 'to' || last?.to === to) && !/^\w+ly$/.test(clause.text)),
  );
  const end = usable.at(-1)?.to === to ? (usable.at(-1) as Clause).from : to;
  const [, date] = A_DATE.exec(saidIn(sentence, text.from, end)) ?? [];
  if (date && !readTime(date)) {
    const cut = end - date.split(' ').length;
    return { when: saidIn(sentence, cut, to), text: { ...text, to: cut } };
  }
  const together = usable.map((clause) => clause.text).join(' ');
  const when = readTime(together) ? together : usable.findLast(hasHour)?.to === to ? usable.at(-1)?.text : undefined;
  return { when: when || undefined, text: { ...text, to: when && end > text.from ? end : to } };
}

/** "Every day to stretch until Sunday". After "every Monday", such words may well belong to the text. */
function isItsEnd({ repeats, ends }: TimeParts, { days, clock }: TimeParts): boolean {
  return repeats?.unit === 'day' && !ends && days?.bound === 'until' && !clock;
}

/** "Every hour" on one side of the text, and its hours or days on the other. */
function isOneInterval(...sides: TimeParts[]): boolean {
  return sides.some(({ repeats }) => repeats?.minutes) && sides.every(({ repeats, clock }) => repeats ?? clock?.until);
}

/** Its text, or the message or item that it points at. */
function about({ sentence, hearing }: Reader, { from, to, join }: Text, wish: Omit<Wish, 'work'>): Verdict {
  const { memory, chat } = hearing;
  const keys = keysIn(sentence, from, to);
  const reminder = (text: string, more = {}): Wish => ({ ...wish, work: { kind: 'reminder', text, choices: [], ...more } });
  const pointer = join === 'to' ? undefined : new Spans(sentence).pointersAt(from).find((each) => each.to >= to)?.pointer;
  const isWholeMeant = ALL_OF_IT.test(keys);
  const kind = to === from + 2 && !isWholeMeant ? kindPointedAt(keys.split(' ')) : undefined;
  const isThis = from < to ? isWholeMeant || kind !== undefined || pointer === 'it' : Boolean(chat);
  // The message is read when the rule is set.
  if (isThis && chat?.includes('text')) return sure(reminder('this message', { quote: '' }));
  const meant = pointer !== undefined || isThis ? pointingOf(hearing)(isThis ? 'it' : (pointer ?? 'it')) : [];
  // A recipe's entry may be a thing of any kind.
  const [item, other] = meant.filter((each) => !kind || each.kind === kind || !KINDS.has(each.kind));
  if (item && !other) return sure(reminder(item.label, { item }), memory);
  if (other && !isWholeMeant) return { kind: 'unsupported', lead: WHICH_ONE, options: [] };
  if (typeof pointer === 'number' || (isThis && from < to && !isWholeMeant))
    return { kind: 'unsupported', lead: NO_ITEM, options: [] };
  if (isThis && memory?.markdown)
    return sure(reminder('my answer', { quote: clipped(bodiesOf(memory.markdown).body, LONGEST_QUOTE) }), memory);
  const said = isThis ? '' : saidIn(sentence, from, to);
  return sure(reminder(to - from === 1 && sentence.words[from]?.quoted ? unquote(said) : said));
}

/** "10 minutes before each meeting", "an hour before the dentist". */
async function beforeIn({ read }: Reader, said: string): Promise<Verdict | undefined> {
  const [whole, ahead, amount = '', half = '', step = '', halfAfter = '', day, behind] = BEFORE.exec(said) ?? [];
  if (!whole) return undefined;
  const minutes = day ? 24 * 60 : minutesIn(amount.toLowerCase(), half, step.toLowerCase(), halfAfter);
  const what = ahead ?? behind ?? 'it';
  const wish: Wish = { work: { kind: 'before', minutes, choices: [] } };
  if (EVERY_MEETING.test(what))
    return wished(await read(`show my calendar in the next ${Math.ceil(minutes / 60) + 1} hours`), wish);
  const event = await eventMeant(read, what);
  return event
    ? wished(event, wish)
    : { kind: 'unsupported', lead: 'I can remind you before an event of your calendar. Name it, and ask again.', options: [] };
}

/** The request that shows the event. */
export async function eventMeant(read: Reader['read'], said: string): Promise<Verdict | undefined> {
  const isPointer = /^(?:it|this|that|\d+|(?:number|the) \S+ one|(?:this|that) \w+)$/i.test(said);
  for (const text of isPointer ? [`open ${said}`] : [`when is ${said}`, `find ${said} in my calendar`]) {
    const verdict = await read(text);
    const [choice] = planIn(verdict)?.requests[0]?.choices ?? [];
    if (verdict.kind === 'sure' && choice?.action.startsWith('calendar_') && (!isPointer || itemIn(choice.values)))
      return verdict;
  }
  return undefined;
}
