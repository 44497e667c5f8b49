import { likeness } from '../../../../actions/names.ts';
import type { Item, Slot, Value } from '../../../../actions/slots.ts';
import type { Reader } from './free-text.ts';
import { isSmall, kindPointedAt, NOUNS_TOO, QUALIFIERS, SELECTING } from './lexicon.ts';
import type { Path } from './path.ts';
import type { Span } from './spans.ts';
import { typedOf } from './words.ts';

const LONGEST_SOURCE = 10;
const LONGEST_NAME = 3;

type Pointed = Span & Pick<Path, 'among'>;

function amongOf(name: string, items: readonly Item[], asValue: (item: Item) => Value): Path['among'] {
  return items.length > 1
    ? { options: items.map((item) => ({ label: item.label, values: { [name]: asValue(item) } })) }
    : undefined;
}

/** Every way in which the next words point at the last answer's items. */
export function pointedAt(reader: Reader, path: Path, name: string, slot: Slot): Pointed[] {
  const { heard } = reader;
  const { at } = path;
  const lists = slot.many
    ? heard.pointerListsAt(at)
    : heard.pointersAt(at).map(({ to, pointer }) => ({ to, pointers: [pointer] }));
  const asValue = (item: Item): Value => (slot.many ? [item] : item);
  const named = namedAt(reader, at, slot).map(({ to, items }) => ({
    to,
    value: asValue(items[0] as Item),
    among: amongOf(name, items, asValue),
  }));
  const pointed = lists.flatMap(({ to, pointers }): Pointed[] => {
    const meant = pointers.map((each) =>
      heard.itemsFor(each).filter(({ kind, data }) => (slot.of ? kind === slot.of : data?.details)),
    );
    // "issue 2" is that issue, wherever it stands in the list.
    const isOwnNumber = /^\d+$/.test(heard.corrected[at] ?? '') && takesNumber(reader, path);
    if (meant.some(({ length }) => length === 0) || isOwnNumber) return [];
    const items = meant.flat();
    if (pointers[0] !== 'it') return [{ to, value: slot.many ? items : (items[0] as Item) }];
    return [{ to, value: asValue(items[0] as Item), among: amongOf(name, items, asValue) }];
  });
  return [...pointed, ...named];
}

/** The listed items that "the parcel one" or "the one from Kim" could mean. */
function namedAt({ heard }: Reader, at: number, { of }: Slot): { to: number; items: Item[] }[] {
  const key = (position: number): string => heard.sentence.words[position]?.key ?? '';
  if (key(at - 1) !== 'the') return [];
  const joint = key(at) === 'one' && /^(?:from|about|with)$/.test(key(at + 1)) ? key(at + 1) : undefined;
  const from = joint ? at + 2 + Number(key(at + 2) === 'the') : at;
  const listed = heard.itemsFor('them').filter(({ kind, data }) => (of ? kind === of : data?.details));
  // A mail's label ends in its sender, whose name may be in another's subject.
  const name = ({ label }: Item): string => (joint === 'from' ? (/.*\bfrom (.*)/.exec(label)?.[1] ?? '') : label);
  const found: { to: number; items: Item[] }[] = [];
  for (let end = from + 1; end <= from + LONGEST_NAME; end++) {
    const word = key(end - 1);
    const selects = SELECTING.has(word) || QUALIFIERS.has(word) || heard.pointersAt(end - 1).length > 0 || heard.isTime(end - 1);
    if (isSmall(word) || selects) break;
    // No action looks for an issue by its title, so there the noun will do as well.
    if (!joint && key(end) !== 'one' && kindPointedAt(['that', key(end)]) !== 'issue') continue;
    const { close } = likeness(typedOf(heard.sentence, from, end), listed, { name });
    if (close.length > 0 && (joint || key(end) === 'one' || of === 'issue'))
      found.push({ to: joint ? end : end + 1, items: close });
  }
  return found;
}

/** Every way in which the next words name something to take text or a file from. */
export function sourcesAt({ heard }: Reader, { at, skipped }: Path, name: string, slot: Slot): Pointed[] {
  const { words } = heard.sentence;
  // Its "the" or "my" is part of it, and "send me …" asks for the thing itself.
  if (skipped.some((key) => key !== 'please') || words[at]?.key === 'me') return [];
  return words.slice(at, at + LONGEST_SOURCE).flatMap(({ key }, offset) => {
    const to = at + offset + 1;
    const meant = isSmall(key) && !NOUNS_TOO.has(key) && offset > 0 ? undefined : heard.sourceIn(at, to, slot.wants);
    if (!meant) return [];
    return { to, value: meant.source, among: amongOf(name, meant.among ?? [], (item) => ({ ...meant.source, items: [item] })) };
  });
}

function takesNumber({ action, grammar }: Reader, { last }: Path): boolean {
  return Object.entries(action.slots).some(
    ([name, { type }]) => type === 'number' && grammar.neighbours.get(name)?.before.has(last),
  );
}
