import type { Choice } from '../../../actions/memory.ts';
import { isSource, itemIn, itemsIn } from '../../../actions/slots.ts';
import type { AgentTools } from '../../handlers/responder.ts';
import { followUp, lostPointer } from './follow-ups.ts';
import type { Request, Verdict } from './plan.ts';
import type { Lookup } from './questions.ts';
import type { Hearing } from './rank.ts';
import type { Sentence } from './reader/words.ts';
import { verdictWithRules } from './rules/rule-verdict.ts';
import { understand } from './understand.ts';

/** One message, and all that it is understood by. */
export interface Scope {
  sentence: Sentence;
  hearing: Hearing;
  tools: AgentTools;
  /** Nothing, if the action has left the catalog. */
  find(choice: Choice): ReturnType<Lookup> | undefined;
}

export const WHICH_MESSAGE: Verdict = {
  kind: 'reply',
  markdown: 'That could be about more than one of my last messages. Please send it again as a reply to the one that you mean.',
};

/** What the message comes to as a request or as a rule, beside the last answer or beside what a rule has said since. */
export async function verdictBy(plain: (scope: Scope) => Verdict | Promise<Verdict>, scope: Scope): Promise<Verdict> {
  const beside = (memory: Hearing['memory']): Promise<Verdict> => {
    const hearing = { ...scope.hearing, memory };
    return verdictWithRules(scope.sentence, hearing, (sentence) => plain({ ...scope, sentence, hearing }));
  };
  const { memory } = scope.hearing;
  const [own, other] = [await beside(memory), memory?.rival && (await beside(memory.rival))];
  if (!other || !leansOnMemory(other)) return own;
  return leansOnMemory(own) && !isSameRequest(own, other) ? WHICH_MESSAGE : other;
}

/** Both messages may be about the same thing, as the news of an issue that the owner has just made is. */
function isSameRequest(one: Verdict, other: Verdict): boolean {
  const [first, second] = [one, other].map((verdict) => {
    const choices = 'plan' in verdict ? verdict.plan.requests.flatMap((request) => request.choices) : [];
    return choices.flatMap(({ action, values }) => itemsIn(values).map(({ account, id }) => `${action} ${account} ${id}`)).join();
  });
  return first !== '' && first === second;
}

function leansOnMemory(verdict: Verdict): boolean {
  return 'plan' in verdict ? verdict.plan.recalled !== undefined : verdict.kind === 'reply' && verdict.memory !== undefined;
}

/** What the actions and the last answer make of the message. */
export function ownVerdictOf({ sentence, hearing, find }: Scope): Verdict {
  const { memory } = hearing;
  const verdict = understand(sentence, hearing);
  if ('plan' in verdict)
    return pointsAtItem(verdict.plan.requests) ? { ...verdict, plan: { ...verdict.plan, recalled: memory } } : verdict;
  const following = followUp(sentence, hearing, (choice) => find(choice)?.action) ?? lostPointer(sentence, hearing);
  return following ?? ('options' in verdict ? { ...verdict, recalled: memory && { ...memory, choices: [] } } : verdict);
}

const isRecalled = (value: unknown): boolean => isSource(value) && (value.items ?? value.content) !== undefined;

export function pointsAtItem(requests: readonly Request[]): boolean {
  return requests.some(({ choices }) =>
    choices.some(({ values }) => itemIn(values) !== undefined || Object.values(values).some(isRecalled)),
  );
}
