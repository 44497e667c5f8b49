import { randomInt } from 'node:crypto';
import { type Action, describe } from '../../actions/action.ts';
import type { OwnAccount } from '../../actions/calls.ts';
import type { Choice } from '../../actions/memory.ts';
import { findChosen } from '../../actions/perform-choice.ts';
import { isTime, itemIn, type Values } from '../../actions/slots.ts';
import { minutesLabel, SHORTEST_MINUTES } from '../../actions/time/intervals.ts';
import { resolveTime, type SaidTime } from '../../actions/time/resolve.ts';
import { repeats, type Schedule } from '../../actions/time/schedule.ts';
import { isUnclear, type Moment } from '../../actions/time/span.ts';
import { MINUTE } from '../../core/clock.ts';
import { Refusal } from '../../core/refusal.ts';
import { clipped } from '../../core/text/plain.ts';
import { NO_STANDING } from '../gate/asking/standing.ts';
import { type Draft, isPolled, type Work } from './rule.ts';

const LONGEST_TEXT = 2000;
const LONGEST_NOTICE = 24 * 60;

interface Setting {
  actions: readonly Action[];
  accounts: readonly OwnAccount[];
  moment: Moment;
  now: number;
}

/** The rule as far as it is known before any service has been asked. A rule that looks again and again needs no schedule. */
export function draftOf(given: Work, said: Schedule | undefined, setting: Setting): Draft {
  const { actions, moment, now } = setting;
  const chosen = given.choices.flatMap((choice) => findChosen(actions, choice)?.action ?? []);
  const refusal = refusalOf(given, said, chosen);
  if (refusal) throw new Refusal('invalid', refusal);
  // Each watch has a place of its own in the interval, so that those which were set together do not look together.
  const spread = { at: now + 1 + randomInt(SHORTEST_MINUTES * MINUTE), minutes: SHORTEST_MINUTES };
  const described = given.choices.flatMap(({ values }, at) => (chosen[at] ? describe(chosen[at], values, moment) : []));
  return {
    title: titleOf(given, [...new Set(described)].join('. ')),
    work: workOf(given, chosen, setting),
    schedule: said ?? spread,
    granted: NO_STANDING,
    wanted: null,
    watched: null,
    room: null,
  };
}

function refusalOf(work: Work, schedule: Schedule | undefined, actions: readonly Action[]): string | undefined {
  const writes = actions.some(({ effect }) => effect === 'write');
  if (writes && (work.kind !== 'write' || (schedule && repeats(schedule))))
    return 'I change nothing again and again by myself. I can do it once at a time that you name, or remind you each time.';
  if (writes && actions.length > 1) return 'I keep one change at a time for later. Please ask for each by itself.';
  if (!schedule && !isPolled(work)) return 'That needs a time.';
  if (schedule && isPolled(work) && !repeats(schedule)) return 'A watch looks again and again, so it cannot have one time.';
  if (work.kind === 'watch' && actions.some(({ lists }) => !lists)) return 'That is no list, so I can’t watch it for new things.';
  if (work.kind === 'before' && (work.minutes < 1 || work.minutes > LONGEST_NOTICE))
    return 'I remind you from 1 minute to 24 hours before a meeting.';
  if ('text' in work && work.text.length > LONGEST_TEXT) return `A rule’s text has ${LONGEST_TEXT} characters at most.`;
  return undefined;
}

/** `what` is the request, or the thing that it is about. */
export function titleOf(work: Work, what: string): string {
  switch (work.kind) {
    case 'reminder':
      return `Remind you: “${clipped(work.text, 200)}”`;
    case 'briefing':
      return 'Send you a briefing';
    case 'watch':
      return work.subject ? `Watch for new ${work.subject}` : `Watch for what is new. ${what}`;
    case 'change':
      return `Watch for a change${work.fact ? ` of ${work.fact}` : ''}: ${what}`;
    case 'before':
      return `Remind you ${minutesLabel(work.minutes)} before ${itemIn(work.choices[0]?.values ?? {})?.label ?? 'each meeting'}`;
    case 'model':
      return `Have the model answer “${clipped(work.text, 200)}”`;
    default:
      return what;
  }
}

function workOf(work: Work, actions: readonly Action[], { accounts, moment }: Setting): Work {
  // "Tomorrow" in a standing request is the day after each run.
  if (work.kind === 'read' || work.kind === 'before')
    return { ...work, choices: work.choices.map((choice) => ({ ...choice, values: undated(choice.values) })) };
  // What has been seen or approved is one account's, whichever becomes the default.
  const choices = work.choices.map((choice): Choice => {
    const usual = accounts.find(({ app, isDefault }) => app === choice.app && isDefault);
    return { ...choice, account: itemIn(choice.values)?.account ?? choice.account ?? usual?.id };
  });
  if (work.kind === 'write') return { ...work, choices, moment };
  if (work.kind !== 'watch') return { ...work, choices };
  const [time] = choices.flatMap(({ values }, at) =>
    Object.entries(actions[at]?.slots ?? {}).flatMap(([name, slot]) => (isTime(slot) && (values[name] as SaidTime)) || []),
  );
  const span = time && resolveTime(time, moment, 'coming');
  return span && !isUnclear(span) ? { ...work, choices, moment, until: +span.end } : { ...work, choices };
}

function undated(values: Values): Values {
  const without = ({ at: _, earlier, ...said }: SaidTime): SaidTime => ({ ...said, earlier: earlier && without(earlier) });
  return Object.fromEntries(
    Object.entries(values).map(([name, value]) => [
      name,
      typeof Object(value).at === 'number' ? without(value as SaidTime) : value,
    ]),
  );
}
