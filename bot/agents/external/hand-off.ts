import { listAccounts } from '../../../connections/accounts/accounts.ts';
import { zoneAt } from '../../../connections/stays.ts';
import { workspaceById } from '../../../connections/workspaces.ts';
import { slugFor } from '../../../core/cards.ts';
import type { Db, Tx } from '../../../store/store.ts';
import { listed } from '../../cards/wording.ts';
import type { Context } from '../../handlers/context.ts';
import type { Reply } from '../../handlers/reply.ts';
import type { Turn } from '../../handlers/turn.ts';
import { startWait } from '../../handlers/waits/start-wait.ts';
import { noteRemembered } from '../../privacy/external-knowledge.ts';
import { cardById } from '../../state/cards.ts';
import { addHandoff, type Handoff, listHandoffs, resumeIds } from '../../state/handoffs.ts';
import { roomById } from '../../state/rooms.ts';
import { planOf, type Task, taskById } from '../../state/tasks.ts';
import { readyAt, waitById } from '../../state/waits.ts';
import type { GivenFile } from './attachments.ts';
import { replyHeadersOf } from './replied-to.ts';
import { formatTask, timestampOf } from './task-file.ts';

/** Puts the request in the outside agent's hands, unless it is there already, as after a claim. */
export async function handOff(tx: Tx, turn: Turn): Promise<Reply | undefined> {
  const { context, workspace } = turn;
  const task = (await taskById(tx.db, turn.task.id)) ?? turn.task;
  const earlier = await listHandoffs(tx.db, task.id);
  const wait = task.wait ? await waitById(tx.db, task.wait) : undefined;
  if (earlier.some(({ state }) => state === 'open') || wait?.ended_by === null) return undefined;
  const apps = wait?.needs.map(({ name }) => ({ name, baseline: [] })) ?? [];
  // A resume task cannot ask for a card, so the bot does.
  if (readyAt(apps, await listAccounts(tx.db, workspace.id)) === undefined)
    return startWait(tx, turn, { mode: 'connect', apps: apps.map(({ name }) => name) });

  const base = wait ? resumeIds(wait, task.id).name : task.id;
  await noteRemembered(tx, task.user_id, `room ${task.room}`);
  await addHandoff(tx, task, {
    workspace: workspace.id,
    name: earlier.some(({ name }) => name === base) ? `${base}.${earlier.length + 1}` : base,
    kind: wait ? 'resume' : 'request',
    wait: wait?.id,
    deadline_at: tx.now + context.settings.agentTimeout,
  });
  return undefined;
}

/** What is left for an agent to do of a request that began with a switch. */
export function requestOf(task: Task): string {
  const plan = planOf(task);
  return plan.kind === 'agent' ? plan.text : task.text;
}

/** Every header comes from the bot's own records. What people wrote, a quote or a file's name, stands in them only as JSON. */
export async function makeTaskFile(context: Context, handoff: Handoff, task: Task, files: readonly GivenFile[]): Promise<string> {
  const { db } = context.store;
  const workspace = await workspaceById(db, handoff.workspace);
  const room = await roomById(db, task.room);
  const dm = room?.dm_of === task.user_id;
  const headers = {
    id: handoff.name,
    timestamp: timestampOf(task.sent_at),
    source: handoff.wait ? 'connector-resume' : task.source,
    interaction_type: 'message',
    channel_id: task.room,
    source_room_id: task.room,
    channel_kind: dm ? 'dm' : 'room',
    room_member_count: room?.member_count,
    source_message_id: task.source_message_id,
    thread_root: task.thread_root,
    ...(await replyHeadersOf(context, task)),
    attachments: files.length > 0 ? JSON.stringify(files) : undefined,
    timezone: workspace && zoneAt(workspace, task.sent_at),
    user_id: task.user_id,
    access_tier: task.access_tier,
    priority: 'normal',
  };
  const lead = handoff.wait ? await resumeLead(db, handoff.wait, task, dm) : '';
  return formatTask(headers, lead + requestOf(task));
}

async function resumeLead(db: Db, id: string, task: Task, dm: boolean): Promise<string> {
  const wait = await waitById(db, id);
  const card = (await cardById(db, id))?.card;
  const apps = card?.kind === 'connect' ? card.apps.map(({ name, label }) => `${label} (${slugFor(name)})`) : [];
  const state = wait?.mode === 'switch' ? 'signed in with the new account' : 'connected';
  const { operation } = resumeIds({ id, tasks: wait?.tasks ?? [] }, task.id);
  return [
    `${listed(apps)} ${apps.length > 1 ? 'are' : 'is'} now ${state}, which ends wait ${id}.`,
    dm ? '' : 'It had a private card in a shared room, so say nothing there about connecting or accounts.',
    'Do what is left of the request below. Answer in the result file, or with room.message.send',
    `(room ${task.room}, reply_to ${task.source_message_id}, operation_id ${operation}) and then the result [no-send].\n\n`,
  ]
    .filter(Boolean)
    .join(' ');
}
