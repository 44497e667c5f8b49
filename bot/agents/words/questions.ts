import type { Action, Offer } from '../../../actions/action.ts';
import type { OwnAccount } from '../../../actions/calls.ts';
import type { Choice } from '../../../actions/memory.ts';
import type { Values } from '../../../actions/slots.ts';
import type { Query } from '../../../actions/stop.ts';
import { md } from '../../../core/text/markdown.ts';
import { answerFor, withValues } from './follow-ups.ts';
import type { Question, Request } from './plan.ts';
import type { Hearing } from './rank.ts';
import { accountsNamed } from './reader/accounts.ts';
import { Spans } from './reader/spans.ts';
import { keysOf, type Sentence, trimEnd, typedOf } from './reader/words.ts';

/** The action that a choice names, as its app does it. */
export type Lookup = (choice: Choice) => { action: Action; offer: Offer };

const MOST_OPTIONS = 25;

export function numbered(options: readonly { label: string }[]): string {
  const list = options.slice(0, MOST_OPTIONS).map(({ label }, index) => md`${index + 1}. ${label}`);
  return options.length === 0
    ? ''
    : `\n\n${list.join('\n')}\n\n${options.length === 1 ? 'Say “yes” for that.' : 'Say the number.'}`;
}

export function questionOf(
  { question, slot, entry, list, options }: Omit<Query, 'kind'>,
  request: number,
  choice: number,
  aloud = false,
): Question {
  const kept = options.slice(0, MOST_OPTIONS);
  return {
    about: 'value',
    request,
    choice,
    slot,
    entry,
    list,
    options: kept,
    markdown: md`${question}` + numbered(kept),
    private: !aloud,
  };
}

/** What must be known before a card is worth showing: which app, and every value. */
export function openQuestion(
  requests: readonly Request[],
  lookUp: Lookup,
  accounts: readonly OwnAccount[],
): Question | undefined {
  for (const [request, { choices, revealing, query, done, follows }] of requests.entries()) {
    if (done) continue;
    if (query) return questionOf(query, request, 0);
    const readings = choices.map((choice) => ({ ...lookUp(choice), values: choice.values }));
    // A read that several connected apps can answer is answered by each.
    const isReady = ({ action, offer, values }: (typeof readings)[number]): boolean =>
      action.effect === 'read' && accounts.some(({ app }) => app === offer.app.name) && !offer.missing(values);
    if (readings.length > 1 && !follows && !readings.every(isReady)) {
      const options = readings.map(({ offer: { app } }) => ({ id: app.name, label: app.spec.label }));
      return { about: 'app', request, choice: 0, options, markdown: `In which app?${numbered(options)}`, private: true };
    }
    for (const [choice, { offer, values }] of readings.entries()) {
      const missing = offer.missing(values);
      // A room is not the place to be asked for the text of an email.
      if (missing) return questionOf({ ...missing, options: [] }, request, choice, offer.aloud && !revealing);
    }
  }
  return undefined;
}

/** Gives each choice the account that the request named, or asks. */
export function settleAccounts(requests: readonly Request[], lookUp: Lookup, all: readonly OwnAccount[]): Question | undefined {
  for (const [request, { choices }] of requests.entries()) {
    for (const [position, choice] of choices.entries()) {
      if (!choice.accountPart || choice.account) continue;
      const accounts = all.filter(({ app }) => app === choice.app);
      const named = accountsNamed(accounts, choice.accountPart);
      if (named.length === 1) choice.account = named[0]?.id;
      if (named.length === 1 || accounts.length === 0) continue;
      const options = (named.length > 0 ? named : accounts).map(({ id, label }) => ({ id, label }));
      const count = named.length > 0 ? 'More than one' : 'No';
      const lead = md`${count} ${lookUp(choice).offer.app.spec.label} account matches “${choice.accountPart}”. Which shall I use?`;
      return { about: 'account', request, choice: position, options, markdown: lead + numbered(options), private: true };
    }
  }
  return undefined;
}

const phrases = (list: string): Set<string> => new Set(list.split(', ').map((phrase) => keysOf(phrase).join(' ')));
const REFUSALS = phrases(
  "no, nope, no thanks, cancel, cancel that, cancel it, stop, never mind, nevermind, forget it, forget that, don't, don't do it, don't do that, do not, none, neither, nothing, abort",
);
const ASSENTS = phrases('yes, y, yeah, yep, sure, ok, okay, do it, go ahead, that, that one, yes do it, correct, right');

function plainly({ words }: Sentence): string[] {
  const keys = words.slice(0, 10).map(({ key }) => key);
  const telling = keys.filter((key) => !['', 'actually', 'oh', 'ok', 'please', 'wait', 'sorry'].includes(key));
  return telling.length > 0 ? telling : keys;
}

export function isRefusal(sentence: Sentence): boolean {
  const keys = plainly(sentence);
  return REFUSALS.has(keys.join(' ')) || (keys[0] === 'no' && REFUSALS.has(keys.slice(1).join(' ')));
}

const isAssent = (sentence: Sentence): boolean => ASSENTS.has(plainly(sentence).join(' '));

/** The option that the words choose: by its number, by a part of its label, or with a yes if it is the only one. */
export function picked<T extends { label: string }>(sentence: Sentence, options: readonly T[], byLabel: boolean): T | undefined {
  const { words, from, to } = sentence;
  if (isAssent(sentence)) return options.length === 1 ? options[0] : undefined;
  const start = from + Number(to - from > 1 && /^(?:in|on|to|the|use)$/.test(words[from]?.key ?? ''));
  const pointer = new Spans(sentence).pointersAt(start).find((each) => each.to >= to)?.pointer;
  if (typeof pointer === 'number') return pointer === 0 ? undefined : options.at(pointer > 0 ? pointer - 1 : pointer);
  const part = trimEnd(typedOf(sentence, start, to), '.,!?').replace(/ (?:one|account)$/i, '');
  const [option, rival] = byLabel ? accountsNamed(options, part) : [];
  return rival ? undefined : option;
}

/** The request with the answer worked in, or nothing if the words do not answer the question. */
export function answered(
  question: Exclude<Question, { about: 'reading' | 'rule' }>,
  request: Request,
  sentence: Sentence,
  lookUp: Lookup,
  hearing: Hearing,
): Request | undefined {
  const choice = request.choices[question.choice];
  if (!choice) return undefined;
  const changed = (change: Partial<Choice>): Request => ({
    ...request,
    query: undefined,
    choices: request.choices.with(question.choice, { ...choice, ...change }),
  });
  if (question.about !== 'value') {
    const id = picked(sentence, question.options, true)?.id;
    if (!id) return undefined;
    return question.about === 'account'
      ? changed({ account: id })
      : { ...request, revealing: true, choices: request.choices.filter(({ app }) => app === id) };
  }
  const { action } = lookUp(choice);
  const byNumber = picked(sentence, question.options, false);
  // A bare "yes" is nobody's title.
  const said =
    byNumber || !question.slot || (isAssent(sentence) && !choice.operation)
      ? undefined
      : answerFor(sentence, hearing, action, question.slot);
  if (said)
    return changed({ values: withValues(action, choice.values, inItsList(said, question, choice), hearing.moment.sentAt) });
  const option = byNumber ?? picked(sentence, question.options, true);
  if (!option) return undefined;
  const values: Values = Object.fromEntries(
    Object.entries({ ...choice.values, ...option.values }).map(([name, value]) => [name, value ?? undefined]),
  );
  return changed({ values });
}

/** The answer about one entry leaves the list's others as they are. */
function inItsList(said: Values, { slot = '', entry, ...query }: Omit<Query, 'kind' | 'question'>, { values }: Choice): Values {
  const [list, answer] = [query.list ?? values[slot], said[slot]] as (string[] | undefined)[];
  return entry && list && answer ? { [slot]: list.flatMap((each) => (each === entry ? answer : each)) } : said;
}
