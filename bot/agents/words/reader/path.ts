import type { Values } from '../../../../actions/slots.ts';
import type { TimeParts } from '../../../../actions/time/pieces.ts';
import { isSmall } from './lexicon.ts';

/** Free text that no quotes bound. */
export interface OpenText {
  slot: string;
  from: number;
  to: number;
}

/** One way to account for the words before `at`. */
export interface Path {
  at: number;
  cost: number;
  values: Values;
  /** The keys of the words that speak for the action, in order. */
  evidence: readonly string[];
  /** The same, of words that were part of a time or of an app's name. */
  incidental: readonly string[];
  /** The words that it cannot use. */
  unused: readonly { from: number; to: number }[];
  /** What came before, as `Neighbours.before` names it. */
  last: string;
  /** The words that have been passed over since. */
  skipped: readonly string[];
  texts: readonly OpenText[];
  /** What came before each name, by its slot. */
  entries: Readonly<Record<string, string>>;
  /** An order's free text has ended, and these words have come since. They must lead somewhere, or they were part of it. */
  debt?: { slot: string; words: readonly string[] };
  times: Readonly<Record<string, TimeParts>>;
  /** A pointer that fits several items. */
  among?: { options: { label: string; values: Values }[] };
  slipped?: boolean;
  app?: string;
  accountPart?: string;
}

/** What each step costs. The cheapest path is the reading: structure is free, and free text is the last resort but one. */
export const COST = {
  choice: -0.05,
  item: -0.3,
  politeness: 0.05,
  quotation: 0.1,
  freeWord: 0.3,
  /** Less than a person's name, since "the boiler email" may be from anybody. */
  describing: 0.25,
  /** Less, so that a message starts at the first word that could open it. */
  messageWord: 0.285,
  outOfPlace: 0.4,
  unknownAccount: 0.5,
  slip: 0.7,
  valueInText: 1.5,
  unused: 2.5,
};

/** Whether the words since an order's free text may still turn out to be part of it. */
export function isOwing({ debt }: Path): boolean {
  return debt?.words.every(isSmall) ?? false;
}

export function startOf(last = '^'): Path {
  return {
    at: 0,
    cost: 0,
    values: {},
    evidence: [],
    incidental: [],
    unused: [],
    last,
    skipped: [],
    texts: [],
    entries: {},
    times: {},
  };
}
