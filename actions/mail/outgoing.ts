import { fileLabel } from '../../core/files.ts';
import { md } from '../../core/text/markdown.ts';
import type { Answer } from '../action.ts';
import { rows } from '../layout.ts';
import { addressesOf } from '../people.ts';
import type { Person, Run } from '../run.ts';
import type { Slot, ValuesOf } from '../slots.ts';
import { peopleLabel } from './find.ts';
import type { MailApp } from './mail.ts';
import { isAddress, type Outgoing } from './mime.ts';

const SAYING = '(saying|saying that|that says|say|to say|and say|and write|with the text|with the message|with the body)';
export const SENT = { cannot: 'A mail that has been sent can’t be taken back.' };

/** What every mail that the owner writes may have. */
export const WRITING = {
  cc: { type: 'person', many: true, sets: true, about: 'cc, by name or address' },
  bcc: { type: 'person', many: true, sets: true, about: 'bcc, by name or address' },
  text: { type: 'message', about: 'the whole text', laterLines: true },
  attach: { type: 'source', wants: 'file', about: 'files to attach' },
  draft: {
    type: 'choice',
    sets: true,
    about: 'save it and do not send it',
    choices: { draft: "draft,as a draft,don't send it,don't send it yet,do not send it,do not send it yet,without sending it" },
  },
} as const satisfies Record<string, Slot>;

/** The ways to give those, after a request's first words. */
export function writingExamples(start: string): string[] {
  return [
    `${start} ${SAYING} {text}`,
    `${start} [with] a (note|message) (saying|that says) {text}`,
    `${start} [and|with] (cc {cc}|bcc {bcc})`,
    `${start} [and] (copy|copying|copy in) {cc}`,
    `${start} cc {cc} [and] bcc {bcc}`,
    `${start} saying {text} [and|with] (cc {cc}|bcc {bcc})`,
    `${start} saying {text} [but|and] {draft}`,
    `${start} [saying {text}] (and attach|attach|attaching|with the attachment) {attach}`,
    `${start} with {attach} [attached]`,
  ];
}

interface Letter extends Pick<Outgoing, 'subject' | 'text' | 'files' | 'answers'> {
  /** "an email", "a reply". */
  what: string;
  to: Person[];
  cc?: Person[];
  /** What the card shows in place of the text. */
  shown?: Record<string, string | undefined>;
}

/** Sends the mail, or saves it as a draft, on one card. */
export async function post(run: Run, app: MailApp, values: ValuesOf<typeof WRITING>, letter: Letter): Promise<Answer> {
  const { what, to, subject, text, answers, shown = { Text: text } } = letter;
  const files = [...(letter.files ?? []), ...(values.attach?.files ?? [])];
  const seen = new Set<string>();
  const once = (people: Person[]): Person[] =>
    people.filter(({ address }) => !seen.has(address.toLowerCase()) && seen.add(address.toLowerCase()));
  const lists = [
    to,
    [...(letter.cc ?? []), ...(await addressesOf(run, 'cc', values.cc))],
    await addressesOf(run, 'bcc', values.bcc),
  ].map(once);
  const odd = lists.flat().find(({ address }) => !isAddress(address));
  if (odd) run.fail(`“${odd.address || odd.name}” is no address that I can write to, so I sent nothing.`);
  const [mainly = [], cc = [], bcc = []] = lists.map((people) => people.map(({ address }) => address));
  const [To, Cc, Bcc] = lists.map(peopleLabel);
  const mail = { to: mainly, cc, bcc, subject, text, files, answers };
  const details = rows({
    To,
    Cc,
    Bcc,
    Subject: subject,
    ...shown,
    Attached: files.map(fileLabel).join(', '),
    'Taken from': values.attach?.from,
  });
  const people = [...mainly, ...cc, ...bcc].join(', ');
  if (!values.draft) {
    await run.write({ summary: `Send ${what}`, details }, [app.send(mail)]);
    run.undoWith(SENT);
    return {
      markdown: md`Sent “${subject}” to ${people}${files.length > 0 ? `, with ${files.map(({ name }) => name).join(', ')}` : ''}.`,
    };
  }
  const [answer] = await run.write({ summary: 'Save a draft, and send nothing', details }, [app.draft(mail)]);
  const made = app.drafted(answer);
  run.focus = { kind: 'mail', id: made.mail, label: `${subject}, to ${To}` };
  run.undoWith({
    summary: 'Delete a draft',
    details: rows({ To, Subject: subject }),
    calls: [app.deleteDraft(made.draft)],
    markdown: md`Deleted the draft “${subject}”.`,
  });
  return { markdown: md`Saved “${subject}”, to ${people}, in your drafts. Nothing was sent.` };
}
