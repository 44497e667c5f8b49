import { keysOf, type Sentence, trimEnd, unquote } from './words.ts';

/** Words that may name an account. `to` is exclusive. */
export interface AccountClause {
  from: number;
  to: number;
  part: string;
  /** "using my work account" can mean nothing else, while "my work calendar" names an account only if there is such a one. */
  certain: boolean;
}

const LEADS = new Set(keysOf('on in from with using for as via'));
const DETERMINERS = new Set(keysOf('my the our'));
/** Further in, such words are more likely part of a title or a message. */
const NEAR = 12;

export function accountClauses({ text, words, from, to }: Sentence): AccountClause[] {
  const key = (at: number): string => words[at]?.key ?? '';
  const said = (start: number, end: number): string => {
    const part = text.slice(words[start]?.start, words[end - 1]?.end);
    return words[start]?.quoted ? unquote(part) : trimEnd(part, '.,;:!?');
  };
  const clauses: AccountClause[] = [];
  for (let at = from; at < to; at++) {
    if (at >= from + NEAR && at < to - NEAR) continue;
    if (LEADS.has(key(at))) {
      const start = DETERMINERS.has(key(at + 1)) ? at + 2 : at + 1;
      const noun = [1, 2, 3].map((length) => start + length).find((end) => key(end) === 'account');
      if (noun) clauses.push({ from: at, to: noun + 1, part: said(start, noun), certain: true });
      else if (key(start) === 'account' && start + 1 < to) {
        clauses.push({ from: at, to: start + 2, part: said(start + 1, start + 2), certain: true });
      } else if (start < to && (at === from || start === to - 1)) {
        clauses.push({ from: at, to: start + 1, part: said(start, start + 1), certain: false });
      }
    }
    if (key(at) === 'my' && at + 2 < to) clauses.push({ from: at + 1, to: at + 2, part: said(at + 1, at + 2), certain: false });
  }
  return clauses.slice(0, 4);
}

/** The accounts that a part of a label could mean. A whole label is never ambiguous; an uncertain part must be whole words. */
export function accountsNamed<T extends { label: string }>(accounts: readonly T[], part: string, certain = true): T[] {
  const fold = (text: string): string => text.normalize('NFKC').toLowerCase().trim();
  const spaced = (text: string): string => ` ${fold(text).replace(/[^\p{L}\p{N}]+/gu, ' ')} `;
  if (!fold(part)) return [];
  const exact = accounts.filter(({ label }) => fold(label) === fold(part));
  if (exact.length > 0) return exact;
  return accounts.filter(({ label }) => (certain ? fold(label).includes(fold(part)) : spaced(label).includes(spaced(part))));
}

/** "my work GitHub account" names the account "work", and "my GitHub account" names none. */
export function withoutAppName(part: string, label: string): string {
  const name = keysOf(label);
  return part
    .split(/\s+/)
    .filter((word) => !name.includes(keysOf(word)[0] ?? ''))
    .join(' ');
}
