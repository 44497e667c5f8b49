import { dueLabel, dueOf, repeatLabel, type ZoneAt } from '../../actions/time/schedule.ts';
import type { Question } from '../../core/cards.ts';
import { capitalised } from '../../core/text/plain.ts';
import { shownWhole } from '../gate/asking/approval-details.ts';
import { type Draft, isPolled, type Rule } from './rule.ts';

// What is said of a rule, as plain text, in chat and in Settings.

const PAUSES: Record<NonNullable<Rule['paused']>, string> = {
  owner: 'Paused.',
  approval: 'Paused until you approve it.',
  sign_in: 'Paused until you sign in again.',
  trouble: 'Paused, since it could not run.',
  restored: 'Paused, since I was started from older data.',
};

/** "Every weekday at 09:00. Next: Mon 4 Jan, 09:00." */
export function timesOf({ work, schedule }: Pick<Rule, 'work' | 'schedule'>, now: number, zoneAt: ZoneAt): string {
  const [often, due] = [repeatLabel(schedule), dueLabel(Math.max(dueOf(schedule, zoneAt), now), now, zoneAt)];
  if (!often) return `Due ${due}.`;
  return isPolled(work) ? `I look ${often}, next on ${due}.` : `${capitalised(often)}. Next: ${due}.`;
}

export function stateOf(rule: Rule, now: number, zoneAt: ZoneAt): string {
  if (rule.ended_at !== null) return 'Ended.';
  return rule.paused ? PAUSES[rule.paused] : timesOf(rule, now, zoneAt);
}

export function lastRunOf({ ran_at, outcome }: Rule, now: number, zoneAt: ZoneAt): string {
  return ran_at === null ? 'It has not run yet.' : `Last run ${dueLabel(ran_at, now, zoneAt)}: ${outcome}`;
}

/** The card that approves a rule. `room` names the shared room that it would post in, and `why` comes first. */
export function ruleQuestion(
  draft: Draft,
  { now, zoneAt, room, why }: { now: number; zoneAt: ZoneAt; room?: string; why?: string },
): Question {
  const { question, standing } = draft.wanted ?? {};
  const place = question && (question.account ? `${question.app} as ${question.account}` : question.app);
  const often = repeatLabel(draft.schedule) ?? 'once';
  const opened = (text: string): string => [why, text].filter(Boolean).join(' ');
  if (question && standing?.writes.length) {
    const due = dueOf(draft.schedule, zoneAt);
    const when = due <= now ? 'now' : `on ${dueLabel(due, now, zoneAt)}`;
    const cost = question.price ? ` It costs ${question.price}.` : '';
    return { ...question, opening: opened(`Shall I do this in ${place} ${when}?${cost}`) };
  }
  const rows = {
    When: timesOf(draft, now, zoneAt),
    Reads: place && `${place}, without asking you each time`,
    Tool: standing?.tools.join(', '),
    Cost: question?.price && `${question.price}, ${often}`,
    'Posts in': room && `${room}, where everyone can read it`,
  };
  return {
    app: question?.app ?? 'your rules',
    glyph: question?.glyph,
    tool: '',
    plain: true,
    summary: draft.title,
    details: shownWhole(Object.entries(rows).flatMap(([name, value]) => (value ? { name, value } : []))),
    opening: opened('Shall I do this by myself?'),
  };
}
