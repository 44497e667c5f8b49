import type { Action } from '../../../actions/action.ts';
import { isSource, itemIn, saidOf } from '../../../actions/slots.ts';
import type { Heard } from './reader/heard.ts';
import { kindPointedAt, POINTERS, PREPOSITIONS } from './reader/lexicon.ts';
import type { OpenText, Path } from './reader/path.ts';
import { typedOf } from './reader/words.ts';

/** What people set on a thing, and no action here takes. */
const SETTINGS = /^(?:labels?|tags?|assignees?|priority|milestone|deadline|due|description|attachments?|reminder)$/;
const LONGEST_TAIL = 12;

export const NO_ITEM = 'I can’t tell what you are pointing at. Name it, or ask me to show it first.';

/**
 * Where the end of a free text may be an instruction, as in "... with label bug" or "... until 2pm". Quoted text is always
 * content.
 */
export function instructionAt(heard: Heard, action: Action, { texts, values }: Path): number | undefined {
  const { sentence, corrected } = heard;
  const takesTime = Object.values(action.slots).some(({ type }) => type === 'time');
  const lacksTime = Object.entries(action.slots).some(([name, { type }]) => type === 'time' && values[name] === undefined);
  for (const { slot, from, to } of texts) {
    const isMessage = action.slots[slot]?.type === 'message';
    for (let at = Math.max(from + 1, to - LONGEST_TAIL); at < to; at++) {
      const setting = corrected[at + 1 + Number(/^(?:an?|the|high|low)$/.test(corrected[at + 1] ?? ''))] ?? '';
      if (!isMessage && corrected[at] === 'with' && SETTINGS.test(setting)) return at;
      const narrows = heard.timesAt(at).some(({ parts, words, faint }) => {
        if (parts.repeats) return !isMessage && words > 1;
        if (lacksTime && words > 1) return true;
        const reachesEnd = at + words === to || (heard.timesAt(at + words)[0]?.words ?? 0) === to - at - words;
        if (faint || !reachesEnd) return false;
        if (isMessage)
          return parts.clock !== undefined || parts.days !== undefined ? typedOf(sentence, at - 1, at).endsWith(',') : false;
        return action.effect === 'read' ? words > 1 : (parts.clock ?? parts.days)?.bound === 'until';
      });
      if (narrows) return at;
    }
    if (takesTime && heard.timesAt(from).some(({ parts }) => parts.repeats)) return from;
  }
  return undefined;
}

/** Whether the text of a write only points at something, as "that" and "my agenda for today" do. */
export function pointsElsewhere(heard: Heard, { from, to }: OpenText, isRead: () => boolean): boolean {
  const [first = '', second] = heard.corrected.slice(from, to);
  if (POINTERS.has(first))
    return to === from + 1 || (to === from + 2 && /^(?:one|list|answer|message|email)$/.test(second ?? ''));
  return (first === 'my' || first === 'todays' || first === 'tomorrows') && to - from < LONGEST_TAIL && isRead();
}

/** Where "that mail" or the like starts. */
function pointerAt({ corrected }: Heard): number {
  return corrected.findIndex((key, at) => kindPointedAt([key, corrected[at + 1] ?? '']));
}

/** Whether "that mail" was read as all mail, or as a text or a name, since the last answer has none. */
export function pointsAtNothing(heard: Heard, { texts, values }: Path, isWhole: boolean): boolean {
  const { corrected, sentence } = heard;
  const at = pointerAt(heard);
  if (at < 0) return false;
  const text = texts.find(({ from }) => from === at || from === at + 1);
  if (isWhole && (Object.keys(values).length === 0 || (text?.from === at + 1 && text.to === at + 2))) return true;
  // Elsewhere it may open a text, as in "email Kim that mail is slow" and "about that meeting".
  const before = corrected[at - 1] ?? '';
  const isObject = (at === sentence.from + 1 && !itemIn(values)) || (PREPOSITIONS.has(before) && before !== 'about');
  const isName = Object.values(values).some((value) => saidOf(value).toLowerCase() === corrected[at] && !isSource(value));
  return isObject && !typedOf(sentence, at - 1, at).endsWith(':') && (text !== undefined || isName);
}

/** Whether "that mail" is what a reading could not use. With more to go by, as in "that mail from Kim", it can do without. */
export function lacksItsItem(heard: Heard, { unused }: Path): boolean {
  const at = pointerAt(heard);
  const isDescribed = /^(?:from|about|by|titled)$/.test(heard.corrected[at + 2] ?? '');
  return at >= 0 && !isDescribed && unused.some(({ from }) => from === at || from === at + 1);
}
