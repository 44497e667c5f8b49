import type { Sentence } from './reader/words.ts';

/** Something that people ask for, and that no action does. */
export interface Lack {
  /** Completes "I can’t ...". */
  cannot: string;
  /** The action that comes nearest. */
  nearest: string;
}

/** A key has no dot. */
const FILE = '(?:file|folder|document|spreadsheet|\\w+(?:pdf|png|jpe?g|docx|xlsx|pptx|txt|csv))';

/** Each is tried on the keys of a sentence, from its first word that is no politeness. */
const LACKS: [pattern: string, cannot: string, nearest: string][] = [
  // By itself, each is a rule. These are for one that stands among other requests.
  [
    '(?!.*\\bcalendar\\b)(?:remind|(?:set|create|add|new|schedule)(?: up)?(?: an?| \\w+)? reminder)',
    'set a reminder said like that. Ask for it by itself, as in “remind me at 5pm to call Kim”',
    '',
  ],
  [
    '(?:(?:tell|ping|warn) me (?:when|whenever|if) (?:i (?:get|receive)|there (?:is|are) (?:an? )?new|\\w+ (?:emails|writes|replies)|that)|(?:notify|alert) me|watch|keep an eye)',
    'keep a watch said like that. Ask for it by itself, as in “tell me when I get mail from Kim”',
    '',
  ],
  ['unsubscribe', 'unsubscribe you', 'mail_archive'],
  [
    'move\\b.*\\b(?:e?mails?|messages?)\\b.*\\b(?:to|into) (?!.*\\b(?:inbox|trash|bin)\\b).*',
    'move mail to a folder',
    'mail_label',
  ],
  [`move\\b.*\\b${FILE}`, 'move a file', 'files_create'],
  [`(?:delete|remove|trash|rename) (?:\\w+ ){0,3}${FILE}(?:$| to\\b)`, 'delete or rename a file', 'files_list'],
  [
    '(?:unshare|stop sharing|(?:revoke|remove) (?:\\w+ ){0,2}access|who has access)',
    'show or take back access to a file',
    'files_share',
  ],
  ['(?:rename|retitle) (?:the )?(?:issue|ticket)', 'rename an issue', 'tracker_comment'],
  ['move\\b.*\\bto (?:my|the) \\w+ calendar$', 'move an event to another calendar', 'calendar_create'],
  [
    '(?:move\\b.*\\bto room \\w+$|(?:change|set|update) the (?:room|location|venue|place))',
    'change an event’s place',
    'calendar_move',
  ],
  [
    '(?:cancel|delete|remove|drop|move|reschedule|rename|decline)\\b.*\\b(?:from now on|going forward|onwards?|all future)',
    'change a series from one day on, only one occurrence or all',
    'calendar_delete',
  ],
  [
    '(?:move|push|shift|postpone|reschedule|accept|decline) (?:everything|all)(?! occurrences|.*\\b(?:inbox|trash|bin)\\b)',
    'move or answer several events at once, unless you say “series”',
    'calendar_move',
  ],
  [
    // The key of "make" is "create".
    'create (?:the|my|it|that)\\b.*\\b(?:start|begin|end|finish) (?:at|by|earlier|later|sooner)',
    'change an event said like that. Say “move it to 3” or “extend it until 5”',
    '',
  ],
  ['(?:uninvite|disinvite)', 'take a guest off an event', 'calendar_invite'],
  [
    '(?:is|when is|see if|check if) (?!my|the|i\\b|it\\b|there|\\w*day|to\\w+|next|this)\\w+(?: is)? (?:free|busy|available)',
    'see whether somebody else is free',
    'calendar_free',
  ],
  [
    'find\\b.*\\b(?:time|slot|mins?|minutes|hours?)\\b.*\\b(?:with|me and|and me)',
    'see whether somebody else is free',
    'calendar_find_time',
  ],
];
export const REPEATING: Lack = { cannot: 'make a schedule out of that', nearest: 'calendar_create' };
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
