import { matchesPattern } from '../../../catalog/names.ts';
import { md } from '../../../core/markdown.ts';
import type { AgentTools } from '../../handlers/responder.ts';
import { type Account, accountsNamed } from './accounts.ts';
import type { Moment } from './dates.ts';
import type { Entry } from './phrasebook.ts';
import { mostWords, questionFor, slotValue } from './slots.ts';
import { type Choice, type Errand, missingFrom } from './understand.ts';
import { keysOf, sentenceOf, trimEnd, unquote, wordsOf } from './words.ts';

/** What is still open about one errand. `options` are kept as they were shown, so that "2" means what the owner saw. */
export type Question = { errand: number; markdown: string; private: boolean } & (
  | { about: 'slot'; slot: string }
  | { about: 'app' | 'account'; options: Account[] }
);

type EntryOf = (choice: Choice) => Entry;

const numbered = (options: Account[]): string => options.map(({ label }, index) => md`${index + 1}. ${label}`).join('\n');

/** What must be known before a card is worth showing: which app, and every slot. */
export function openQuestion(errands: readonly Errand[], entryOf: EntryOf, connected: readonly string[]): Question | undefined {
  for (const [errand, { choices, revealing }] of errands.entries()) {
    const readings = choices.map((choice) => ({ entry: entryOf(choice), values: choice.values }));
    // A read that several connected apps can answer is answered by each.
    const isReady = (reading: (typeof readings)[number]): boolean =>
      reading.entry.reads && connected.includes(reading.entry.app.name) && missingFrom(reading).length === 0;
    if (readings.length > 1 && !readings.every(isReady)) {
      const options = readings.map(({ entry: { app } }) => ({ id: app.name, label: app.spec.label }));
      return { errand, about: 'app', options, markdown: `In which app?\n\n${numbered(options)}`, private: true };
    }
    for (const reading of readings) {
      const [name] = missingFrom(reading);
      const slot = name && reading.entry.slots.get(name);
      if (!slot) continue;
      // A room is not the place to be asked for the text of an email.
      const { app, recipe } = reading.entry;
      const aloud = !revealing && app.spec.public.some((pattern) => matchesPattern(pattern, recipe.tool));
      return { errand, about: 'slot', slot: name, markdown: md`${questionFor(name, slot)}`, private: !aloud };
    }
  }
  return undefined;
}

/** Gives each choice the account that the request named, or asks. */
export async function settleAccounts(
  errands: readonly Errand[],
  entryOf: EntryOf,
  tools: Pick<AgentTools, 'accounts'>,
): Promise<Question | undefined> {
  for (const [errand, { choices }] of errands.entries()) {
    for (const choice of choices) {
      if (!choice.accountPart || choice.account) continue;
      const accounts = await tools.accounts(choice.app);
      const named = accountsNamed(accounts, choice.accountPart);
      if (named.length === 1) choice.account = named[0]?.id;
      if (named.length === 1 || accounts.length === 0) continue;
      const options = (named.length > 0 ? named : accounts).map(({ id, label }) => ({ id, label }));
      const count = named.length > 0 ? 'More than one' : 'No';
      const lead = md`${count} ${entryOf(choice).app.spec.label} account matches “${choice.accountPart}”. Which shall I use?`;
      return { errand, about: 'account', options, markdown: `${lead}\n\n${numbered(options)}`, private: true };
    }
  }
  return undefined;
}

const REFUSALS = new Set(
  ['no', 'nope', 'no thanks', 'cancel', 'cancel that', 'cancel it', 'stop', 'never mind', 'nevermind', 'forget it', 'forget that']
    .concat(["don't", "don't do it", "don't do that", 'do not', 'none', 'neither', 'nothing', 'abort'])
    .map((phrase) => keysOf(phrase).join(' ')),
);

export function isRefusal(text: string): boolean {
  const words = wordsOf(text).filter(({ key }) => !['', 'actually', 'oh', 'ok', 'please', 'wait', 'sorry'].includes(key));
  const keys = words.map(({ key }) => key);
  return REFUSALS.has(keys.join(' ')) || (keys[0] === 'no' && REFUSALS.has(keys.slice(1).join(' ')));
}

/** The errand with the answer worked in, or nothing if the text does not answer the question. */
export function answered(question: Question, errand: Errand, text: string, entryOf: EntryOf, moment: Moment): Errand | undefined {
  const { words, from, to } = sentenceOf(text, wordsOf(text));
  const whole = words.length === 1 && words[0]?.quoted ? unquote(text.trim()) : text.trim();
  const start = from + Number(to - from > 1 && ['in', 'on', 'to', 'the', 'use'].includes(words[from]?.key ?? ''));
  const bare = start < to && !words[start]?.quoted ? trimEnd(text.slice(words[start]?.start, words[to - 1]?.end), '.,!?') : whole;

  if (question.about === 'slot') {
    const [choice] = errand.choices;
    const slot = choice && entryOf(choice).slots.get(question.slot);
    const value = slot && slotValue(slot, mostWords(slot) ? bare : whole, moment);
    if (!choice || value === undefined) return undefined;
    return { ...errand, choices: [{ ...choice, values: { ...choice.values, [question.slot]: value } }] };
  }
  const byNumber = /^\d$/.test(bare) ? question.options[Number(bare) - 1] : undefined;
  const [option, rival] = byNumber ? [byNumber] : accountsNamed(question.options, bare.replace(/ (?:one|account)$/i, ''));
  if (!option || rival) return undefined;
  if (question.about === 'app')
    return { ...errand, revealing: true, choices: errand.choices.filter(({ app }) => app === option.id) };
  const asked = errand.choices.find(({ accountPart, account }) => accountPart && !account);
  return { ...errand, choices: errand.choices.map((choice) => (choice === asked ? { ...choice, account: option.id } : choice)) };
}
