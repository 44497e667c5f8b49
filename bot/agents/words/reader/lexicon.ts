import { keysOf } from './words.ts';

// The small words of English, by what they do. Nothing here is about one app.

const set = (words: string): ReadonlySet<string> => new Set(keysOf(words));

export const ARTICLES = set('a an the my our');
/** They change nothing, wherever they stand. */
export const IDLE = set('please just');
export const ASKING_VERBS = set('list show display see view get give tell check fetch');
/** A question may have any of these, or lack them. */
export const LIGHT = new Set([
  ...ASKING_VERBS,
  ...set('me us i we all any some is are am do does have has got there of currently what'),
]);
/** They open a question or a request to see something. */
export const OPENS_A_READ = new Set([
  ...ASKING_VERBS,
  ...set('what who when where how am do did is are has have any find search read open'),
]);
/** Verbs that are nouns too. After free text they belong to it, as in "packing list". */
export const NOUNS_TOO = set('list show display view check');
export const PREPOSITIONS = set('in into inside to for from on at about under with of by off via using and but');
/** A word that only introduces a value, and goes when the value does. */
export const INTRODUCERS = new Set([...PREPOSITIONS, ...set('titled saying subject matching')]);
/** A colon, a dash or a quotation can stand for these. */
export const TEXT_OPENERS = keysOf('saying titled');
export const NEGATIONS = set(
  "no not never don't didn't doesn't won't shouldn't haven't hasn't isn't aren't wasn't weren't can't cannot stop undo",
);
/** Words that rule out what follows them. */
export const EXCLUDERS = set('not never except unless without');
/** Words that narrow a request, or make a clause of it. They are never part of a name to look for. */
export const QUALIFIERS = new Set([
  ...NEGATIONS,
  ...set(
    'except without unless instead only if when where who how what i you we it is are was were will would can could should has have had do does did but between before after until since during',
  ),
]);
/** "Where is" and "where's" are one, so the "is" after these counts for nothing. */
export const CONTRACTING = set('what who when where how');
export const OPENS_A_DESCRIPTION = set('the all last latest newest unread');
/** Before a noun they pick some things out, and are no words to look for. */
export const SELECTING = set(
  `last latest newest recent next previous earlier other old older oldest same above remaining whole entire full top few several many
  two three four five six seven eight nine ten read unread new important urgent spam junk promotional unwanted deleted unanswered big large`,
);
export const POINTERS = set('it that this');

/** What people call the things of each kind. */
const THINGS = Object.entries({
  mail: set('mail email message thread newsletter draft'),
  event: set('event meeting appointment invitation'),
  issue: set('issue ticket pr'),
  file: set('file document doc pdf spreadsheet sheet presentation deck folder'),
});

export const KINDS: ReadonlySet<string> = new Set(THINGS.map(([kind]) => kind));

/** The kind of item that two words such as "that mail" or "those tickets" point at. */
export function kindPointedAt([pointer = '', noun = '']: readonly string[]): string | undefined {
  const one = /^(?:this|that)$/.test(pointer) ? noun : /^(?:these|those)$/.test(pointer) ? noun.replace(/s$/, '') : '';
  return THINGS.find(([, nouns]) => nouns.has(one))?.[0];
}

export const isSmall = (key: string): boolean =>
  key === '' || ARTICLES.has(key) || IDLE.has(key) || PREPOSITIONS.has(key) || LIGHT.has(key) || POINTERS.has(key);

export function singular(key: string): string {
  if (key.length < 4 || /(?:ss|us|is|^news|^does)$/.test(key)) return key;
  return key.endsWith('ies') ? `${key.slice(0, -3)}y` : key.replace(/s$/, '');
}
