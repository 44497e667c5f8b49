import { clipped } from '../../core/text/plain.ts';
import type { Answer, Missing } from '../action.ts';
import { addressesOf, personLabel } from '../people.ts';
import type { Person } from '../run.ts';
import type { Item } from '../slots.ts';
import { fetched } from './attachments.ts';
import { datedLabel, type Filters, hasFilter, ITEM, itemOf, MAIL, mailMeant, NEWEST, peopleLabel, WHICH } from './find.ts';
import { type Mail, mailAction, type WholeMail } from './mail.ts';
import { post, WRITING, writingExamples } from './outgoing.ts';

const REPLY = '(reply|respond|write back|get back)';
const MOST_SHOWN = 3000;
const ONE_MAIL = { ...WHICH, item: { ...ITEM, implied: true }, newest: NEWEST } as const;

const prefixed = (prefix: string, subject: string): string =>
  subject.toLowerCase().startsWith(prefix.toLowerCase()) ? subject : `${prefix} ${subject}`;

function missingMail(values: Filters & { item?: Item; newest?: string }): Missing | undefined {
  return values.item || values.newest || hasFilter(values)
    ? undefined
    : { slot: 'from', question: 'Which mail? Say whom it is from.' };
}

/** An answer to the owner's own mail goes to those who got it. */
function answeredBy({ own, from, replyTo, to, cc }: WholeMail, everyone: boolean, self = ''): { to: Person[]; cc: Person[] } {
  const first = own ? to : replyTo.length > 0 ? replyTo : [from];
  const others = (everyone ? [...to, ...cc] : []).filter(({ address }) => address.toLowerCase() !== self.toLowerCase());
  return { to: first, cc: others };
}

export const replyToMail = mailAction({
  id: 'mail_reply',
  about: 'Reply to a mail in its thread, or save the reply as a draft.',
  sample: 'reply to Kim saying TEXT',
  effect: 'write',
  gives: 'mail',
  slots: {
    ...ONE_MAIL,
    everyone: { type: 'choice', sets: true, about: 'reply to all', choices: { everyone: 'all,everyone,everybody' } },
    ...WRITING,
  },
  examples: [
    `${REPLY} [to {everyone}] [to {item}|on {item}] [${MAIL.slice(1, -1)}]`,
    `${REPLY} to {from} [${MAIL.slice(1, -1)}]`,
    `(reply to|answer) the [{newest}] ${MAIL} [from {from}] [about {topic}]`,
    'answer ({item}|{from} email|{from} mail)',
    '(send|write|draft) (a reply|an answer|a response) [to {item}|to {from}]',
    'reply [to {item}|to {from}] (that|with|and tell them|and tell her|and tell him|telling them|asking) {text}',
    ...writingExamples('reply to {from}'),
  ],
  also: 'quick short',
  missing: (values) => missingMail(values) ?? (values.text ? undefined : { slot: 'text', question: 'What shall the reply say?' }),
  promise: ({ from, draft }) => (draft ? 'save the reply as a draft' : `reply${from ? ` to ${from.join(' and ')}` : ''}`),
  async run(values, app, run): Promise<Answer> {
    // "Reply to Kim" is about the last that Kim wrote, if there is only one Kim.
    const isSettled = (mails: Mail[]): boolean =>
      new Set(mails.map(({ thread, from }) => (values.topic || !values.from ? thread : from.address.toLowerCase()))).size === 1;
    const mail = await app.whole(run, await mailMeant(run, app, values, isSettled));
    if (mail.own === 'draft') run.fail(`“${mail.subject}” is a draft of yours. Say “send it” to send it.`);
    const { text = '', everyone } = values;
    run.focus = itemOf(mail);
    // Its sender chose the addresses and the subject.
    run.takeCare();
    return post(run, app, values, {
      what: everyone ? 'a reply to all' : 'a reply',
      ...answeredBy(mail, everyone !== undefined, run.account?.label),
      subject: prefixed('Re:', mail.subject),
      text,
      answers: mail,
      shown: { Text: text, 'In reply to': datedLabel(mail, run) },
    });
  },
});

export const forwardMail = mailAction({
  id: 'mail_forward',
  about: 'Forward a mail, with its attachments.',
  sample: 'forward the last email from Kim to ada@example.org',
  effect: 'write',
  gives: 'mail',
  slots: {
    ...ONE_MAIL,
    to: { type: 'person', many: true, sets: true, about: 'whom it goes to, by name or address' },
    ...WRITING,
    text: { ...WRITING.text, about: 'a note to put above it' },
  },
  examples: [
    `(forward|fwd|pass) [{item}] [${MAIL.slice(1, -1)}] [on] to {to}`,
    `send {item} [${MAIL.slice(1, -1)}] [on] to {to}`,
    `(forward|fwd) [{item}|{from}] [${MAIL.slice(1, -1)}]`,
    `forward the [{newest}] ${MAIL} [from {from}] [about {topic}] [to {to}]`,
    'forward to {to} (with the note|with a note|with) {text}',
    ...writingExamples('forward to {to}'),
  ],
  vague: ['send the {topic} (email|mail) to {to}'],
  missing: ({ to, ...which }) =>
    missingMail(which) ?? (to ? undefined : { slot: 'to', question: 'To whom? Give a name or an address.' }),
  promise: ({ to }) => `forward the mail${to ? ` to ${to.join(' and ')}` : ''}`,
  async run(values, app, run): Promise<Answer> {
    const { to: names, ...which } = values;
    const to = await addressesOf(run, 'to', names);
    const mail = await app.whole(run, await mailMeant(run, app, which));
    if (mail.text === undefined) run.fail(`I can’t read all of “${mail.subject}”, so please forward it from your mailbox.`);
    const heading = Object.entries({
      From: personLabel(mail.from),
      Date: mail.date.toRFC2822(),
      Subject: mail.subject,
      To: peopleLabel(mail.to),
      Cc: peopleLabel(mail.cc),
    }).flatMap(([name, value]) => (value ? `${name}: ${value}` : []));
    const quoted = [...heading, '', mail.text].join('\n');
    const rest = quoted.length > MOST_SHOWN ? ` (and its other ${quoted.length - MOST_SHOWN} characters)` : '';
    run.focus = itemOf(mail);
    run.takeCare();
    return post(run, app, values, {
      what: 'a mail on',
      to,
      subject: prefixed('Fwd:', mail.subject),
      text: [values.text, `---------- Forwarded message ----------\n${quoted}`].filter(Boolean).join('\n\n'),
      files: await fetched(run, app, mail, mail.attachments, true),
      answers: mail,
      shown: { Note: values.text, Forwards: clipped(quoted, MOST_SHOWN) + rest },
    });
  },
});
