import type { Action } from '../../../actions/action.ts';
import { md } from '../../../core/text/markdown.ts';
import type { Hearing } from './rank.ts';
import { grammarOf } from './reader/grammar.ts';
import type { Heard } from './reader/heard.ts';
import { isSmall, POINTERS, QUALIFIERS, singular } from './reader/lexicon.ts';
import type { Sentence } from './reader/words.ts';
import { understand } from './understand.ts';

const MOST_WORDS = 60;
const NAMED_APP = 3;
const LONGEST_POINTING = 12;

/** Whether "archive it" would be a request after the right answer. It does not look at the last one, which may be private. */
export function lacksOnlyAnItem(sentence: Sentence, hearing: Hearing): boolean {
  if (sentence.words.length > LONGEST_POINTING || !sentence.words.some(({ key }) => POINTERS.has(key))) return false;
  return [...new Set(hearing.actions.flatMap(({ gives }) => gives ?? []))].some((kind) => {
    const memory = { choices: [], items: [], focus: { kind, id: '', label: '', app: '' }, private: false };
    const verdict = understand(sentence, { ...hearing, memory });
    return 'plan' in verdict && !verdict.plan.partial;
  });
}

/** Depends on the text and the catalog alone, never on what is connected: a shared room may see it. */
export function nearestAnswer(heard: Heard, actions: readonly Action[], mentioned: readonly string[]): string {
  const offered = actions.filter(({ offers }) => offers.some(({ app: { spec } }) => !spec.coming_soon && !spec.prefer_skill));
  const telling = offered.map((action) => new Set(grammarOf(action).signatures.flatMap(({ words }) => words.map(singular))));
  const scores = offered.map(({ offers }): number => (offers.some(({ app }) => mentioned.includes(app.name)) ? NAMED_APP : 0));
  const said = heard.corrected.slice(0, MOST_WORDS).filter((key) => !isSmall(key) && !QUALIFIERS.has(key));
  for (const key of new Set(said.map(singular))) {
    const having = telling.flatMap((words, index) => (words.has(key) ? [index] : []));
    // A word that few actions use says more.
    for (const index of having) scores[index] = (scores[index] ?? 0) + Math.log(1 + offered.length / having.length);
  }
  const least = Math.max(...scores) / 2;
  const ranked = offered
    .map(({ sample }, index) => ({ sample, score: scores[index] ?? 0 }))
    .filter(({ score }) => score > 0 && score >= least)
    .sort((one, other) => other.score - one.score);
  const samples = [...new Set(ranked.map(({ sample }) => sample))].slice(0, 3);
  if (samples.length === 0) return "I don't know how to do that. `!apps` lists the apps that I know.";
  return `I don't know how to do that. The nearest things I know:\n\n${samples.map((sample) => md`- ${sample}`).join('\n')}`;
}
