import { listAccounts } from '../../../connections/accounts/accounts.ts';
import { digest } from '../../../core/ids.ts';
import { escapeMarkdown } from '../../../core/text/markdown.ts';
import type { Tx } from '../../../store/store.ts';
import { partsOf } from '../../cards/parts.ts';
import { leadOf } from '../../cards/wording.ts';
import { cardApp } from '../../handlers/app-names.ts';
import type { Context } from '../../handlers/context.ts';
import { closeTask, type Reply, reply, sendFile } from '../../handlers/reply.ts';
import { checkContinuity, NO_DATA } from '../../handlers/waits/end-wait.ts';
import { tell } from '../../outbox/tell.ts';
import type { Reach } from '../../privacy/audience.ts';
import { audienceOf } from '../../privacy/audience.ts';
import { speaksOfConnectingApp } from '../../privacy/connecting.ts';
import { mayBePublic } from '../../privacy/external-answer.ts';
import { cardById, changeCard } from '../../state/cards.ts';
import { changeHandoff, type Handoff, liveHandoffs, resumeIds } from '../../state/handoffs.ts';
import { openTask, originOf, type Task, taskById } from '../../state/tasks.ts';
import { type Wait, waitById } from '../../state/waits.ts';
import type { Words } from './attachments.ts';

/** `unseen` is for the agent's own note about a wait. */
type Said = Omit<Words, 'reach'> & { reach?: Exclude<Reach, 'public'>; operation?: string };

const SHARE_HINT = 'My agent knows things that the room may not hear. To post this there, reply to it with !share.';

/** Where an agent's words went. */
export type Fate = 'room' | 'dm' | 'card' | 'dropped';

/** The one way for an outside agent's words, from a result file or from `room.message.send`. The caller holds the workspace's lock. */
export async function deliver(tx: Tx, context: Context, handoff: Handoff, words: Said): Promise<Fate> {
  const task = await openTask(tx.db, handoff.task);
  if (!task || handoff.state === 'closed' || handoff.state === 'answered') return 'dropped';
  const continuity = await checkContinuity(context, tx.db, handoff.owner, handoff.workspace);
  if (continuity !== 'same') {
    await reply(tx, task, { reach: 'unseen', alert: true, markdown: NO_DATA[continuity] });
    return 'dropped';
  }
  if (handoff.state === 'waiting') return remark(tx, handoff, task, words);

  const { files, refused, operation } = words;
  const markdown =
    words.markdown || (files.length > 0 ? 'Here you are.' : refused.length > 0 ? 'That is all that it gave me.' : '');
  const claims = await claimsOn(tx, handoff);
  // These words answer the claimed requests too.
  const hidden = words.reach !== undefined || claims.some(({ saw }) => saw === 'private');
  const shown = [markdown, ...files.map(({ name }) => escapeMarkdown(name))].join('\n\n');
  const open = task.channel_kind === 'room' && !hidden && (await suitsRoom(tx, context, handoff, task, shown));
  const reach = words.reach ?? (open ? 'public' : 'private');
  const resumed = await resumedParts(tx, handoff, markdown);
  const heldBack = task.channel_kind === 'room' && !hidden && !open && handoff.saw === 'public';
  const lead = [resumed.lead, heldBack && SHARE_HINT, ...refused].filter(Boolean).join(' ') || undefined;
  await reply(tx, task, { markdown, files, reach, ...resumed, lead });
  const delivered = audienceOf(task.channel_kind, reach);
  await changeHandoff(tx, handoff.id, { state: handoff.kind === 'claim' ? 'closed' : 'answered', delivered, operation });
  for (const claim of claims) {
    await closeTask(tx, claim.task, 'duplicate');
    await changeHandoff(tx, claim.id, { state: 'closed', delivered });
  }
  return delivered === 'room' ? 'room' : 'dm';
}

async function suitsRoom({ db }: Tx, context: Context, handoff: Handoff, task: Task, markdown: string): Promise<boolean> {
  const { publicUrl, catalog } = context;
  const labels = catalog.all().map(({ spec }) => spec.label);
  for (const { app } of await listAccounts(db, handoff.workspace))
    labels.push((await cardApp(context, db, handoff.workspace, app)).label);
  return mayBePublic(db, { settings: context.settings, publicUrl, labels }, handoff, task, markdown);
}

/** The claims that this handoff's answer was to settle. */
export async function claimsOn(tx: Tx, { id, owner }: Handoff): Promise<Handoff[]> {
  return (await liveHandoffs(tx.db, owner)).filter(({ kind, carrier }) => kind === 'claim' && carrier === id);
}

async function resumedParts(tx: Tx, handoff: Handoff, markdown: string): Promise<Pick<Reply, 'lead' | 'alert' | 'key'>> {
  const wait = handoff.wait ? await waitById(tx.db, handoff.wait) : undefined;
  const card = wait && (await cardById(tx.db, wait.id))?.card;
  if (!wait || card?.kind !== 'connect') return { alert: handoff.kind === 'dropped' };
  const labels = card.apps.map(({ label }) => label);
  return {
    lead: speaksOfConnectingApp(markdown, labels) ? undefined : leadOf(card),
    alert: true,
    key: resumeIds(wait, handoff.task).operation,
  };
}

/** The wait that the task is in or was last in, or that of the equal request under which it is answered. */
export async function waitOfTask(tx: Tx, task: Task): Promise<Wait | undefined> {
  const id = task.wait ?? (task.duplicate_of ? (await taskById(tx.db, task.duplicate_of))?.wait : undefined);
  return id ? waitById(tx.db, id) : undefined;
}

const FITS_A_CARD = 300;

/**
 * What an agent says after asking for a card is no answer, and never goes to a room. Its words go on the card, or beside it if
 * they are long, and are out of date once the wait has ended. Its files go to the DM in any case.
 */
async function remark(tx: Tx, handoff: Handoff, task: Task, { markdown, files, refused }: Said): Promise<Fate> {
  const wait = await waitOfTask(tx, task);
  const words = wait && !wait.ended_by ? markdown : '';
  const isOnCard = words !== '' && words.length <= FITS_A_CARD;
  if (wait && isOnCard) await changeCard(tx, wait.id, { line: words.replace(/\s+/g, ' ') });
  const keyOf = (said: string): string => `${task.id}:remark-${handoff.id}-${digest(said)}`;
  const beside = [isOnCard ? '' : words, escapeMarkdown(refused.join(' '))].filter(Boolean).join('\n\n');
  for (const [position, part] of (beside ? partsOf(beside) : []).entries()) {
    const key = `${keyOf(beside)}-${position + 1}`;
    await tell(tx, task.user_id, part, { key, task: task.id, origin: originOf(task), tone: 'plain' });
  }
  for (const ref of files) await sendFile(tx, task, ref, { key: keyOf(`${ref.digest} ${ref.name}`), urgency: 'card' });
  return beside || files.length > 0 ? 'dm' : isOnCard ? 'card' : 'dropped';
}
