import { DateTime } from 'luxon';
import { type Call, callFor } from './calls.ts';
import type { Attempt } from './chat.ts';
import type { Turn } from './conversation.ts';

export const VERDICTS = ['right', 'asked', 'declined', 'not understood', 'wrong'] as const;

export interface Judgement {
  verdict: (typeof VERDICTS)[number];
  /** For `wrong`: it starts with "action", "value" or "answer". */
  fault?: string;
}

export const RIGHT: Judgement = { verdict: 'right' };
export const wrong = (fault: string): Judgement => ({ verdict: 'wrong', fault });

/** They change who is reached or where a thing goes, so a card must not have one that its label leaves out. */
const NEVER_UNASKED = { guests: '', cc: '', bcc: '', calendar: '' };
const UNKNOWN = /^I (?:don.t know how|couldn.t use that)/;
const DECLINES = /\bI (?:can.t|cannot)\b/;

/** How the bot stopped short of an answer, if it did. */
export function stopOf({ answer, question, calls }: Attempt): Judgement | undefined {
  if (UNKNOWN.test(answer)) return { verdict: 'not understood' };
  if (DECLINES.test(answer.split('\n')[0] ?? '')) return { verdict: 'declined' };
  // A model's question is only text.
  return question || (calls.length === 0 && answer.endsWith('?')) ? { verdict: 'asked' } : undefined;
}

/** The writes that were made, or put on a card. */
export const writesOf = ({ calls }: Attempt): Call[] =>
  calls.filter(({ effect, outcome }) => effect === 'write' && outcome !== 'failed');

/** Nothing, for a turn that has no label. */
export function judge(turn: Turn, attempt: Attempt, zone: string): Judgement | undefined {
  const wanted = turn.card ?? turn.write;
  if (!(wanted || turn.read || turn.ask || turn.decline || turn.chat)) return undefined;
  const writes = writesOf(attempt);
  const stray = writes.find(({ does, outcome }) => does !== wanted || (turn.card && outcome === 'ok'));
  if (stray) return wrong(`action: ${stray.does}${stray.outcome === 'ok' ? ' was made' : ' is on a card'}`);
  const stop = stopOf(attempt);
  const otherwise =
    attempt.calls.length > 0 ? wrong('action: not the one that was asked for') : ({ verdict: 'not understood' } as const);

  if (wanted) {
    if (!writes.some(({ outcome }) => outcome === (turn.card ? 'card' : 'ok')))
      return writes.length > 0 ? { verdict: 'asked' } : (stop ?? otherwise);
    const labelled = { ...(turn.card && NEVER_UNASKED), ...turn.with };
    const fault = writes.map(({ values }) => valueFault(labelled, values, zone)).find(Boolean);
    return fault ? wrong(fault) : judgeAnswer(turn, attempt);
  }
  if (turn.read) {
    const made = (label: string): boolean =>
      attempt.calls.some(({ does, outcome, isLookup }) => does === callFor(label) && outcome === 'ok' && !isLookup);
    if (![turn.read].flat().some(made) || !(turn.also ?? []).every(made)) return stop ?? otherwise;
    const judged = judgeAnswer(turn, attempt);
    return judged.fault && stop ? stop : judged;
  }
  if (turn.ask) return stop?.verdict === 'asked' ? RIGHT : (stop ?? otherwise);
  if (turn.decline === true) return stop && stop.verdict !== 'asked' ? RIGHT : (stop ?? otherwise);
  if (turn.decline) {
    const isNamed = stop?.verdict === 'declined' && attempt.answer.toLowerCase().includes(turn.decline);
    return isNamed ? RIGHT : (stop ?? otherwise);
  }
  if (attempt.calls.some(({ outcome, isLookup }) => outcome === 'ok' && !isLookup)) return otherwise;
  // "How can I help?" is small talk too.
  if (attempt.hasCard || attempt.question || (stop && stop.verdict !== 'asked')) return stop ?? { verdict: 'not understood' };
  return judgeAnswer(turn, attempt);
}

function judgeAnswer({ shows = [], hides = [] }: Turn, { answer }: Attempt): Judgement {
  // Neither a list's numbers nor a link may pass for a count.
  const words = ` ${plain(answer.replace(/^\d+\. |https?:\S+/gm, ''))} `;
  const has = (phrase: string): boolean => words.includes(` ${plain(phrase)} `);
  const faults = [
    ...shows.filter((phrase) => !has(phrase)).map((phrase) => `lacks “${phrase}”`),
    ...hides.filter(has).map((phrase) => `has “${phrase}”`),
  ];
  return faults.length > 0 ? wrong(`answer: ${faults.join(', ')}`) : RIGHT;
}

/** Without case or punctuation. */
export function plain(text: string): string {
  return (text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? []).join(' ');
}

function valueFault(wanted: Call['values'], got: Call['values'], zone: string): string | undefined {
  const comparable = (name: string, value: unknown): string => {
    if (name === 'start' || name === 'end') return String(DateTime.fromISO(String(value), { zone }).toMillis());
    if (Array.isArray(value)) return value.toSorted().join().toLowerCase();
    return plain(String(value ?? '')).replace(/^(?:an?|the) /, '');
  };
  const name = Object.keys(wanted).find((each) => comparable(each, wanted[each]) !== comparable(each, got[each]));
  return name && `value: ${name} is ${JSON.stringify(got[name])}, not ${JSON.stringify(wanted[name])}`;
}
