/** One word of a message, or one quotation, with its place in the text. */
export interface Word {
  /** Lower case, without accents or punctuation, and the same for synonyms. Empty for punctuation alone. */
  key: string;
  start: number;
  end: number;
  /** A quotation is only ever a slot's value. */
  quoted: boolean;
}

/** One request: a message, or a part of one between "and"s. */
export interface Sentence {
  text: string;
  words: readonly Word[];
  /** The words before `from` and from `to` on are politeness. */
  from: number;
  to: number;
  /** It opens with "can you", so a closing question mark is not part of a value. */
  asksPolitely: boolean;
}

const SYNONYMS = new Map(
  Object.entries({
    what: 'whats whatre which wat',
    how: 'hows',
    i: 'im ive',
    who: 'whos',
    when: 'whens',
    where: 'wheres',
    create: 'make',
    titled: 'called named entitled',
    repository: 'repo',
    repositories: 'repos',
    with: 'w',
    please: 'pls plz',
    thanks: 'thx',
  }).flatMap(([word, others]) => others.split(' ').map((other) => [other, word] as const)),
);

export function keyOf(word: string): string {
  const key = word
    .normalize('NFKD')
    .toLowerCase()
    .replace(/[^\p{L}\p{N}\p{M}]|[\u0300-\u036f]|\p{Variation_Selector}/gu, '');
  return SYNONYMS.get(key) ?? key;
}

export function keysOf(text: string): string[] {
  return text.split(/\s+/).map(keyOf).filter(Boolean);
}

const CLOSING_QUOTES: Record<string, string> = { '"': '"”', '“': '”"', '„': '“”', "'": "'’", '‘': "’'", '«': '»', '`': '`' };

/** The words as they were typed. `to` is exclusive. */
export function typedOf({ text, words }: Pick<Sentence, 'text' | 'words'>, from: number, to: number): string {
  return from < 0 || from >= to ? '' : text.slice(words[from]?.start, words[to - 1]?.end);
}

export function startsLine({ text, words }: Pick<Sentence, 'text' | 'words'>, at: number): boolean {
  return at > 0 && text.slice(words[at - 1]?.end, words[at]?.start).includes('\n');
}

/** The text between the quotes of a quotation, which punctuation may follow. */
export function unquote(quotation: string): string {
  return trimEnd(quotation, '.,;:!?').slice(1, -1);
}

/** A pattern such as `/[.?]+$/` takes quadratic time on a long run of them. */
export function trimEnd(text: string, characters: string): string {
  let end = text.length;
  while (end > 0 && characters.includes(text.charAt(end - 1))) end--;
  return text.slice(0, end);
}

export function wordsOf(text: string): Word[] {
  const tokens = [...text.matchAll(/\S+/g)].map(({ 0: token, index }) => ({ token, start: index, end: index + token.length }));
  const neverClosed = new Set<string>();
  const closing = (opening: number): number => {
    const quote = tokens[opening]?.token.charAt(0) ?? '';
    const closers = CLOSING_QUOTES[quote];
    if (!closers || neverClosed.has(quote)) return -1;
    for (let index = opening; index < tokens.length; index++) {
      const bare = trimEnd(tokens[index]?.token ?? '', '.,;:!?');
      if (bare.length > (index === opening ? 1 : 0) && closers.includes(bare.slice(-1))) return index;
    }
    neverClosed.add(quote);
    return -1;
  };

  const words: Word[] = [];
  let next = 0;
  for (const [index, { token, start, end }] of tokens.entries()) {
    if (index < next) continue;
    const last = closing(index);
    const quotationEnd = tokens[last]?.end;
    words.push({ key: quotationEnd ? '"' : keyOf(token), start, end: quotationEnd ?? end, quoted: last >= 0 });
    next = last + 1;
  }
  return words;
}

const list = (phrases: string): string[][] => phrases.split(', ').map(keysOf);

const QUESTIONS = list('can you, could you, would you, will you, can u');
const OPENERS = [
  ...QUESTIONS,
  ...list(
    'hey, hi, hello, good morning, good afternoon, good evening, morning, afternoon, evening, sorry, oops, actually, well, yo, ok, okay, so, now, also, then, just, please, kindly, quickly, bot, assistant, thanks',
  ),
  ...list("go ahead and, help me, let's, I want you to, I need you to, I'd like you to, I would like you to"),
  ...list('do you know, may I know, let me know, let me see, can I see, can I get, can I have'),
  ...list("I want to know, I need to know, I'd like to know, I would like to know, I wonder, I was wondering"),
  ...list("I want to, I need to, I'd like to, I would like to"),
];
const CLOSERS = list(
  'please, ok, okay, real quick, thanks, thank you, thanks a lot, cheers, for me, right now, now, at the moment, again, too, as well',
);

export function sentenceOf(text: string, words: readonly Word[]): Sentence {
  const at = (index: number, phrase: string[]): boolean => phrase.every((key, offset) => words[index + offset]?.key === key);
  let from = 0;
  let asksPolitely = false;
  while (from < words.length) {
    const opener = words[from]?.key === '' ? [''] : OPENERS.find((phrase) => at(from, phrase));
    if (!opener) break;
    asksPolitely ||= QUESTIONS.includes(opener);
    from += opener.length;
  }
  let to = words.length;
  while (to > from) {
    const closer = words[to - 1]?.key === '' ? [''] : CLOSERS.find((phrase) => at(to - phrase.length, phrase));
    // In "search for many thanks", they are what is looked for.
    if (
      !closer ||
      (closer[0] && /^(?:many|for|about|saying)$/.test(words[to - closer.length - 1]?.key ?? '') && closer[0].startsWith('thank'))
    )
      break;
    to -= closer.length;
  }
  return { text, words, from, to, asksPolitely };
}
