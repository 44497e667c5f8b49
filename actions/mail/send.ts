import { md } from '../../core/text/markdown.ts';
import { clipped } from '../../core/text/plain.ts';
import type { Answer } from '../action.ts';
import { rows } from '../layout.ts';
import { addressesOf } from '../people.ts';
import { ITEM, mailMeant, NEWEST, PLACES, peopleLabel, WHICH } from './find.ts';
import { mailAction } from './mail.ts';
import { post, SENT, WRITING, writingExamples } from './outgoing.ts';

const START = '(send|write|compose|start|create|prepare|draft|shoot|drop)';
const MOST_SHOWN = 4000;

/** One short line that goes out now is its own subject. A draft is to be worked on, so it gets a real one. */
const isNote = (text = ''): boolean => /^.{1,60}$/.test(text);

export const sendMail = mailAction({
  id: 'mail_send',
  about: 'Send a mail, or save it as a draft.',
  sample: 'send an email to ada@example.org about SUBJECT saying TEXT',
  effect: 'write',
  slots: {
    to: { type: 'person', many: true, about: 'whom it is for, by name or address' },
    address: { type: 'email', many: true, about: 'more addresses to send it to' },
    subject: { type: 'text', about: 'the subject' },
    ...WRITING,
  },
  examples: [
    `${START} [a new] (email|mail) [to {to}|for {to}]`,
    '(email|mail) {to}',
    'write to {address}',
    'email {to} (about|asking about|regarding|re|titled|subject|with subject|with the subject) {subject}',
    '(new|open a new) (email|mail) to {to}',
    'email about {subject} (to {to}|and cc {cc}|with cc {cc}|but {draft}|and {draft})',
    '(send|write|shoot|drop) {to} an (email|mail)',
    '(send|write|draft) a (message|note) to {address}',
    '(create|save|start|write) a draft [email] [to {to}]',
    'email {to} about {subject} (saying|that says|say|body|with the text|with the body|with the message) {text}',
    'email {to} (that|asking|and ask them|and ask her|and ask him|and tell them|and tell her|and tell him|telling them) {text}',
    '(email|mail|send) {attach} to {to}',
    'attach {attach} [to an email|to a new email] [to {to}]',
    ...writingExamples('email {to}'),
  ],
  also: 'quick short',
  missing: ({ to, address, subject, text, attach, draft }) => {
    if (!to && !address) return { slot: 'to', question: 'To whom? Give a name or an address.' };
    if (attach) return undefined;
    if (!subject && (draft || !isNote(text))) return { slot: 'subject', question: 'What is the subject?' };
    return text ? undefined : { slot: 'text', question: 'What shall it say?' };
  },
  promise: ({ to = [], address = [], draft }) =>
    draft ? 'save the draft' : ['send the email', [...to, ...address].join(' and ')].filter(Boolean).join(' to '),
  async run(values, app, run): Promise<Answer> {
    const { attach, text = '' } = values;
    const subject = values.subject ?? attach?.files?.map(({ name }) => name).join(', ') ?? text;
    const to = [...(await addressesOf(run, 'to', values.to)), ...(await addressesOf(run, 'address', values.address))];
    return post(run, app, values, { what: 'an email', to, subject, text });
  },
});

export const sendDraft = mailAction({
  id: 'mail_send_draft',
  about: 'Send a mail that is among the drafts.',
  sample: 'send my last draft',
  effect: 'write',
  slots: { item: { ...ITEM, about: 'the draft', implied: true }, to: PLACES.to, topic: WHICH.topic, newest: NEWEST },
  examples: ['send {item} [draft] [off]', 'send [the|my] [{newest}] draft [to {to}|about {topic}]', 'send draft {item}'],
  promise: () => 'send the draft',
  async run(values, app, run): Promise<Answer> {
    const mail = await app.whole(run, await mailMeant(run, app, { ...values, box: 'drafts' }));
    const draft = mail.own === 'draft' ? await app.draftOf(run, mail.id) : undefined;
    if (!draft)
      return run.fail(`“${mail.subject}” is not among your drafts, so I sent nothing. To pass it on, say “forward it to …”.`);
    const [To, Cc, Bcc] = [mail.to, mail.cc, mail.bcc].map(peopleLabel);
    const Attached = mail.attachments.map(({ name }) => name).join(', ');
    const details = rows({ To, Cc, Bcc, Subject: mail.subject, Text: clipped(mail.text ?? mail.preview, MOST_SHOWN), Attached });
    await run.write({ summary: 'Send a draft', details }, [app.sendDraft(draft)], true);
    run.undoWith(SENT);
    return { markdown: md`Sent “${mail.subject}” to ${peopleLabel([...mail.to, ...mail.cc, ...mail.bcc])}.` };
  },
});
