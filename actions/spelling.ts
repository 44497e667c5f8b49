import { distance } from 'fastest-levenshtein';

const sorted = (word: string): string => [...word].sort().join('');
const consonants = (word: string): string => word.replace(/[aeiou]/g, '');

/** Whether `typed` is a slip of the fingers for `right`. Short words have too many neighbours for more than swapped letters. */
export function slipOf(typed: string, right: string): boolean {
  if (typed === right || typed[0] !== right[0] || right.length < 4 || Math.abs(typed.length - right.length) > 2) return false;
  const edits = distance(typed, right);
  if (edits === 1) return right.length >= 6 || (right.length === 5 && typed.length !== 5);
  if (edits > 2) return false;
  return (
    sorted(typed) === sorted(right) ||
    (right.length >= 7 && consonants(typed).replace(/(.)\1/g, '$1') === consonants(right).replace(/(.)\1/g, '$1'))
  );
}
