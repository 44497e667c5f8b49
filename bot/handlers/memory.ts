import type { Choice, Memory } from '../../actions/memory.ts';
import type { Item } from '../../actions/slots.ts';
import { parseJson, stringifyJson } from '../../catalog/json.ts';
import { listAccounts } from '../../connections/accounts/accounts.ts';
import type { Db, Tx } from '../../store/store.ts';
import { rowByEvent } from '../outbox/outbox.ts';
import type { Task } from '../state/tasks.ts';

/** What one account had in an answer. It has a row of its own, which goes when the account does. */
interface Share {
  choices: Choice[];
  items: [position: number, item: Item][];
  focus?: Item;
  markdown?: string;
}

/** An answer with nothing to remember is kept too, so that "2" never means an older list than the last that was shown. */
export async function remember(tx: Tx, task: Task, memory: Memory | undefined, isPrivate: boolean): Promise<void> {
  const { choices = [], items = [], focus, markdown } = memory ?? {};
  const common = { task: task.id, owner: task.user_id, private: Number(isPrivate), at: tx.now };
  const accounts = choices.length > 0 || items.length > 0 || focus ? await listAccounts(tx.db, task.workspace ?? '') : [];
  const rows = accounts.flatMap(({ id }) => {
    const share: Share = {
      choices: choices.filter(({ account }) => account === id),
      items: [...items.entries()].filter((entry): entry is [number, Item] => entry[1]?.account === id),
      focus: focus?.account === id ? focus : undefined,
      markdown,
    };
    return share.choices.length > 0 || share.items.length > 0 || share.focus
      ? { ...common, account: id, content: stringifyJson(share) }
      : [];
  });
  await tx.db
    .insertInto('memories')
    .values([{ ...common, account: null, content: String(items.length) }, ...rows])
    .execute();
}

/** The answer that the task replies to, or else the owner's last that was asked for or shown in its room or thread. */
export async function findLastAnswer(db: Db, task: Task): Promise<{ task: string; at: number } | undefined> {
  const answers = db
    .selectFrom('memories')
    .innerJoin('tasks', 'tasks.id', 'memories.task')
    .select(['memories.task', 'memories.at'])
    .where('owner', '=', task.user_id)
    .where('account', 'is', null)
    .orderBy('memories.id', 'desc')
    .limit(1);
  if (task.reply_to) {
    const row = await rowByEvent(db, task.reply_to);
    // In a shared room, the bot's line that points to the DM stands for the answer.
    if (row) return answers.where('memories.task', '=', row.task ?? '').executeTakeFirst();
  }
  return (
    answers
      .where((row) => {
        const thread = task.thread_root
          ? row('thread_root', '=', task.thread_root).or('source_message_id', '=', task.thread_root)
          : row('thread_root', 'is', null);
        const here = row.and([row('room', '=', task.room), thread]);
        const isInDm = task.channel_kind === 'dm' && !task.thread_root;
        return isInDm ? here.or(row.and([row('channel_kind', '=', 'room'), row('private', '=', 1)])) : here;
      })
      // One that waited, and came after the owner wrote, cannot be what they meant.
      .where((row) => row('pauses', '=', 0).or('memories.at', '<=', task.created_at))
      .executeTakeFirst()
  );
}

export async function recall(db: Db, task: Task): Promise<Memory | undefined> {
  const last = await findLastAnswer(db, task);
  if (!last) return undefined;
  const rows = await db.selectFrom('memories').selectAll().where('task', '=', last.task).orderBy('id').execute();
  const memory: Memory = { choices: [], items: [], private: rows.some((row) => row.private === 1) };
  for (const { account, content } of rows) {
    if (account === null) {
      memory.items = Array.from({ length: Number(content) }, () => null);
      continue;
    }
    const { choices, items, focus, markdown } = parseJson(content) as Share;
    memory.choices.push(...choices);
    for (const [position, item] of items) memory.items[position] = item;
    memory.focus ??= focus;
    memory.markdown = markdown;
  }
  // Its text holds the items of an account that has gone, too.
  return memory.items.includes(null) ? { ...memory, markdown: undefined } : memory;
}

/** The row with no account stays, so that no older answer takes this one's place. */
export async function forgetItems(tx: Tx, task: string): Promise<void> {
  await tx.db.deleteFrom('memories').where('task', '=', task).where('account', 'is not', null).execute();
}
