import type { Item, NewItem } from './slots.ts';

/** One line of a list. */
export interface Row {
  item: Item;
  line: string;
  /** The same for the same thing in every answer. */
  key: string;
  /** When it starts, if it is a meeting. */
  at?: number;
}

/** A row as an action gives it. Without a `key`, its item's id is that. */
export type NewRow = Omit<Row, 'item' | 'key'> & { item: NewItem | Item; key?: string };
