import { codeIn } from '../../../../core/pairing-codes.ts';
import { smallTalkOf } from '../../../intake/small-talk.ts';
import { RULE_LIST, rulesMeant } from './rule-words.ts';
import { stayIn } from './stay-words.ts';
import { takenBackBy } from './take-back.ts';

/** What can be typed after a `!`. */
export const TYPED = [
  'help',
  'apps',
  'connect',
  'switch',
  'disconnect',
  'status',
  'default',
  'cancel',
  'settings',
  'signout',
  'tools',
  'level',
  'call',
  'public',
  'private',
  'share',
  'timezone',
  'panel',
  'trust',
  'rules',
  'snooze',
  'quiet',
] as const;

export type CommandName = (typeof TYPED)[number] | 'pair' | 'done' | 'yes' | 'no' | 'small_talk' | 'stay' | 'back' | 'mistyped';

export interface Intent {
  command: CommandName;
  args: string;
  /** Said in plain words, so it may turn out to be a request for the agent after all. */
  sentence?: boolean;
  /** A word or two that could as well be the answer to a question. */
  weak?: boolean;
  /** A request to run once the command is through. */
  afterwards?: string;
}

/** Longer messages are requests, but for a switch that leads one. */
const LONGEST_SENTENCE = 200;

const NUMBERS = /((?:number |no\.? |#)?\d{1,4}(?:(?:,? (?:and|&) |, ?| )(?:number |#)?\d{1,4}){0,19})/.source;
const I_AM = /(?:i'?m|i am|i'?ll be|i will be|we'?re|we are)(?: (?:now|currently|still|staying|working|travell?ing))?/.source;

/** Tried in order on a message without its courtesies. The groups, joined, are the arguments. */
const SENTENCES: [CommandName, RegExp][] = [
  [
    'done',
    /^(?:(?:ok(?:ay)?|yes|all),? )?(?:(?:i'?m|i am|i'?ve|i have|it'?s|it is|that'?s|all) )?(?:now |just )?(?:done|connected|finished|signed in|logged in)(?: it| now)*$/i,
  ],
  ['done', /^i(?:'ve| have)? (?:just )?(?:connected|signed in|logged in)(?: (?:to |with )?\S+(?: \S+)?)?$/i],
  [
    'done',
    /^(?:(?:the|that|my|your) link (?:has |is )?(?:expired|lapsed|dead|(?:doesn't|does not|didn't) work)|(?:(?:send|give)(?: me)? |i need )?(?:a |the )?(?:new|fresh|another) link)$/i,
  ],
  [
    'yes',
    /^(?:y|yes|yep|yeah|sure|approved?|confirm(?:ed)?|✅|✔|(?:(?:yes|yep|yeah|sure|ok|okay)[,.!]? (?:please )?)?(?:go ahead|do it|send it|approve it))$/iu,
  ],
  ['no', /^(?:n|no|nope|deny|decline|reject|don'?t|do not|❌)(?:,? (?:thanks|thank you|don'?t|do it))?$/iu],
  ['yes', new RegExp(`^(?:y|yes|approve|confirm)[,:]? (?:to |for )?${NUMBERS}$`, 'i')],
  ['no', new RegExp(`^(?:n|no|deny|decline|reject|cancel)[,:]? (?:to |for )?${NUMBERS}$`, 'i')],
  // With several cards open, a bare yes has them listed.
  ['yes', /^(?:yes|approve),? (?:to )?(?:both|all)$/i],
  ['help', /^(?:help(?: me)?|what can (?:you do|i ask(?: you)?)|how does this work|who are you)$/i],
  ['back', /^(?:(?:i'?m|i am) (?:back(?: home)?|home again)|back home)(?: now| again)?$/i],
  ['stay', new RegExp(`^${I_AM} (?:back )?(?:in|on|visiting) (.+)$`, 'i')],
  ['stay', /^i(?:'ve| have)? (?:just )?(?:landed|arrived) in (.+)$/i],
  [
    'status',
    /^(?:(?:which|what) (?:apps|accounts|services) (?:am i connected to|are connected|have i connected|do i have(?: connected)?)|what(?:'?s| is) connected|what am i connected to|(?:(?:show|list)(?: me)? )?(?:my )?(?:connections|connected (?:apps|accounts))|(?:show|list)(?: me)? my apps|status|is (?:my )?\S+(?: \S+)? connected|am i connected to \S+(?: \S+)?)$/i,
  ],
  [
    'apps',
    /^(?:(?:which|what) (?:apps|services) (?:can (?:i|you) (?:connect|use)(?: to)?|are (?:there|available)|do you (?:support|know|have))|what can i connect(?: to)?|(?:(?:list|show)(?: me)? (?:the |all |available )*)?apps)$/i,
  ],
  ['rules', RULE_LIST],
  ['snooze', /^snooze(?: (?:it|that|this))?(?: (?:the |that )?reminder)?(?: (.+))?$/i],
  ['snooze', /^remind me again(?: (?:about|of) (?:it|that|this))?(?: (?!to |that |about |of )(.+))?$/i],
  ['quiet', /^(?:(?:turn|switch) (off) (?:my |the )?quiet hours|(no) (?:more )?quiet hours|what are my quiet hours)$/i],
  [
    'quiet',
    /^(?:(?:set |change )?(?:my )?quiet hours(?: are| to|:)?|(?:don'?t|do not) disturb(?: me)?|no (?:more )?notifications(?= (?:between|from) ))(?: (.+))?$/i,
  ],
  ['settings', /^(?:(?:open|show)(?: me)? (?:my |the )?)?(?:settings|integrations)$/i],
  ['share', /^share (?:this|that|it)(?: answer)?(?: (?:with|in|to) (?:the (?:room|group)|everyone))?$/i],
  ['timezone', /^(?:my time ?zone is|(?:set|change) (?:my |the )?time ?zone to) (.+)$/i],
  ['timezone', /^what(?:'?s| is) my time ?zone$/i],
  ['default', /^(?:make|set|use) (?<last>.+?) (?:as )?(?:my|the) default (.+?)(?: account)?$/i],
  ['disconnect', /^(?:disconnect|unlink|(?:sign|log) (?:me )?out of)(?: from)? (?:my )?(.+?)(?: account)?$/i],
  [
    'switch',
    /^(?:use|switch to|connect|add|sign in (?:with|to)) (?:my other|another|a different|a second|my second) (.+?) accounts?$/i,
  ],
  ['switch', /^switch (back)(?: to (?:my |the )?(?:previous|last|old|other) (?:(.+) )?accounts?)?$/i],
  ['switch', /^switch (back) to (?:my |the )?(.+?)(?: accounts?)?$/i],
  ['switch', /^switch (?:my )?(?<last>.+?)(?: accounts?)? (back)$/i],
  ['switch', /^(?:switch|change) (?:over )?to (?:my |the )?(.+?) account (?:on|in|for) (.+)$/i],
  ['switch', /^switch (?!over )(?:my )?(?!accounts? )(.+?)(?: account)? to (?:my |the )?(.+?)(?: account)?$/i],
  ['switch', /^switch (?:my )?accounts?()$/i],
  ['switch', /^(?:switch|change)(?: over)?(?: to)? (?:my |the )?(.+?) accounts?$/i],
  ['switch', /^switch (?:accounts? (?:on|in|for|to) |to )?(?:my )?(.+)$/i],
  ['connect', /^(?:(?:re)?connect(?: me)?(?: to| with)?|(?:sign|log) (?:me )?in ?to) (?:my )?(.+?)(?: accounts?)?$/i],
];

/** The command that a message is, if it is one. Anything else is a request for the agent. */
export function intentOf(message: string): Intent | undefined {
  const text = /^(\*\*|__|[`*_])([^`*\n]{1,200})\1$/.exec(message)?.[2] ?? message;
  const code = codeIn(text.length > LONGEST_SENTENCE ? text : straightened(text));
  if (code) return { command: 'pair', args: code };
  const pleasantry = smallTalkOf(text);
  if (pleasantry) return { command: 'small_talk', args: pleasantry, sentence: true };
  return typedOf(text) ?? switchFirst(text) ?? sentenceOf(text);
}

/** With the signs of a plain keyboard, in place of those that a phone puts in. Never for what is sent to a service. */
function straightened(text: string): string {
  return text
    .normalize('NFKC')
    .replace(/\uFE0F/g, '')
    .replace(/[’‘]/g, "'")
    .replace(/[“”„]/g, '"')
    .replace(/\p{Pd}/gu, '-')
    .replace(/\s+/g, ' ');
}

/** Phones put a space after the `!`, and a full stop at the end. */
function typedOf(text: string): Intent | undefined {
  const [, gap, word, rest = ''] = /^[!！]( ?)(\S*)\s*([\s\S]*)$/.exec(text) ?? [];
  if (word === undefined) return undefined;
  const name = word.toLowerCase().replace(/(?<=\w)[.…!?,:]{1,3}$/, '');
  const command = name === 'stop' ? 'cancel' : TYPED.find((each) => each === name);
  if (!command) return { command: 'mistyped', args: gap ? '' : word };
  if (command === 'call') return { command, args: rest.trim() };
  const args = straightened(rest)
    .trim()
    .replace(/(?<=[^.])\.{1,3}$/, '')
    .replace(/\\(?=[_*])|["`]/g, '');
  return command === 'cancel' && /^#?\d{1,4}$/.test(args) ? { command: 'no', args } : { command, args };
}

/** The sentence without its courtesies. Empty, if it is too long for a command. */
export function plainOf(text: string): string {
  if (text.length > LONGEST_SENTENCE) return '';
  return straightened(text)
    .replace(/(?<=^(?:yes|no|ok|okay|wait))(?: ?-+ ?|\.{3} ?)(?=\S)/i, ', ')
    .replace(
      /^(?:hi|hello|hey|good (?:morning|afternoon|evening)|(?:morning|afternoon|evening)(?=[,!]))(?: there)?[,.!]* (?:- )?/i,
      '',
    )
    .replace(/^(?:(?:please|can you|could you|would you|i want to|i'd like to|let's),? )+/i, '')
    .replace(/(?:,? (?:please|thanks|thank you|for me)){0,2}[ .!?]*$/i, '');
}

function sentenceOf(text: string): Intent | undefined {
  const plain = plainOf(text);
  if (!plain) return undefined;
  const taken = takenBackBy(plain);
  if (taken) return { command: 'cancel', args: taken === 'all' ? taken : '', sentence: true };
  if (rulesMeant(plain)?.noun) return { command: 'rules', args: plain, sentence: true };
  for (const [command, form] of SENTENCES) {
    const found = form.exec(plain);
    // "Sure?" and "could you do it" ask; they do not approve.
    if (!found || (command === 'yes' && /\?|\b(?:can|could|would) you/i.test(text))) continue;
    const args = (found.groups?.last ? found.slice(1).reverse() : found.slice(1)).join(' ').trim();
    if (command === 'stay' && (text.endsWith('?') || !stayIn(args))) continue;
    return { command, args, sentence: true, weak: !plain.includes(' ') };
  }
  return undefined;
}

/** "Use my other Linear account and list my issues". */
function switchFirst(text: string): Intent | undefined {
  const lead = /^(.{1,100}? accounts?|switch back(?! to))(?:,? (?:and then|and|then|to)|[,.;:]) /i.exec(text);
  const intent = lead?.[1] ? sentenceOf(lead[1]) : undefined;
  return lead && intent?.command === 'switch' ? { ...intent, afterwards: text.slice(lead[0].length).trim() } : undefined;
}
