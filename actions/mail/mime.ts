export interface Outgoing {
  to: readonly string[];
  cc?: readonly string[];
  bcc?: readonly string[];
  subject: string;
  text: string;
  /** The mail in whose thread it belongs. */
  answers?: { thread: string; references: readonly string[] };
}

const LONGEST_LINE = 998;
const MOST_REFERENCES = 20;

/** One address, and nothing that a header could take for a second. */
export const isAddress = (text: string): boolean => /^[^\s\p{Cc}<>(),;:@"\\[\]]+@[^\s\p{Cc}<>(),;:@"\\[\]]+$/u.test(text);

const base64 = (text: string): string => Buffer.from(text).toString('base64');
const oneLine = (text: string): string => text.replace(/[\s\p{Cc}]+/gu, ' ');

/** A plain-text mail (RFC 5322), as readable as the format allows, since a card may show it. No value can start a header. */
export function mimeOf({ to, cc = [], bcc = [], subject, text, answers }: Outgoing): string {
  const title = oneLine(subject);
  const isPlain = /^[ -~]{0,900}$/.test(title) && !title.includes('=?');
  const encodedWords = (title.match(/.{1,10}/gu) ?? []).map((part) => `=?UTF-8?B?${base64(part)}?=`);
  const lines = text.split(/\r\n?|\n/);
  const fits = lines.every((line) => Buffer.byteLength(line) <= LONGEST_LINE && !line.includes('\0'));
  const references = answers?.references.slice(-MOST_REFERENCES) ?? [];
  const recipients = Object.entries({ To: to, Cc: cc, Bcc: bcc }).filter(([, addresses]) => addresses.length > 0);
  return [
    ...recipients.map(([header, addresses]) => `${header}: ${addresses.map(oneLine).join(',\r\n ')}`),
    `Subject: ${isPlain ? title : encodedWords.join('\r\n ')}`,
    ...(references.length > 0 ? [`In-Reply-To: ${references.at(-1)}`, `References: ${references.join('\r\n ')}`] : []),
    'MIME-Version: 1.0',
    'Content-Type: text/plain; charset=UTF-8',
    `Content-Transfer-Encoding: ${fits ? '8bit' : 'base64'}`,
    '',
    ...(fits ? lines : (base64(lines.join('\r\n')).match(/.{1,76}/g) ?? [])),
  ].join('\r\n');
}
