import { md } from '../../core/markdown.ts';
import type { Answer } from '../action.ts';
import { rows } from '../layout.ts';
import { mailAction } from './mail.ts';

const START = '(send|write|compose|start|create|prepare|draft|shoot|drop)';

export const sendMail = mailAction({
  id: 'mail_send',
  about: 'Send a mail, or save it as a draft.',
  sample: 'send an email to ada@example.org about SUBJECT saying TEXT',
  effect: 'write',
  slots: {
    to: { type: 'email', many: true, about: 'the addresses to send it to' },
    person: { type: 'person', about: 'whom it is for, where the address is not known' },
    cc: { type: 'email', many: true, about: 'cc' },
    bcc: { type: 'email', many: true, about: 'bcc' },
    subject: { type: 'text', about: 'the subject' },
    text: { type: 'message', about: 'the whole text', laterLines: true },
    draft: {
      type: 'choice',
      about: 'save it and do not send it',
      choices: { draft: "draft,as a draft,don't send it,don't send it yet,do not send it,do not send it yet,without sending it" },
    },
  },
  examples: [
    `${START} [a new] (email|mail) [to {to}|for {to}]`,
    `${START} (email|mail) (to|for) {person}`,
    '(email|mail|write to) {to}',
    'email {to} (about|asking about|regarding|re|titled|subject|with subject|with the subject) {subject}',
    '(new|open a new) (email|mail) to ({to}|{person})',
    'email about {subject} (to {to}|and cc {cc}|with cc {cc}|but {draft}|and {draft})',
    '(send|write|shoot|drop) ({to}|{person}) an (email|mail)',
    '(send|write|draft) a (message|note) to {to}',
    '(create|save|start|write) a draft [email] [to {to}]',
    'email {to} about {subject} (saying|that says|say|body|with the text|with the body|with the message) {text}',
    'email {to} (that|saying|saying that|asking|to say|and say|and write|and ask them|and ask her|and ask him|and tell them|and tell her|and tell him|telling them) {text}',
    'email {to} [and|with] cc {cc} [and] [bcc {bcc}]',
    'email {to} [and] (copy|copying|copy in) {cc}',
    'email {to} saying {text} [and|with] (cc {cc}|bcc {bcc})',
    'email {to} saying {text} [but|and] {draft}',
  ],
  vague: ['email {person}'],
  isLikely: () => true,
  also: 'quick short',
  missing: ({ to, person, subject, text }) => {
    if (!to) return { slot: 'to', question: person ? `What is the address of “${person}”?` : 'To which address?' };
    if (!subject) return { slot: 'subject', question: 'What is the subject?' };
    return text ? undefined : { slot: 'text', question: 'What shall it say?' };
  },
  promise: ({ to, person, draft }) =>
    draft ? 'save the draft' : `send the email${to || person ? ` to ${to?.join(' and ') ?? person}` : ''}`,
  async run({ to = [], cc = [], bcc = [], subject = '', text = '', draft }, app, run): Promise<Answer> {
    const mail = { to, cc, bcc, subject, text };
    const details = rows({ To: to.join(', '), Cc: cc.join(', '), Bcc: bcc.join(', '), Subject: subject, Text: text });
    const summary = draft ? 'Save a draft, and send nothing' : 'Send an email';
    await run.write({ summary, details }, [draft ? app.draft(mail) : app.send(mail)]);
    const people = [...to, ...cc, ...bcc].join(', ');
    return {
      markdown: draft
        ? md`Saved “${subject}”, to ${people}, in your drafts. Nothing was sent.`
        : md`Sent “${subject}” to ${people}.`,
    };
  },
});
