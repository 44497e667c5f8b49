import type { isTime } from '../../../../actions/slots.ts';
import { isFailure } from '../../../../actions/stop.ts';
import { readTime } from '../../../../actions/time/pieces.ts';
import { scheduleOf } from '../../../../actions/time/schedule.ts';
import { readShift } from '../../../../actions/time/shift.ts';
import { isUnclear, type Moment } from '../../../../actions/time/span.ts';
import { isPolled, type Work } from '../../../../connections/rules/rule.ts';
import { md } from '../../../../core/text/markdown.ts';
import { clipped } from '../../../../core/text/plain.ts';
import type { AgentTools, Outcome } from '../../../handlers/responder.ts';
import type { Plan, Question, Wish } from '../plan.ts';
import { numbered, picked, questionOf } from '../questions.ts';
import type { Sentence } from '../reader/words.ts';
import { keysIn, saidIn } from './clauses.ts';

const LONGEST_QUOTE = 1000;

/** What must be asked of the rule itself, before its requests are looked at. */
export function ruleQuestionOf({ work, when }: Wish, moment: Moment): Question | undefined {
  const ask = (slot: 'when' | 'text', question: string, options: { label: string; text: string }[] = []): Question => ({
    about: 'rule',
    slot,
    options,
    markdown: md`${question}` + numbered(options),
    private: true,
  });
  if (work.kind === 'reminder' && !work.text) return ask('text', 'What shall I remind you of?');
  if (!when) return isPolled(work) ? undefined : ask('when', 'When shall I remind you?');
  const schedule = scheduleOf(when, moment);
  return isUnclear(schedule) ? ask('when', schedule.question, schedule.options) : undefined;
}

/** The time that the words are, if they are nothing else. */
function timeIn(sentence: Sentence): string | undefined {
  const said = saidIn(sentence, sentence.from, sentence.to).replace(/^(?:no|yes|but|make it|rather|better|,| )+\b/i, '');
  return [said, `at ${said}`, `in ${said}`].find((text) => (readTime(text) && !readTime(text)?.length) || readShift(text));
}

/** The rule with the answer worked in, or nothing if the words do not answer the question. */
export function ruleAnswered(
  rule: Wish,
  question: Question & { about: 'rule' },
  sentence: Sentence,
  at: number,
): Wish | undefined {
  if (question.slot === 'text') {
    const from = sentence.from + Number(/^(?:to|about|of|that) /.test(keysIn(sentence, sentence.from, sentence.to)));
    const text = saidIn(sentence, from, sentence.words.length);
    return text && !/^remind me\b/i.test(text) ? { ...rule, work: { ...rule.work, text } as Work } : undefined;
  }
  const text = picked(sentence, question.options, false)?.text ?? timeIn(sentence);
  return text ? retimed(rule, text, at) : undefined;
}

function retimed(rule: Wish, text: string, at: number): Wish {
  const parts = rule.when && readTime(rule.when.text);
  const { repeats, clock } = readTime(text) ?? {};
  // Nothing is kept of words that could not be read, nor of "every minute", unless the answer gives only its hours.
  const isKept = parts?.repeats && !parts.repeats.unit ? clock?.until && !repeats : parts && !repeats?.minutes;
  const earlier = isKept ? rule.when : undefined;
  return { ...rule, when: { text, at, earlier } };
}

/** "No, Tuesday" after a rule's card. Where its action has a time too, that is what the words are about. */
export function ruleCorrected(
  plan: Plan,
  sentence: Sentence,
  at: number,
  slots: Parameters<typeof isTime>[0][],
): Plan | undefined {
  const isCorrection = /^(?:no|yes|but|actually|create it|rather|better)\b|instead$/.test(keysIn(sentence, 0, sentence.to));
  const text = isCorrection && !slots.some((slot) => slot.type === 'time') ? timeIn(sentence) : undefined;
  return plan.rule && text ? { ...plan, rule: retimed(plan.rule, text, at) } : undefined;
}

/** Sets the rule, or says what it needs first. */
export async function setUp(
  plan: Plan,
  { work, when, here }: Wish,
  moment: Moment,
  tools: AgentTools,
): Promise<Outcome | Question> {
  const answer = (markdown: string): Outcome => ({ kind: 'answer', markdown, private: true });
  const places = plan.requests.flatMap(({ choices }, request) => choices.map((_, choice) => ({ request, choice })));
  const choices = plan.requests.flatMap((request) => request.choices);
  const quoted = work.kind === 'reminder' && work.quote === '' ? await (await tools.chat?.())?.read('text') : undefined;
  if (isFailure(quoted)) return answer(quoted.markdown);
  const about = quoted && { text: quoted.from, quote: clipped(quoted.text ?? '', LONGEST_QUOTE), url: quoted.url };
  const schedule = when && scheduleOf(when, moment);
  if (!tools.setRule || (schedule && isUnclear(schedule))) return answer('I can’t set a rule from here.');
  const set = await tools.setRule({ work: { ...work, ...about, choices }, schedule, moment, here });
  switch (set.kind) {
    case 'ready':
      return { kind: 'answer', markdown: '', private: true, commit: set.commit };
    case 'failed':
      return answer(`I have set no rule. ${set.markdown}`);
    case 'question': {
      const { request = 0, choice = 0 } = places[set.choice ?? 0] ?? {};
      return questionOf(set, request, choice);
    }
    default:
      return { promise: 'set that up', ...set, state: plan } as Outcome;
  }
}
