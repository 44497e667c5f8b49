import type { Item, Slot, Value } from '../../../../actions/slots.ts';
import type { Reader } from './free-text.ts';
import { isSmall } from './lexicon.ts';
import type { Path } from './path.ts';
import type { Span } from './spans.ts';

const LONGEST_SOURCE = 10;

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
  return lists.flatMap(({ to, pointers }): Pointed[] => {
    const meant = pointers.map((each) =>
      heard.itemsFor(each).filter(({ kind, data }) => (slot.of ? kind === slot.of : data?.details)),
    );
    // "issue 2" is that issue, wherever it stands in the list.
    const isOwnNumber = /^\d+$/.test(heard.corrected[at] ?? '') && takesNumber(reader, path);
    if (meant.some(({ length }) => length === 0) || isOwnNumber) return [];
    const items = meant.flat();
    if (pointers[0] !== 'it') return [{ to, value: slot.many ? items : (items[0] as Item) }];
    const asValue = (item: Item): Value => (slot.many ? [item] : item);
    return [{ to, value: asValue(items[0] as Item), among: amongOf(name, items, asValue) }];
  });
}

/** Every way in which the next words name something to take text or a file from. */
export function sourcesAt({ heard }: Reader, { at, skipped }: Path, name: string, slot: Slot): Pointed[] {
  const { words } = heard.sentence;
  // Its "the" or "my" is part of it, and "send me …" asks for the thing itself.
  if (skipped.some((key) => key !== 'please') || words[at]?.key === 'me') return [];
  return words.slice(at, at + LONGEST_SOURCE).flatMap(({ key }, offset) => {
    const to = at + offset + 1;
    const meant = isSmall(key) && offset > 0 ? undefined : heard.sourceIn(at, to, slot.wants);
    if (!meant) return [];
    return { to, value: meant.source, among: amongOf(name, meant.among ?? [], (item) => ({ ...meant.source, items: [item] })) };
  });
}

function takesNumber({ action, grammar }: Reader, { last }: Path): boolean {
  return Object.entries(action.slots).some(
    ([name, { type }]) => type === 'number' && grammar.neighbours.get(name)?.before.has(last),
  );
}
