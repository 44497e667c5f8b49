import type { Sentence } from './reader/words.ts';

/** Something that people ask for, and that no action does. */
export interface Lack {
  /** Completes "I can’t ...". */
  cannot: string;
  /** The action that comes nearest. */
  nearest: string;
}

/** Each is tried on the keys of a sentence, from its first word that is no politeness. */
const LACKS: [pattern: string, cannot: string, nearest: string][] = [
  [
    '(?!.*\\bcalendar\\b)(?:remind|(?:set|create|add|new|schedule)(?: up)?(?: an?| \\w+)? reminder)',
    'send reminders',
    'calendar_create',
  ],
  [
    '(?:(?:tell|ping|warn) me (?:when|whenever|if) (?:i (?:get|receive)|there (?:is|are) (?:an? )?new|\\w+ (?:emails|writes|replies)|that)|(?:notify|alert) me|watch|keep an eye)',
    'watch for changes',
    'mail_list',
  ],
  ['unsubscribe', 'unsubscribe you', 'mail_archive'],
  ['move\\b.*\\b(?:file|folder|document)', 'move a file', 'files_create'],
  [
    '(?:is|when is|see if|check if) (?!my|the|i\\b|it\\b|there|\\w*day|to\\w+|next|this)\\w+(?: is)? (?:free|busy|available)',
    'see whether somebody else is free',
    'calendar_free',
  ],
];
export const REPEATING: Lack = { cannot: 'repeat something, or do it on a schedule', nearest: 'calendar_create' };
const PATTERNS = LACKS.map(([pattern, cannot, nearest]) => ({ pattern: new RegExp(`^(?:${pattern})(?: |$)`), cannot, nearest }));
const MOST_WORDS = 30;

export function lackIn({ words, from }: Sentence): Lack | undefined {
  const keys = (start: number): string =>
    words
      .slice(start, start + MOST_WORDS)
      .map(({ key }) => key)
      .filter(Boolean)
      .join(' ');
  // "Let me know if ..." is politeness only where no event follows it.
  const asked = keys(0).replace(/^.*?\blet me know\b/, 'tell me');
  return PATTERNS.find(({ pattern }) => pattern.test(keys(from)) || pattern.test(asked));
}
