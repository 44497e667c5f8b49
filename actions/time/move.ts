import { LENGTH, readTime } from './pieces.ts';
import type { SaidTime } from './resolve.ts';
import { readShift, type Shift } from './shift.ts';
import { clockText, type Span } from './span.ts';

const IS_LENGTH = new RegExp(`^${LENGTH}$`, 'i');
const SAME_TIME = /^(?:to )?(.*?),? ?(?:at )?(?:the )?same time(.*)$/i;

/** "By 30 minutes" is later, unless `earlier` was said elsewhere in the request. */
export function shiftIn(text: string, earlier = false): Shift | undefined {
  const amount = text.replace(/^by /i, '');
  return readShift(amount) ?? (amount === text ? undefined : readShift(`${amount} ${earlier ? 'earlier' : 'later'}`));
}

/** What is a time only where something is moved: "to 3", "by an hour", "a day earlier". */
export function destinationIn(said: string): SaidTime | undefined {
  const [, before = '', after = ''] = SAME_TIME.exec(said) ?? [];
  const day = `${before}${after}`.trim();
  if (/^next week$/i.test(day)) return { text: 'a week later' };
  if (day) return readTime(day)?.days && !readTime(day)?.clock ? { text: day } : undefined;
  const [, rest = ''] = /^(?:to|until) (.+)$/i.exec(said) ?? [];
  if (IS_LENGTH.test(rest)) return { text: `for ${rest}` };
  if (/^\w+$/.test(rest) && readTime(`at ${rest}`)?.clock) return { text: `at ${rest}` };
  const text = [said, `by ${said}`].find((each) => shiftIn(each));
  return text === undefined ? undefined : { text };
}

/** "An hour" as a length of time, with no "for" before it. */
export function lengthIn(said: string): SaidTime | undefined {
  return IS_LENGTH.test(said) ? { text: `for ${said}` } : undefined;
}

/** The span with another end: later or earlier by an amount, after that amount if it `lasts` so long, or at a time. */
export function resizedSpan(
  span: Span,
  to: SaidTime,
  way: 'longer' | 'shorter' | 'lasts',
  resolve: (said: SaidTime) => Span,
): Span | undefined {
  const shift = shiftIn(to.text, way === 'shorter');
  if (shift)
    return span.timed || 'days' in shift
      ? { start: span.start, timed: span.timed, end: (way === 'lasts' ? span.start : span.end).plus(shift) }
      : undefined;
  if (!span.timed) return undefined;
  const moved = movedSpan(span, { ...to, text: to.text.replace(/^(?:until|till) /i, 'at ') }, false, resolve);
  // A length, another day, or both ends.
  const isWhole =
    moved &&
    (/^for /i.test(to.text) || !moved.start.hasSame(span.start, 'day') || +moved.end - +moved.start !== +span.end - +span.start);
  return isWhole ? moved : moved && { start: span.start, end: moved.start, timed: true };
}

/** Where the span goes. It keeps its length, and its day or its hour where only the other was said. */
export function movedSpan(span: Span, to: SaidTime, earlier: boolean, resolve: (said: SaidTime) => Span): Span | undefined {
  const shift = shiftIn(to.text, earlier);
  if (shift) {
    // On a card, "an hour later" counts from the time that the card shows.
    const from = (to.earlier && movedSpan(span, to.earlier, earlier, resolve)) ?? span;
    return from.timed || 'days' in shift
      ? { start: from.start.plus(shift), end: from.end.plus(shift), timed: from.timed }
      : undefined;
  }
  const own = { text: `${span.start.toISODate()}${span.timed ? ` at ${clockText(span.start)}` : ''}` };
  const correcting = (said: SaidTime | undefined): SaidTime =>
    said && !shiftIn(said.text) ? { ...said, earlier: correcting(said.earlier) } : own;
  const { start, end, timed, point } = resolve(correcting(to));
  if (timed) return { start, end: point && span.timed ? start.plus(+span.end - +span.start) : end, timed };
  const isOneDay = end <= start.plus({ days: 1 });
  return { start, end: isOneDay && !span.timed ? start.plus(span.end.diff(span.start, 'days')) : end, timed };
}
