// Gmail's search box, as far as its help page describes the operators that the bot uses.
import type { Stored } from './gmail-mailbox.ts';

const TERM = /(-?)(?:\{([^}]*)\}|(?:(\w+):)?(?:"([^"]*)"|(\S+)))/g;
const FOLDERS: Record<string, string> = { drafts: 'DRAFT' };

/** Gmail matches whole words, in their order. */
function hasWords(text: string, words: string): boolean {
  const spaced = (some: string): string =>
    ` ${some
      .toLowerCase()
      .match(/[\p{L}\p{N}]+/gu)
      ?.join(' ')} `;
  return spaced(text).includes(spaced(words));
}

function fits(mail: Stored, operator: string | undefined, value: string, labelId: (name: string) => string | undefined): boolean {
  const header = (name: string): string => mail.headers.find((each) => each.name.toLowerCase() === name)?.value ?? '';
  switch (operator) {
    case 'from':
    case 'subject':
      return hasWords(header(operator), value);
    case 'to':
      return hasWords(`${header('to')} ${header('cc')} ${header('bcc')}`, value);
    case 'is':
    case 'in':
    case 'label':
      if (value === 'read') return !mail.labelIds.includes('UNREAD');
      return mail.labelIds.includes(labelId(value) ?? FOLDERS[value] ?? value.toUpperCase());
    case 'has':
      return value === 'attachment' && mail.attachments.length > 0;
    case 'after':
      return mail.date > 1000 * Number(value);
    case 'before':
      return mail.date < 1000 * Number(value);
    default: {
      const names = mail.attachments.map(({ name }) => name);
      return hasWords([...['from', 'to', 'subject'].map(header), mail.text, mail.html, ...names].join(' '), value);
    }
  }
}

export function matches(mail: Stored, query: string, labelId: (name: string) => string | undefined): boolean {
  if (mail.labelIds.includes('TRASH') && !/\bin:trash\b/.test(query)) return false;
  return [...query.matchAll(TERM)].every(([, minus, either, operator, quoted, word]) => {
    const found =
      either === undefined
        ? fits(mail, operator, quoted ?? word ?? '', labelId)
        : either.split(' ').some((each) => fits(mail, undefined, each, labelId));
    return found !== Boolean(minus);
  });
}
