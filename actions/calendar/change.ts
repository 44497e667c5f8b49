import { md } from '../../core/text/markdown.ts';
import type { Answer } from '../action.ts';
import { destinationIn, movedSpan, resizedSpan } from '../time/move.ts';
import type { SaidTime } from '../time/resolve.ts';
import { type Span, spanLabel } from '../time/span.ts';
import { calendarAction, type Found } from './calendar.ts';
import { clashesWith, UNCHECKED } from './clashes.ts';
import { toldLabel } from './commit.ts';
import { apply, ONE_EVENT, refuseOthers, subject, WHICH, WHICH_EVENT } from './edit.ts';
import { CALENDAR, eventLabel, isOccasion, itemOf } from './events.ts';
import { pick, scopeOf } from './pick.ts';

const untold = (event: Found, told: boolean): string => (event.guests.length > 0 && !told ? ' Its guests were not told.' : '');

const MOVE = '(move|push|shift|bump|bring|pull|delay)';

export const moveEvent = calendarAction({
  id: 'calendar_move',
  about: 'Move an event, or change its length. A move keeps the length, and the day or hour where only the other is given.',
  sample: 'reschedule lunch to Friday at 1pm',
  effect: 'write',
  merges: true,
  gives: 'event',
  slots: {
    to: { type: 'time', sets: true, parse: destinationIn, about: 'the new time, or "30 minutes later"' },
    way: {
      type: 'choice',
      sets: true,
      about: 'to an earlier time, or only its end',
      choices: { earlier: 'earlier,sooner,forward,up', longer: 'extend,lengthen,longer', shorter: 'shorten,shorter' },
    },
    lasts: {
      type: 'choice',
      sets: true,
      about: 'the time is its new length',
      choices: { lasts: 'make,make the,make my,make our,make it,make that' },
    },
    ...WHICH_EVENT,
  },
  examples: [
    '(reschedule|postpone) [next] {name} [{when}] [to {to}|for {to}|until {to}]',
    '(reschedule|postpone) {when} [{name}] [to {to}]',
    '(reschedule|postpone) {item} [to {to}]',
    `(${MOVE.slice(1, -1)}|change) [{name}] ${ONE_EVENT} [{when}] to {to}`,
    `move ${ONE_EVENT} (titled|with|about) {name} to {to}`,
    `move {name} (in|on) my [{calendar}] ${CALENDAR} to {to}`,
    `${MOVE} {item} [to {to}]`,
    'change {item} to {to}',
    '(extend|lengthen|shorten) {item} to {to}',
    '(move|reschedule) [whole|entire] [{name}] series [to {to}]',
  ],
  vague: [
    `${MOVE} [back] {name} to {to}`,
    'move {name}',
    '(extend|lengthen|shorten) {name} to {to}',
    'make [{name}] to {to} {lasts}',
    `${MOVE} {when} [{name}] to {to}`,
    'change [the time of] {name} to {to}',
  ],
  isLikely: ({ name = '', item, to }, keys) =>
    isOccasion(name) ||
    item !== undefined ||
    (to !== undefined && !keys.has('change') && !keys.has('create') && !/\b(?:alarm|timer|reminder)s?\b/i.test(name)),
  also: 'back by from of out instead long',
  // "Move it to the garden" has no time in it, and "make lunch at 1" no length.
  fits: ({ name = '', when, to, lasts }) => (to ? !lasts || (!when && /^by /i.test(to.text)) : !/ to /i.test(name)),
  missing: ({ name, item, when, which, to }) =>
    !(name || item || when || which) ? WHICH : to ? undefined : { slot: 'to', question: 'To when?' },
  promise: ({ name }) => (name ? `move “${name}” in your calendar` : 'move it in your calendar'),
  async run(values, _, run, accounts): Promise<Answer> {
    const picked = await pick(run, accounts, values, { verb: 'move', done: 'moved' });
    if ('markdown' in picked) return picked;
    const [event] = picked.events;
    refuseOthers(event, 'changes');
    const { way, lasts, to: said = { text: '' } } = values;
    const resolve = (time: SaidTime): Span => run.span(time, 'planned', { slot: 'to' });
    const resizes = way === 'earlier' ? undefined : (way ?? lasts);
    const span =
      (resizes ? resizedSpan(event, said, resizes, resolve) : movedSpan(event, said, way !== undefined, resolve)) ??
      run.fail(`“${event.title}” takes the whole day, so I can move it only by days, or to a time that you name.`);
    if (span.end <= span.start && resizes) run.fail(`“${event.title}” would then end before it has begun, so I changed nothing.`);
    const time = `${spanLabel(span, run.now)}${span.timed ? '' : ', all day'}`;
    if (+span.start === +event.start && +span.end === +event.end)
      return { markdown: md`${event.title} is at that time already: ${time}.` };
    const scope = scopeOf(run, event, values);
    if (scope === 'series' && span.timed !== event.timed)
      run.fail('I can’t change a whole series between all day and a time of day.');
    const clashes = await clashesWith(run, accounts, span, event);
    const change = await event.account.app.change(event.account.run, event, { span }, scope);
    const to = scope === 'series' ? `${time}, and the others likewise` : time;
    const shown = { To: to, Guests: toldLabel(event.guests.length, change.tells), 'Clashes with': clashes };
    // People differ about which way "back" and "forward" are.
    const careful = picked.careful || event.guests.length > 0 || /^by /i.test(values.to?.text ?? '');
    const { told, id = event.id } = await apply(
      event,
      scope,
      change,
      { summary: 'Move an event', rows: shown, undoing: 'move the event back' },
      careful,
    );
    run.focus = itemOf({ ...event, ...span, id });
    const clash = clashes && !clashes.startsWith(UNCHECKED) ? ` It clashes with ${clashes}.` : '';
    return { markdown: md`Moved ${event.title} to ${to}.${untold(event, told)}${clash}` };
  },
});

export const renameEvent = calendarAction({
  id: 'calendar_rename',
  about: 'Give an event another title.',
  sample: 'rename the lunch meeting to Team lunch',
  effect: 'write',
  merges: true,
  gives: 'event',
  slots: { ...WHICH_EVENT, title: { type: 'text', about: 'the new title' } },
  examples: [
    `(rename|retitle) [{name}] ${ONE_EVENT} (to|as) {title}`,
    `rename {name} (in|on) my [{calendar}] ${CALENDAR} to {title}`,
    '(rename|retitle) {item} [to {title}]',
    'rename [whole|entire] [{name}] series to {title}',
    'change the (title|name) of {item} to {title}',
  ],
  vague: [
    '(rename|retitle) {name} [to {title}]',
    'rename {when} [{name}] to {title}',
    'change the (title|name) of {name} to {title}',
  ],
  isLikely: ({ name, when }) => isOccasion(name) || when !== undefined,
  missing: ({ name, item, when, which, title }) =>
    !(name || item || when || which) ? WHICH : title ? undefined : { slot: 'title', question: 'What shall it be called?' },
  promise: ({ name }) => (name ? `rename “${name}” in your calendar` : 'rename it in your calendar'),
  async run({ title = '', ...values }, _, run, accounts): Promise<Answer> {
    const picked = await pick(run, accounts, values, { verb: 'rename', done: 'renamed' });
    if ('markdown' in picked) return picked;
    const [event] = picked.events;
    refuseOthers(event, 'changes');
    const scope = scopeOf(run, event, values);
    const change = await event.account.app.change(event.account.run, event, { title }, scope);
    const shown = { 'New title': title, Guests: toldLabel(event.guests.length, change.tells) };
    const saying = { summary: 'Rename an event', rows: shown, undoing: 'give the event its old title' };
    await apply(event, scope, change, saying, picked.careful || event.guests.length > 0);
    run.focus = itemOf({ ...event, title });
    return {
      markdown: md`Renamed ${subject(event, scope)} to ${scope === 'one' ? eventLabel({ ...event, title }, run.now) : title}.`,
    };
  },
});
