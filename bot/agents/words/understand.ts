import { describe } from '../../../actions/action.ts';
import { type Item, itemIn } from '../../../actions/slots.ts';
import type { Query } from '../../../actions/stop.ts';
import { md } from '../../../core/text/markdown.ts';
import { clipped } from '../../../core/text/plain.ts';
import { instructionAt, NO_ITEM, pointsAtNothing, pointsElsewhere } from './doubts.ts';
import { lackIn } from './lacks.ts';
import { isRequest, mayFollow, opensRead, type Part, pointsByNumber } from './parts.ts';
import type { Option, Request, Verdict } from './plan.ts';
import { type Candidate, type Hearing, rank, requestOf } from './rank.ts';
import { EDGE, Heard } from './reader/heard.ts';
import { isSmall } from './reader/lexicon.ts';
import type { Pointing } from './reader/spans.ts';
import type { Vocabulary } from './reader/vocabulary.ts';
import { type Sentence, sentenceOf, trimEnd, typedOf, unquote, type Word, wordsOf } from './reader/words.ts';
import { sourceMeant, textMeant } from './sources.ts';
import { unaccountedVerdict } from './unaccounted.ts';

const MOST_REQUESTS = 5;
const MOST_JOINS = 8;
const POINTED = 'I can’t tell what you are pointing at. What shall the text be?';
/** Stands for what the request before comes to, until that has run. */
const EARLIER = { id: '', label: 'it', app: '' };

export function sentenceIn(message: string, vocabulary: Vocabulary): Sentence {
  const [only, ...others] = wordsOf(message);
  const text = only?.quoted && others.length === 0 ? unquote(message.trim()) : message;
  const words = wordsOf(text);
  // "Hey Robo, ...".
  const [greeting = '', name = ''] = words.slice(0, 2).map(({ key }) => key);
  const isCalled = /^(?:hey|hi|hello)$/.test(greeting) && words.length > 2 && !vocabulary.has(name);
  const sentence = sentenceOf(text, words);
  return isCalled && sentence.from === 1 && !lackIn(sentence) ? sentenceOf(text, words.slice(2)) : sentence;
}

export function pointingOf({ memory }: Hearing): Pointing {
  const items = memory?.items ?? [];
  return (pointer) => {
    const focus = memory?.focus && (pointer === 'it' || items.length === 0) ? [memory.focus] : items;
    const meant = typeof pointer === 'number' ? [pointer === 0 ? null : items.at(pointer > 0 ? pointer - 1 : pointer)] : focus;
    return meant.filter((item): item is Item => Boolean(item));
  };
}

/** What the actions make of a message. */
export function understand(sentence: Sentence, hearing: Hearing): Verdict {
  const message = new Message(sentence, hearing);
  const parts = message.split(0);
  if (parts.length > MOST_REQUESTS)
    return {
      kind: 'unsupported',
      lead: `That is more than ${MOST_REQUESTS} requests, so I’ve done none. Please send fewer at once.`,
      options: [],
    };
  const [only] = parts;
  if (only && parts.length === 1 && !only.clean)
    return forbids(only.heard.sentence) ? message.forbidden() : unaccountedVerdict(only, hearing);
  const doubt = parts.map((part, at) => message.doubtIn(part, parts.slice(0, at), parts.slice(at + 1))).find(Boolean);
  if (doubt) return doubt;
  const requests = message.requestsOf(parts);
  if (parts.some(({ clean }) => !clean)) return { kind: 'missing', plan: { requests, partial: true } };
  return { kind: parts.every(isWhole) ? 'sure' : 'missing', plan: { requests } };
}

const isWhole = ({ clean }: Part): boolean => clean?.offers.some((offer) => !offer.missing(clean.reading.values)) ?? false;

class Message {
  readonly #sentence: Sentence;
  readonly #hearing: Hearing;
  /** Where a request may end, and where the next would start. */
  readonly #joins: { end: number; start: number }[];
  readonly #parts = new Map<string, Part>();
  readonly #splits = new Map<string, Part[]>();
  readonly #places = new Map<Part, { from: number; to: number }>();

  constructor(sentence: Sentence, hearing: Hearing) {
    this.#sentence = sentence;
    this.#hearing = hearing;
    const joins = sentence.words.flatMap(({ key }, at) => {
      if (at === 0 || at >= sentence.to) return [];
      if (/^(?:and|then|but|plus)$/.test(key)) return { end: at, start: at + 1 };
      return /[.?;,!]$/.test(typedOf(sentence, at - 1, at)) ? { end: at, start: at } : [];
    });
    // Each join costs a reading of the whole text, and in a long one only the ends can be more than text.
    const most = sentence.words.length > 2 * EDGE ? 1 : MOST_JOINS / 2;
    this.#joins = joins.length > 2 * most ? [...joins.slice(0, most), ...joins.slice(-most)] : joins;
  }

  /** The requests from this word on. A part that nothing accounts for stands only beside one that is understood. */
  split(from: number, before?: Part): Part[] {
    const name = `${from} ${before?.clean?.action.gives}`;
    const parts = this.#splits.get(name) ?? this.#split(from, before);
    this.#splits.set(name, parts);
    return parts;
  }

  #split(from: number, before: Part | undefined): Part[] {
    const whole = this.#part(from, this.#sentence.words.length, before);
    let fallback: Part[] | undefined;
    for (const { end, start } of this.#joins.filter((join) => join.end > from)) {
      const head = this.#part(from, end, before);
      if (!isRequest(head)) continue;
      const numbers = pointsByNumber(head) ? whole.heard.numbersFrom(start - from) : undefined;
      const others = numbers?.map((number) => this.#part(from, end, before, number));
      if (others) return others.every(pointsByNumber) ? [head, ...others] : [whole];
      const rest = this.split(start, head);
      const [next] = rest;
      if (!next || !mayFollow(head, next, start > end)) continue;
      if (isRequest(next) && (head.clean || next.clean)) return [head, ...rest];
      const { words, from: first, to } = next.heard.sentence;
      // "For me and Kim next week" goes on with the same request.
      const isPair = this.#sentence.words[end - 1]?.key === 'me' && head.clean?.action.effect === 'read';
      if (head.clean && !isPair && start > end && to - first > 1 && !isSmall(words[first]?.key ?? '')) fallback = [head, ...rest];
    }
    return whole.clean || !fallback ? [whole] : fallback;
  }

  /** `instead` takes the place of the number in these words, as the 4 of "remove 3 and 4" does. */
  #part(from: number, to: number, before?: Part, instead?: number): Part {
    const kind = before?.clean?.action.gives;
    const name = `${from} ${to} ${kind} ${instead}`;
    const known = this.#parts.get(name);
    if (known) return known;
    const { text, words } = this.#sentence;
    const remembered = pointingOf(this.#hearing);
    const pointing: Pointing = (pointer) => (kind && pointer === 'it' ? [{ ...EARLIER, kind }] : remembered(instead ?? pointer));
    const own = to < words.length ? withoutComma(text, words.slice(from, to)) : words.slice(from);
    const heard = new Heard(sentenceOf(text, own), {
      ...this.#hearing,
      pointing,
      sourceMeant: (said, wants) => sourceMeant(said, wants, this.#hearing, remembered),
    });
    const candidates = rank(heard, this.#hearing);
    const [best] = candidates;
    // "I have a meeting at noon" and "send an email to ..." are no questions, though a question could account for their words.
    const isRival = ({ reading: { signature, unused } }: Candidate): boolean =>
      signature.head === heard.corrected[heard.sentence.from] &&
      (signature.vague || unused[0]?.from !== heard.sentence.from) &&
      (hasArticleNext(heard) || (signature.vague && heard.corrected[heard.sentence.from + 1] === 'the'));
    const isOrder = best?.action.effect === 'read' && candidates.some(isRival);
    const fits = best && best.reading.unused.length === 0 && !best.vague && !isOrder;
    // An operator's recipe may do what no kind does, and an item's own kind what another cannot.
    const lack = fits && (best.action.literal || itemIn(best.reading.values)) ? undefined : lackIn(heard.sentence);
    const part = { heard, candidates, lack, clean: fits && !lack ? best : undefined };
    this.#parts.set(name, part);
    this.#places.set(part, { from, to });
    return part;
  }

  requestsOf(parts: readonly Part[]): Request[] {
    const hasGap = parts.some(({ clean }) => !clean);
    return parts.map((part): Request => {
      if (!part.clean) {
        const said = clipped(trimEnd(typedOf(part.heard.sentence, 0, part.heard.sentence.words.length), '.,;!?'), 120);
        const reason = part.lack ? `I can’t ${part.lack.cannot}` : 'I don’t know how to do that';
        return { choices: [], done: { markdown: md`Not done: “${said}”. ${reason}.` } };
      }
      const request = requestOf(part.candidates, this.#hearing);
      const { action, reading } = part.clean;
      const follows = Object.keys(action.slots).find((slot) => itemIn({ slot: reading.values[slot] })?.app === EARLIER.app);
      // "post that to #general" posts what is pointed at, and not those words.
      const pointers =
        action.effect === 'write'
          ? reading.texts.filter((text) => pointsElsewhere(part.heard, text, () => this.#isRead(part, text)))
          : [];
      const sources = pointers.map(({ slot, from, to }) => {
        // After another request of the same message, "it" is not the last answer.
        const isFirst = action.slots[slot]?.type === 'message' && part === parts[0];
        const said = trimEnd(typedOf(part.heard.sentence, from, to), '.,;:!?');
        return [slot, isFirst ? textMeant(said, this.#hearing, pointingOf(this.#hearing)) : undefined] as const;
      });
      for (const choice of request.choices) choice.values = { ...choice.values, ...Object.fromEntries(sources) };
      const [unknown] = sources.find(([, source]) => !source) ?? [];
      const query: Query | undefined = unknown
        ? { kind: 'question', question: POINTED, slot: unknown, options: [] }
        : request.query;
      return { ...request, query, follows, careful: request.careful || hasGap || undefined };
    });
  }

  #isRead(part: Part, { from, to }: { from: number; to: number }): boolean {
    const offset = this.#places.get(part)?.from ?? 0;
    return this.#part(offset + from, offset + to).clean?.action.effect === 'read';
  }

  /** What to say instead, if a part points at nothing or the end of its free text may be an instruction. */
  doubtIn(part: Part, before: Part[], after: Part[]): Verdict | undefined {
    const { clean, heard } = part;
    const { from = 0, to = 0 } = this.#places.get(part) ?? {};
    if (!clean) return undefined;
    if (pointsAtNothing(heard, clean.reading, isWhole(part))) return { kind: 'unsupported', lead: NO_ITEM, options: [] };
    const option = (parts: Part[]): Option => this.#optionOf([...before, ...parts, ...after]);
    const question = (at: number, other: Part[]): Verdict => {
      const tail = clipped(typedOf(this.#sentence, at, to), 200);
      const lack = other.find((each) => each.lack)?.lack;
      const note = lack ? ` I can’t ${lack.cannot}.` : other.length > 1 ? '' : ' I have no other use for it.';
      const options = [option([part]), ...(other[0]?.clean ? [option(other)] : [])];
      return { kind: 'unsure', lead: md`Is “${tail}” part of the text?${note}`, options };
    };
    const last = clean.reading.texts.at(-1);
    const isOpen = last && clean.action.effect === 'write' && last.to === heard.sentence.words.length;
    for (const { end, start } of isOpen ? this.#joins : []) {
      if (start === end || end <= from + (last?.from ?? 0) || start >= to) continue;
      const head = this.#part(from, end, before.at(-1));
      const next = head.clean && this.#part(start, to, head);
      if (next && isRequest(next) && (next.clean?.action.effect !== 'read' || opensRead(next)))
        return question(end, [head, next]);
    }
    const at = instructionAt(heard, clean.action, clean.reading);
    return at === undefined ? undefined : question(from + at, [this.#part(from, from + at, before.at(-1))]);
  }

  #optionOf(parts: readonly Part[]): Option {
    const labels = parts.flatMap(({ clean }) =>
      clean ? describe(clean.action, clean.reading.values, this.#hearing.moment) : [],
    );
    return { label: labels.join('. Then: '), requests: this.requestsOf(parts).map((request) => ({ ...request, careful: true })) };
  }

  /** What follows in "don't reply, just archive it" is offered, since the "don't" may cover it too. */
  forbidden(): Verdict {
    const { words } = this.#sentence;
    const join = this.#joins.find(({ end, start }) => start === end || words[end]?.key === 'but');
    const rest = join ? this.split(join.start) : [];
    if (!join || !rest.every(({ clean }) => clean)) {
      const lead = join ? 'All right, I won’t. I haven’t done anything else either.' : 'All right, I won’t.';
      return { kind: 'unsupported', lead, options: [] };
    }
    return { kind: 'unsure', lead: 'All right, I won’t. Shall I do the rest?', options: [this.#optionOf(rest)] };
  }
}

function forbids({ words, from }: Sentence): boolean {
  const opening = words.slice(from, from + 2).map(({ key }) => key);
  return /^(?:dont|never|do not)\b/.test(opening.join(' '));
}

function hasArticleNext({ corrected, sentence: { from } }: Heard): boolean {
  return corrected.slice(from + 1, from + 3).some((key) => key === 'a' || key === 'an');
}

function withoutComma(text: string, words: Word[]): Word[] {
  const last = words.at(-1);
  return last && /[,;]/.test(text[last.end - 1] ?? '') ? words.with(-1, { ...last, end: last.end - 1 }) : words;
}
