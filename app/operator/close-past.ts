import { closeRows } from '../../bot/handlers/upkeep/lifecycle.ts';
import { retireDevice } from '../../bot/matrix/crypto/retire.ts';
import { tell } from '../../bot/outbox/tell.ts';
import { noteRemembered } from '../../bot/privacy/external-knowledge.ts';
import { changeCard } from '../../bot/state/cards.ts';
import { endTask } from '../../bot/state/tasks.ts';
import { readPin } from '../../bot/trust/pins.ts';
import { listLiveRules } from '../../connections/rules/rule.ts';
import { listTokens } from '../../connections/tokens/tokens.ts';
import { findWorkspace } from '../../connections/workspaces.ts';
import { isOwner, type People } from '../../core/people.ts';
import { md } from '../../core/text/markdown.ts';
import { abridged, clipped } from '../../core/text/plain.ts';
import type { Db, Tx } from '../../store/store.ts';

const MOST_LISTED = 20;
const LONGEST_QUOTE = 200;
const SUSPENDED = 'Your API tokens are suspended. When one is next used, I’ll ask you whether it may work again.';
const RULES_PAUSED =
  'Your rules are paused, since they may have run or changed since. `!rules` lists them, and “resume all rules” starts them again. I’ll ask again about each change that was set for later.';
const UNPINNED =
  'If I had begun to check your devices since then, my next message says that I still do. If it doesn’t, your Matrix password is enough to act as you. Send `!trust on` from a verified device then.';

/**
 * Ends whatever was under way in a database that is out of date, so that none of it runs again, and tells the owners.
 * `madeAt` is given for a backup. Nothing says when a plain copy was made.
 */
export async function closePast(tx: Tx, people: People, madeAt?: number): Promise<{ open_requests: number }> {
  const { db } = tx;
  const cause = madeAt === undefined ? await oldCopyCause(db) : `I’ve been restored from a backup of ${minuteOf(madeAt)}.`;
  const open = await openRequests(db);
  for (const { id } of open) await endTask(tx, id, 'note');
  for (const { id, card } of await db.selectFrom('cards').select(['id', 'card']).where('finished_at', 'is', null).execute()) {
    // Quietly: the event in the DM may show how it really ended.
    await changeCard(tx, id, { status: JSON.parse(card).kind === 'approval' ? 'withdrawn' : 'expired', quietly: true });
  }
  await closeRows(tx);
  await retireDevice(db);
  // An outside agent remembers what it has read since.
  for (const { owner } of await db.selectFrom('workspaces').select('owner').execute()) await noteRemembered(tx, owner, 'private');

  const asked = new Map<string, string[]>();
  const dms = await db.selectFrom('rooms').select('dm_of').execute();
  for (const user of [...dms.map(({ dm_of }) => dm_of), ...open.map(({ user_id }) => user_id)]) {
    if (user && isOwner(user, people)) asked.set(user, []);
  }
  for (const { user_id, text } of open) if (text) asked.get(user_id)?.push(text);
  for (const [owner, requests] of asked) {
    const warnings = [
      ...((await listTokens(db, owner)).length > 0 ? [SUSPENDED] : []),
      ...((await hasRules(db, owner)) ? [RULES_PAUSED] : []),
      ...((await readPin(db, owner)) ? [] : [UNPINNED]),
    ];
    await tell(tx, owner, noteOf(cause, requests, warnings));
  }
  return { open_requests: open.length };
}

async function hasRules(db: Db, owner: string): Promise<boolean> {
  const workspace = await findWorkspace(db, owner);
  return workspace !== undefined && (await listLiveRules(db, workspace.id)).length > 0;
}

/** Those with no ending, or whose answer had not gone out. */
function openRequests(db: Db): Promise<{ id: string; user_id: string; text: string }[]> {
  const unsent = db.selectFrom('outbox').select('task').where('done_at', 'is', null).where('urgency', '!=', 'edit');
  return db
    .selectFrom('tasks')
    .select(['id', 'user_id', 'text'])
    .where((task) => task('id', 'not in', db.selectFrom('endings').select('id')).or('id', 'in', unsent))
    .orderBy('id')
    .execute();
}

async function oldCopyCause(db: Db): Promise<string> {
  const { last } = await db
    .selectFrom('outbox')
    .select(({ fn }) => fn.max('done_at').as('last'))
    .executeTakeFirstOrThrow();
  return `I’ve been started from an old copy of my data${last ? `, in which I last wrote at ${minuteOf(last)}` : ''}.`;
}

function minuteOf(time: number): string {
  return `${new Date(time).toISOString().slice(0, 16).replace('T', ' ')} UTC`;
}

function noteOf(cause: string, requests: string[], warnings: string[]): string {
  const list = requests.map((text) => md`- ${clipped(text, LONGEST_QUOTE)}`);
  const paragraphs = [
    `${cause} Your apps and tool levels are as they were then, so repeat any change that you made since. I won’t answer anything that you sent since: if it has no answer, check whether it was done before you ask again.`,
    ...warnings,
    ...(list.length > 0
      ? [
          'These requests were open. I won’t run them again. Any of them may have been done, so check before you ask again:',
          abridged(list, MOST_LISTED).join('\n'),
        ]
      : ['None of your requests was open.']),
  ];
  return paragraphs.join('\n\n');
}
