import { md } from '../../../core/text/markdown.ts';
import type { AgentTask, AgentTools, Outcome, Watched } from '../../handlers/responder.ts';
import type { Turn } from '../../handlers/turn.ts';
import { tell } from '../../outbox/tell.ts';
import { promptFor } from '../../state/prompts.ts';
import type { Plan } from '../words/plan.ts';
import type { WordsResponder } from '../words/responder.ts';
import { merged, type Sources, sourceOf, wordsIn } from './guards/exfiltration.ts';
import { appsIn } from './items.ts';
import { keepSources } from './prompt/memory.ts';

/** One request, as the words responder is given it. */
export interface Asking {
  task: AgentTask;
  state: unknown;
  tools: AgentTools & Watched;
  turn: Turn;
}

export async function needsNoModel(words: WordsResponder, { task, state, tools, turn }: Asking): Promise<boolean> {
  // An unproven request that has got this far is one that the words responder is sure of.
  if (turn.task.unproven || Object(state).requests) return true;
  if (Object(state).ledger) return false;
  const grasp = await words.graspOf(task, tools);
  if (grasp !== 'follow-up') return grasp === 'whole';
  // After the model's own question, "2" or "tomorrow" is the answer to it.
  const { db, clock } = turn.context.store;
  const prompt = await promptFor({ db, now: clock.now() }, turn.task);
  return prompt?.kind !== 'follow_up' || prompt.task !== undefined;
}

/** The model will remember the answer, so this records whose data it holds. One that has no record may hold anybody's. */
export async function answerWithWords(words: WordsResponder, { task, state, tools, turn }: Asking): Promise<Outcome> {
  const planned = (state as Partial<Plan> | undefined)?.requests?.flatMap(({ choices }) => choices) ?? [];
  const outcome = await words.run(task, state, tools);
  // A question may list accounts.
  if (outcome.kind !== 'answer' || outcome.followUp !== undefined) return outcome;
  const all = merged(
    [...planned.map(({ app }) => app), ...tools.called, ...appsIn(outcome.memory)].map((app): Sources[number] => [
      sourceOf(turn.context.catalog, app),
      [],
    ]),
  );
  // Of several services' words, nobody can tell which are whose.
  const sources: Sources = all.map(([source]) => [source, all.length === 1 ? [...new Set(wordsIn(outcome.markdown))] : []]);
  if (sources.length > 0 || outcome.notUnderstood) await turn.write((tx) => keepSources(tx, task.id, sources));
  return outcome;
}

/** The reading that the owner would get with no model, and a line that says why. */
export async function answerInOutage(words: WordsResponder, asking: Asking, outage: string): Promise<Outcome> {
  const { task, write } = asking.turn;
  const outcome = await answerWithWords(words, { ...asking, state: undefined });
  const lineWith = (cause: string): string => md`The model is down${cause}, so I read this without it.`;
  const line = lineWith(` (${outage})`);
  // What is wrong with the operator's endpoint is not for a shared room.
  if (outcome.kind === 'answer')
    return { ...outcome, markdown: `${task.channel_kind === 'dm' ? line : lineWith('')}\n\n${outcome.markdown}` };
  await write((tx) => tell(tx, task.user_id, line, { key: `${task.id}:model-down`, tone: 'plain' }));
  return outcome;
}
