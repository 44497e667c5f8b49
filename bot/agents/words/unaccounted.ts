import { describe } from '../../../actions/action.ts';
import { md } from '../../../core/text/markdown.ts';
import { clipped } from '../../../core/text/plain.ts';
import { lacksItsItem, NO_ITEM, pointsAtNothing } from './doubts.ts';
import { REPEATING } from './lacks.ts';
import type { Part } from './parts.ts';
import type { Option, Verdict } from './plan.ts';
import { type Candidate, type Hearing, requestOf } from './rank.ts';
import { EDGE } from './reader/heard.ts';
import { EXCLUDERS, isSmall, NEGATIONS } from './reader/lexicon.ts';
import { trimEnd, typedOf } from './reader/words.ts';

const MOST_OPTIONS = 3;

/** For a message that no action accounts for in full. */
export function unaccountedVerdict({ heard, candidates, lack: named }: Part, hearing: Hearing): Verdict {
  const { sentence } = heard;
  const repeats = sentence.words
    .slice(0, EDGE)
    .some(({ key }, at) => key !== '' && heard.timesAt(at).some(({ parts }) => parts.repeats));
  const isTaken = candidates.some(({ reading }) => Object.values(reading.times).some((parts) => parts.repeats));
  const lack =
    named ?? (repeats && !isTaken ? { ...REPEATING, nearest: candidates[0]?.action.id ?? REPEATING.nearest } : undefined);
  const optionOf = (candidate: Candidate): Option => ({
    label: describe(candidate.action, candidate.reading.values, hearing.moment),
    requests: [{ ...requestOf([candidate], hearing), careful: true }],
  });
  const whole = candidates.filter(({ reading }) => reading.unused.length === 0);
  if (lack) {
    const sample = hearing.actions.find(({ id }) => id === lack.nearest)?.sample;
    const options = whole.filter(({ action, vague }) => vague && action.id === lack.nearest).map(optionOf);
    const nearest =
      options.length > 0 ? ' This is the nearest that I can do.' : sample ? ` The nearest that I can do is “${sample}”.` : '';
    return { kind: 'unsupported', lead: md`I can’t ${lack.cannot}.${nearest}`, options };
  }
  const order = candidates.find(({ reading }) => reading.signature.head && !reading.signature.vague);
  if (whole.length > 0 && !order)
    return { kind: 'unsure', lead: 'I’m not sure what you mean.', options: whole.slice(0, MOST_OPTIONS).map(optionOf) };
  const best = order ?? candidates[0];
  if (!best) return { kind: 'unknown' };
  const { unused, evidence } = best.reading;
  const keys = unused.map(({ from }) => sentence.words[from]?.key ?? '');
  // "Why did you close it?" is no order and "shred my mail" no question, whatever their other words are.
  const isNoOrder =
    unused[0]?.from === sentence.from || (best.action.effect === 'write' && keys.some((key) => NEGATIONS.has(key)));
  const telling = evidence.filter((key) => !isSmall(key)).length + Object.keys(best.reading.values).length;
  if (isNoOrder || unused.length > telling + Number(order !== undefined)) return { kind: 'unknown' };
  if (lacksItsItem(heard, best.reading) || pointsAtNothing(heard, best.reading, false))
    return { kind: 'unsupported', lead: NO_ITEM, options: [] };
  const said = typedOf(sentence, unused[0]?.from ?? 0, unused.at(-1)?.to ?? 0);
  const lead = md`I can’t take “${clipped(trimEnd(said, '.,;!?'), 200)}” into account, so I haven’t done anything.`;
  // Without its "except", a request would be the opposite of what was asked.
  if (keys.some((key) => NEGATIONS.has(key) || EXCLUDERS.has(key) || key === 'but'))
    return { kind: 'unsupported', lead: lead + md` The nearest that I can do is “${best.action.sample}”.`, options: [] };
  return { kind: 'unsupported', lead: `${lead} This is the nearest that I can do.`, options: [optionOf(best)] };
}
