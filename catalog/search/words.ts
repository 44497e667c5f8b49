import { stemmer } from 'stemmer';
import type { Operation } from '../operation.ts';

// What everyday English has to do with the names of operations. Nothing here is about one service.

export type Verb = 'list' | 'get' | 'search' | 'create' | 'update' | 'delete' | 'other';

/** Words that say what to do, each with the verbs that it may mean, likeliest first. */
const VERBS: [string, Verb[]][] = [
  ['list all recent browse enumerate', ['list']],
  ['show see view display check what which who', ['list', 'get']],
  ['get read fetch retrieve download', ['get', 'list']],
  ['search find lookup look', ['search', 'list']],
  ['create new make write start post compose file insert', ['create']],
  ['add', ['create', 'update']],
  ['open', ['create', 'list']],
  ['update edit change modify patch', ['update']],
  ['set rename assign close reopen mark move turn enable disable', ['update']],
  ['delete remove discard erase destroy drop cancel', ['delete']],
];

/** The ones that say no more than their verb does. The others are also looked for as words. */
const PLAIN_VERBS =
  'list all recent browse enumerate show see display what which who get fetch retrieve search find lookup look create new make post update edit change modify patch delete';

const FILLERS = `a an the my our your their his her its me i we us you it is are am be was were do does did has have had can could would will
  please to of in on at for from by with about into as and or that this these those some someone something one s up how there`;

/** The first of each is looked for too, at a discount, when one of the others is asked for. */
const SYNONYMS = [
  'message email mail inbox',
  'email mail',
  'issue ticket bug task',
  'event meeting appointment',
  'user person people member',
  'customer client',
  'file document',
  'folder directory',
  'image photo picture',
  'comment reply',
  'payment charge',
  'charge payment',
  'cycle sprint',
];

/** Short forms, which mean exactly the long one. */
const SHORT_FORMS: Record<string, string> = {
  repo: 'repository',
  org: 'organization',
  organisation: 'organization',
  pr: 'pull request',
  mr: 'merge request',
  doc: 'document',
  config: 'configuration',
  info: 'information',
  msg: 'message',
  promo: 'promotion',
  env: 'environment',
};

const NOT_ASCII = '\u00c0-\u1fff\u3040-\ud7ff';
const LETTER = `[a-z0-9${NOT_ASCII}]`;
const WORD = new RegExp(`${LETTER}+`, 'g');

/** In lower case, and apart where the case changed: `listIDsByURL` is four words. */
export function spelledOut(text: string): string {
  return text.replace(/[A-Z](?<=[a-z].)/g, ' $&').toLowerCase();
}

export function wordsOf(text: string): string[] {
  return spelledOut(text).match(WORD) ?? [];
}

const set = (words: string): Set<string> => new Set(words.split(/\s+/));
const [plainVerbs, fillers] = [set(PLAIN_VERBS), set(FILLERS)];
const meanings = new Map(VERBS.flatMap(([words, verbs]) => words.split(' ').map((word) => [word, verbs] as const)));
const shortForms = new Map(
  Object.entries(SHORT_FORMS).flatMap(([short, long]) => [
    [short, long],
    [`${short}s`, long],
  ]),
);

export const verbsIn = (word: string): Verb[] | undefined => meanings.get(word);
export const isPlainVerb = (word: string): boolean => plainVerbs.has(word);
const isPlural = (word: string): boolean => /[^su]s$|people$/.test(word);

/** The stems under which a word is indexed: none for a filler, two for `pr`. */
export function termsOf(word: string): string[] {
  return fillers.has(word) ? [] : (shortForms.get(word) ?? word).split(' ').map(stemmer);
}

/** The letter or digit that a term is filed under, as a character class has it. Other scripts share one. */
export function initialOf(term: string): string {
  return /^[a-z0-9]/.exec(term)?.[0] ?? NOT_ASCII;
}

export const INITIALS = [...'abcdefghijklmnopqrstuvwxyz0123456789', NOT_ASCII];

/** Finds at least the words that have a term with this initial. A stem begins as its word does, but a short form may not. */
export function wordsUnder(initial: string): string {
  const short = [...shortForms.keys()].filter((word) => termsOf(word).some((term) => initialOf(term) === initial));
  return `(?<!${LETTER})(?:${[`[${initial}]`, ...short].join('|')})${LETTER}*`;
}

const synonyms = SYNONYMS.map((group) => group.split(' ').map(stemmer));

export function synonymsOf(term: string): string[] {
  return synonyms.flatMap(([first = '', ...others]) => (others.includes(term) ? first : []));
}

/** How documents speak of whoever is signed in, and how that person does. */
export const THE_CALLER =
  /\b(the )?(currently )?(authenticated|current|logged in|signed in)( user( s)?)?\b|\b(viewer|me|myself)\b/g;
export const MYSELF = /\b(my|mine|i|me|myself)\b/;

/** The likely verbs of a query, from its verb or else from its form. */
export function askedVerbs(words: string[]): Verb[] {
  const verb = words.find(verbsIn);
  const [first = ''] = words;
  // "Comment on an issue", "refund a charge": a noun in front of its object is an order.
  const order =
    !verbsIn(first) &&
    !fillers.has(first) &&
    !isPlural(first) &&
    /^((on|to) )?(an?|the|this|my|someone)\b/.test(words.slice(1).join(' '));
  if (order) return ['create', 'other', 'update'];
  if (verb) return verbsIn(verb) ?? [];
  return isPlural(words.findLast((word) => !fillers.has(word)) ?? '') ? ['list', 'get'] : [];
}

/** From the verb in its name, or else from its method and whether it addresses one thing or many. */
export function verbOf({ name, method, path, summary, effect }: Operation): Verb {
  const words = name.split('_');
  const ofOne = path === undefined ? !isPlural(words.at(-1) ?? '') : /\}$/.test(path);
  if (effect === 'read') {
    if (words.includes('search')) return 'search';
    if (words.includes('list') || /^(lists?|returns a list|all)\b/i.test(summary)) return 'list';
    return ofOne || !isPlural(wordsOf(path ?? name).at(-1) ?? '') ? 'get' : 'list';
  }
  if (method === 'DELETE') return 'delete';
  const named = words.findLast((word) => /^(create|insert|add|update|patch|edit|modify|set|delete|remove)$/.test(word));
  if (named) return verbsIn(named)?.[0] ?? 'other';
  if (method === 'PUT' || method === 'PATCH' || (method === 'POST' && ofOne)) return 'update';
  return method === 'POST' && isPlural(wordsOf(path ?? '').at(-1) ?? '') ? 'create' : 'other';
}
