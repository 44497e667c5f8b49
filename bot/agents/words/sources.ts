import { itemIn, type Slot, type Source } from '../../../actions/slots.ts';
import { supplierOf } from '../../../actions/sources.ts';
import { bodiesOf } from '../../../core/text/bodies.ts';
import { type Hearing, rank, requestOf } from './rank.ts';
import { Heard, type SourceMeant } from './reader/heard.ts';
import { kindPointedAt } from './reader/lexicon.ts';
import type { Pointing } from './reader/spans.ts';
import { keysOf, sentenceOf, wordsOf } from './reader/words.ts';

type Wanted = NonNullable<Slot['wants']>;

const IN_CHAT: Record<Wanted, RegExp> = {
  text: /^(?:it|(?:this|that)(?: one| message)?|the message)$/,
  file: /^(?:it|them|both|these|(?:this|that)(?: one)?|(?:this|that|these|those|the|my) (?:file|document|pdf|photo|picture|image|screenshot)s?)$/,
};
const LAST_ANSWER = /^(?:it|(?:this|that)(?: one)?|(?:this|that|the|your)(?: last)? (?:answer|list))$/;

/** What words such as "that mail", "this" or "the budget from Drive" stand for, if text or a file can be had from it. */
export function sourceMeant(source: string, wants: Wanted, hearing: Hearing, pointing: Pointing): SourceMeant | undefined {
  const words = keysOf(source);
  const keys = words.join(' ');
  if (hearing.chat?.includes(wants) && IN_CHAT[wants].test(keys)) return { source: { source, chat: true } };
  const leads = hearing.actions.flatMap(({ id, supplies }) => (supplies?.gives === wants ? { id, lead: supplies.lead } : []));
  const asked = (lead: string, id?: string): SourceMeant | undefined => {
    const text = `${lead} ${source}`;
    const candidates = rank(new Heard(sentenceOf(text, wordsOf(text)), { ...hearing, pointing }), hearing);
    const own = candidates.filter(({ action }) => (id ? action.id === id : action.effect === 'read'));
    const [best] = own;
    if (!best || best.vague || best.reading.unused.length > 0) return undefined;
    const { among, values } = best.reading;
    const item = itemIn(values);
    if (item && !supplierOf(hearing.actions, item, wants)[0]) return undefined;
    if (item)
      return { source: { source, items: [item] }, among: among?.options.flatMap(({ values: each }) => itemIn(each) ?? []) };
    // "That mail" is one that was shown, and never a new search of all mail.
    if (words.length === 2 && kindPointedAt(words)) return undefined;
    const [choice] = requestOf(own, hearing).choices;
    return choice && !choice.accountPart && !best.offers.every((offer) => offer.missing(values))
      ? { source: { source, choice } }
      : undefined;
  };
  const isAnswer = wants === 'text' && LAST_ANSWER.test(keys);
  const meant = leads.map(({ lead, id }) => asked(lead, id)).find(Boolean);
  if (meant && !(isAnswer && meant.among)) return meant;
  if (isAnswer) return lastAnswer(source, hearing);
  return wants === 'text' ? asked('show') : undefined;
}

/** The same for the text of a message, where a bare "that" is all that was just said, and not one item of it. */
export function textMeant(source: string, hearing: Hearing, pointing: Pointing): Source | undefined {
  const isAnswer = !hearing.chat?.includes('text') && LAST_ANSWER.test(keysOf(source).join(' '));
  const meant: SourceMeant | undefined = isAnswer ? lastAnswer(source, hearing) : sourceMeant(source, 'text', hearing, pointing);
  return meant?.among ? undefined : meant?.source;
}

function lastAnswer(source: string, { memory }: Hearing): { source: Source } | undefined {
  const text = memory?.markdown && bodiesOf(memory.markdown).body;
  return text ? { source: { source, content: { from: 'my last answer', text } } } : undefined;
}
