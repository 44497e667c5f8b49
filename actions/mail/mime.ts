import type { BodyPart, FileRef } from '../../core/files.ts';
import { digest } from '../../core/ids.ts';

export interface Outgoing {
  to: readonly string[];
  cc?: readonly string[];
  bcc?: readonly string[];
  subject: string;
  text: string;
  files?: readonly FileRef[];
  /** The mail in whose thread it belongs. */
  answers?: { thread: string; references: readonly string[] };
}

const LONGEST_LINE = 998;
const MOST_REFERENCES = 20;

/** One address, and nothing that a header could take for a second. */
export const isAddress = (text: string): boolean => /^[^\s\p{Cc}<>(),;:@"\\[\]]+@[^\s\p{Cc}<>(),;:@"\\[\]]+$/u.test(text);

const base64 = (text: string): string => Buffer.from(text).toString('base64');
const oneLine = (text: string): string => text.replace(/[\s\p{Cc}]+/gu, ' ');

/** Parts between a boundary that none of their texts can hold. */
export function multipart(subtype: string, parts: readonly BodyPart[][]): { type: string; parts: BodyPart[] } {
  const boundary = digest(JSON.stringify(parts)).slice(0, 40);
  const framed = parts.flatMap((part) => [`--${boundary}\r\n`, ...part, '\r\n']);
  return { type: `multipart/${subtype}; boundary=${boundary}`, parts: [...framed, `--${boundary}--\r\n`] };
}

function textPart(text: string): string {
  const lines = text.split(/\r\n?|\n/);
  const fits = lines.every((line) => Buffer.byteLength(line) <= LONGEST_LINE && !line.includes('\0'));
  return [
    'Content-Type: text/plain; charset=UTF-8',
    `Content-Transfer-Encoding: ${fits ? '8bit' : 'base64'}`,
    '',
    ...(fits ? lines : (base64(lines.join('\r\n')).match(/.{1,76}/g) ?? [])),
  ].join('\r\n');
}

function filePart(file: FileRef): BodyPart[] {
  // RFC 2231: in pieces, so that no line is too long.
  const pieces = (file.name.match(/.{1,20}/gu) ?? []).map(
    (piece, at) =>
      `filename*${at}*=${at === 0 ? "UTF-8''" : ''}${Buffer.from(piece).toString('hex').toUpperCase().replace(/../g, '%$&')}`,
  );
  const name = /^[ !#-[\]-~]+$/.test(file.name) && !file.name.includes('=?') ? `filename="${file.name}"` : pieces.join(';\r\n ');
  // RFC 2046 lets no such type be in base64.
  const type = /^(?:message|multipart)\//.test(file.type) ? 'application/octet-stream' : file.type;
  const head = [`Content-Type: ${type}`, `Content-Disposition: attachment;\r\n ${name}`, 'Content-Transfer-Encoding: base64'];
  return [`${head.join('\r\n')}\r\n\r\n`, { file, as: 'base64' }];
}

/** A mail of plain text (RFC 5322), as readable as the format allows. No value can start a header. */
export function mimeOf({ to, cc = [], bcc = [], subject, text, files = [], answers }: Outgoing): BodyPart[] {
  const title = oneLine(subject);
  const isPlain = /^[ -~]{0,900}$/.test(title) && !title.includes('=?');
  const encodedWords = (title.match(/.{1,10}/gu) ?? []).map((part) => `=?UTF-8?B?${base64(part)}?=`);
  const references = answers?.references.slice(-MOST_REFERENCES) ?? [];
  const recipients = Object.entries({ To: to, Cc: cc, Bcc: bcc }).filter(([, addresses]) => addresses.length > 0);
  const head = [
    ...recipients.map(([header, addresses]) => `${header}: ${addresses.map(oneLine).join(',\r\n ')}`),
    `Subject: ${isPlain ? title : encodedWords.join('\r\n ')}`,
    ...(references.length > 0 ? [`In-Reply-To: ${references.at(-1)}`, `References: ${references.join('\r\n ')}`] : []),
    'MIME-Version: 1.0\r\n',
  ].join('\r\n');
  if (files.length === 0) return [head + textPart(text)];
  const { type, parts } = multipart('mixed', [[textPart(text)], ...files.map(filePart)]);
  return [`${head}Content-Type: ${type}\r\n\r\n`, ...parts];
}
