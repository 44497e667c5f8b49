// What is said about the rules that there are. Setting one is a request, and a responder reads that.

export type Verb = 'pause' | 'resume' | 'end' | 'change';

/** Which rules are meant: by number, by words, all of a sort, or the one that was just spoken of. */
export interface RulesMeant {
  verb: Verb;
  numbers: number[];
  noun?: 'rule' | 'reminder' | 'watch' | 'briefing';
  words: string;
  all: boolean;
  /** For a change: the new time, or after "say" the new text. */
  to?: string;
}

const VERBS: [Verb, string][] = [
  ['pause', 'pause|suspend|mute'],
  ['resume', 'resume|unpause|unmute|restart|reactivate|turn (?:back )?on'],
  ['end', 'end|stop|cancel|delete|remove|drop|clear|forget|turn off|call off|no more|scratch|never ?mind'],
  ['change', 'change|move|reschedule|postpone|push|delay|shift|make'],
];
const NOUN = '(rule|reminder|watch|alert|briefing)(e?s)?';
const NUMBERS = /^(?:(?:number |no\.? |#)?\d{1,4}(?:,? (?:and|&) |, ?| |$)){1,20}$/;
const NAMED = new RegExp(
  `^(all )?(?:of )?(?:(?:my|the|that|this|these|those) )?(?:(.+?) )??${NOUN}(?: (?:(?:to|about|for|on) )?(.+))?$`,
  'i',
);
const DOING =
  /^(?:(remind)ing me|watching|(?:telling|notifying|alerting) me|(brief)ing me)(?: (?:to|about|of|for|when))?(?: (.+))?$/i;
const JUST_SPOKEN_OF = /^(?:it|that|this|them|these|that one|this one|)$/i;

export const RULE_LIST =
  /^(?:(?:(?:show|list)(?: me)? |what are )?(?:all )?(?:my |the )?(?:rules|reminders|watches|alerts|schedules)|(?:what|which) (?:rules|reminders|watches|alerts) (?:do i have|have i (?:got|set)|are (?:there|set))(?: set)?|do i have any (?:rules|reminders)(?: set)?|what are you watching|what have (?:i|you) scheduled)()$/i;

/** `typed`: it came after `!rules`, so a bare number is a rule's. */
export function rulesMeant(sentence: string, typed = false): RulesMeant | undefined {
  if (/^undo(?: it| that)?$/i.test(sentence)) return { verb: 'end', numbers: [], words: '', all: false };
  for (const [verb, pattern] of VERBS) {
    const rest = new RegExp(`^(?:no,? |actually,? |oops,? |wait,? )*(?:${pattern})(?: (.+))?$`, 'i').exec(sentence);
    if (!rest) continue;
    const said = rest[1] ?? '';
    if (verb !== 'change') return targetIn(verb, said, typed);
    const [, target = '', to] =
      /^(it|that|(?:(?:rule|reminder|watch) )?\d{1,4})(?: to)? (.+)$/i.exec(said) ??
      /^(.+?) to (say .+)$/i.exec(said) ??
      /^(.+) to (.+)$/i.exec(said) ??
      [];
    const meant = to ? targetIn(verb, target, typed) : undefined;
    return meant && { ...meant, to: to?.replace(/^(?:back by|back|by) (.+)$/i, '$1 later') };
  }
  return undefined;
}

function targetIn(verb: Verb, said: string, typed: boolean): RulesMeant | undefined {
  const none = { verb, numbers: [], words: '', all: false };
  const numbered = (text: string): number[] => (NUMBERS.test(text) ? [...new Set(text.match(/\d+/g)?.map(Number))] : []);
  // "Delete 2" and "move 2" are about a list's items, and only a rule can be paused.
  const isOurs = typed || verb === 'pause' || verb === 'resume';
  if (isOurs && numbered(said).length > 0) return { ...none, noun: 'rule', numbers: numbered(said) };
  if (isOurs && /^(?:all|everything)$/i.test(said)) return { ...none, noun: 'rule', all: true };
  if (JUST_SPOKEN_OF.test(said)) return none;
  const doing = DOING.exec(said);
  if (doing) return { ...none, noun: doing[1] ? 'reminder' : doing[2] ? 'briefing' : 'watch', words: doing[3] ?? '' };
  const [, all, before = '', noun, plural, after = ''] = NAMED.exec(said) ?? [];
  // "Delete the mail about the reminder".
  if (!noun || /\b(?:about|with|from|titled|called|in|e?mails?)\b/i.test(before)) return undefined;
  const numbers = numbered(after);
  const words = `${before} ${numbers.length > 0 ? '' : after}`.trim();
  const sort = noun.toLowerCase().replace('alert', 'watch') as RulesMeant['noun'];
  return { verb, noun: sort, numbers, words, all: Boolean(all || plural) && numbers.length === 0 && !words };
}
