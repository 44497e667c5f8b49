import { md } from '../../core/text/markdown.ts';
import type { Answer } from '../action.ts';
import { addressesOf } from '../people.ts';
import { calendarAction, type Found } from './calendar.ts';
import { apply, ONE_EVENT, refuseOthers, subject, WHICH, WHICH_EVENT } from './edit.ts';
import { CALENDAR, eventLabel, isOccasion, itemOf } from './events.ts';
import { guestNews, guestRow } from './guests.ts';
import { pick, scopeOf } from './pick.ts';

export const inviteGuests = calendarAction({
  id: 'calendar_invite',
  about: 'Invite people to an event that exists.',
  sample: 'invite kim@example.org to the lunch meeting',
  effect: 'write',
  merges: true,
  gives: 'event',
  slots: { guests: { type: 'person', many: true, sets: true, about: 'names or addresses' }, ...WHICH_EVENT },
  examples: [
    `invite {guests} to [{name}] ${ONE_EVENT}`,
    `invite {guests} to {name} (in|on) my [{calendar}] ${CALENDAR}`,
    '(invite|add) {guests} to {item}',
    'add {guests} as a (guest|guests|attendee|attendees) to {name}',
  ],
  vague: ['invite {guests} [to {name}]', 'invite {guests} to {when} [{name}]'],
  isLikely: ({ name, when, item }) => isOccasion(name) || (when ?? item) !== undefined,
  also: 'too also as well',
  missing: ({ name, item, when, which, guests }) =>
    !guests ? { slot: 'guests', question: 'Whom shall I invite?' } : name || item || when || which ? undefined : WHICH,
  promise: ({ name }) => (name ? `invite them to “${name}”` : 'invite them'),
  async run(values, _, run, accounts): Promise<Answer> {
    const picked = await pick(run, accounts, values, { verb: 'invite them to', done: 'changed' });
    if ('markdown' in picked) return picked;
    const [event] = picked.events;
    refuseOthers(event, 'guests');
    run.focus = itemOf(event);
    const listed = new Set([...event.guests, event.organiser].map((person) => person?.address.toLowerCase()));
    const guests = (await addressesOf(run, 'guests', values.guests)).filter(({ address }) => !listed.has(address.toLowerCase()));
    if (guests.length === 0) return { markdown: md`They are on the guest list already: ${eventLabel(event, run.now)}.` };
    const scope = scopeOf(run, event, values);
    const change = await event.account.app.change(event.account.run, event, { guests }, scope);
    const saying = {
      summary: 'Add guests to an event',
      rows: guestRow(guests, change.tells),
      undoing: 'take those guests off again',
    };
    const { told } = await apply(event, scope, change, saying, picked.careful);
    const label = scope === 'one' ? eventLabel(event, run.now) : `Every ${event.title}`;
    return { markdown: md`${label}. ${guestNews(guests, told)}` };
  },
});

const INVITATION = '(invitation|invite|meeting|event)';
const REPLIED = { accepted: 'Accepted', declined: 'Declined', maybe: 'Said maybe to' };

export const answerInvitation = calendarAction({
  id: 'calendar_respond',
  about: 'Accept or decline an invitation, or say maybe.',
  sample: 'accept the lunch invitation',
  effect: 'write',
  merges: true,
  gives: 'event',
  slots: {
    answer: {
      type: 'choice',
      sets: true,
      about: 'the owner’s answer',
      choices: {
        accepted: 'accept,yes',
        declined: "decline,no,reject,turn down,can't make,cannot make,I can't make",
        maybe: 'maybe,tentative,tentatively accept',
      },
    },
    ...WHICH_EVENT,
    // "The invitation" need not be the event that was shown last.
    item: { ...WHICH_EVENT.item, implied: undefined },
  },
  examples: [
    `(accept|decline|reject|turn down|tentatively accept) [{name}] ${INVITATION}`,
    `(accept|decline) ${INVITATION} (to|for|from|with) {name}`,
    '(accept|decline|reject|turn down|tentatively accept) {item}',
    '(accept|decline) [whole|entire] {name} series',
    'rsvp [{answer}] [to|for] ({name}|{item})',
    '(say|answer|respond|reply) {answer} to {item}',
    `(say|answer|respond|reply) {answer} to [{name}] ${INVITATION}`,
  ],
  vague: [
    '(accept|decline|reject|turn down|tentatively accept) [{when}] {name}',
    '(accept|decline) {when}',
    "(can't|cannot|I can't) make {name}",
    'maybe (to|for) {name}',
    '(say|answer|respond) {answer} to {name}',
  ],
  isLikely: ({ name, when }) => (isOccasion(name) && !/\bcalls?$/i.test(name ?? '')) || when !== undefined,
  missing: ({ answer }) => (answer ? undefined : { slot: 'answer', question: 'Shall I accept, decline, or say maybe?' }),
  promise: ({ name }) => (name ? `answer the invitation to “${name}”` : 'answer the invitation'),
  async run({ answer = 'accepted', ...values }, _, run, accounts): Promise<Answer> {
    // "The invitation" is one that waits for an answer.
    const fits = (event: Found): boolean => Boolean(values.name || values.when) || event.answer === 'not answered';
    const picked = await pick(run, accounts, values, { verb: 'answer', done: 'answered', fits });
    if ('markdown' in picked) return picked;
    const [event] = picked.events;
    const label = eventLabel(event, run.now);
    run.focus = itemOf(event);
    if (!event.answer) {
      const why = event.organiser ? 'This account’s address is not among its guests' : 'It is your own event';
      return { markdown: md`${label}. ${why}, so there is no invitation to answer.` };
    }
    const scope = scopeOf(run, event, values);
    if (event.answer === answer && scope === 'one') return { markdown: md`That is your answer already: ${label}.` };
    const change = await event.account.app.change(event.account.run, event, { answer }, scope);
    const organiser = event.organiser?.name ?? event.organiser?.address ?? 'The organiser';
    const shown = {
      Answer: answer,
      Organiser: `${organiser}${change.tells ? '' : ' (not told, since this server sends no mail)'}`,
    };
    const saying = { summary: 'Answer an invitation', rows: shown, undoing: 'take back your answer' };
    const { told } = await apply(event, scope, change, saying, picked.careful);
    const news = told ? '' : ` ${organiser} was not told, since this server sent no mail.`;
    return { markdown: md`${REPLIED[answer]} ${scope === 'one' ? label : subject(event, scope)}.${news}` };
  },
});
