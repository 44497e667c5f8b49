import { DateTime } from 'luxon';
import { headerOf, type Mailbox } from '../../../dev/servers/google/gmail-mailbox.ts';
import { googleSamples } from '../../../dev/servers/google/samples.ts';

export const ZONE = 'Pacific/Auckland';
export const ME = 'testuser@gmail.com';
export const KIM = 'Kim Ito <kim@example.org>';
export const NOOR = '"Haddad, Noor" <noor@example.org>';

export const noMail = () => ({ ...googleSamples(), mail: [] });

/** Adds mails, each a minute later than the one before, on the day before the world's. */
export function postman(box: Mailbox, now: number) {
  let minutes = 0;
  return (from: string, subject: string, more: object = {}) =>
    box.add({
      from,
      subject,
      text: `About ${subject}.`,
      date: DateTime.fromMillis(now).minus({ days: 1 }).plus({ minutes: minutes++ }).toISO()!,
      ...more,
    });
}

export const lastOf = (box: Mailbox) => {
  const mail = box.mails.at(-1)!;
  const [to, cc, bcc, subject] = ['to', 'cc', 'bcc', 'subject'].map((name) => headerOf(mail, name));
  return { ...mail, to, cc, bcc, subject, text: mail.text?.trimEnd() };
};
