import type { Action } from '../../actions/action.ts';
import type { Choice } from '../../actions/memory.ts';
import type { Item } from '../../actions/slots.ts';
import { parseJson, stringifyJson } from '../../catalog/json.ts';
import type { Store, Tx } from '../../store/store.ts';
import type { Row } from '../../store/tables.ts';
import { listAccounts } from '../accounts/accounts.ts';
import type { Caller } from '../gate/call.ts';
import { lockWorkspace } from '../workspaces.ts';
import type { Found, ItemMemory } from './prepare.ts';

type Entry = Pick<Row<'token_memories'>, 'name' | 'account' | 'content' | 'private'>;

const MOST_ITEMS = 500;
const COUNT = 'count';
const itemName = (number: number): string => `item ${number}`;
const listName = (action: string): string => `list ${action}`;

/** A token's numbers go on counting, so that a call which is repeated for its outcome still means the same item. */
export class TokenMemory implements ItemMemory {
  readonly #store: Store;
  readonly #place: Pick<Caller, 'workspace' | 'conversation'>;

  constructor(store: Store, { workspace, conversation }: Caller) {
    this.#store = store;
    this.#place = { workspace, conversation };
  }

  async item(number: number): Promise<{ item: Item; private: boolean } | undefined> {
    const entry = await this.#read(this.#store, itemName(number));
    return entry && { item: parseJson(entry.content) as Item, private: entry.private === 1 };
  }

  async lastChoice({ id }: Action): Promise<{ choice: Choice; private: boolean } | undefined> {
    const entry = await this.#read(this.#store, listName(id));
    return entry && { choice: parseJson(entry.content) as Choice, private: entry.private === 1 };
  }

  keep({ items, focus, choice, private: isPrivate }: Found): Promise<number> {
    const all = focus ? [...items, focus] : items;
    const entryOf = (name: string, kept: Item | Choice): Entry => ({
      name,
      account: kept.account ?? null,
      content: stringifyJson(kept),
      private: Number(isPrivate),
    });
    return this.#store.write(async (tx) => {
      await lockWorkspace(tx, this.#place.workspace);
      const first = Number((await this.#read(tx, COUNT))?.content ?? 0) + 1;
      const accounts = await listAccounts(tx.db, this.#place.workspace);
      const entries = [
        ...all.map((item, at) => entryOf(itemName(first + at), item)),
        ...(choice?.cursor === undefined ? [] : [entryOf(listName(choice.action), choice)]),
      ].filter(({ account }) => accounts.some(({ id }) => id === account));
      const stale = [
        COUNT,
        ...all.map((_, at) => itemName(first + at - MOST_ITEMS)),
        ...(choice ? [listName(choice.action)] : []),
      ];
      await tx.db
        .deleteFrom('token_memories')
        .where((row) => row.and(this.#place))
        .where('name', 'in', stale)
        .execute();
      // With no account, the count outlives its items, and no number is given out twice.
      entries.push({ name: COUNT, account: null, content: String(first + all.length - 1), private: 0 });
      await tx.db
        .insertInto('token_memories')
        .values(entries.map((entry) => ({ ...this.#place, ...entry, at: tx.now })))
        .execute();
      return first;
    });
  }

  #read({ db }: Pick<Tx, 'db'>, name: string): Promise<Entry | undefined> {
    return db
      .selectFrom('token_memories')
      .selectAll()
      .where((row) => row.and({ ...this.#place, name }))
      .executeTakeFirst();
  }
}
