import type { Workspace } from '../../../../connections/workspaces.ts';
import { slugFor, type WaitEnding } from '../../../../core/cards.ts';
import type { Db } from '../../../../store/store.ts';
import { cardById } from '../../../state/cards.ts';
import { listHandoffs, resumeIds } from '../../../state/handoffs.ts';
import { openTask, type Task, taskById } from '../../../state/tasks.ts';
import { endedWaits, openWaits, type Wait } from '../../../state/waits.ts';
import { requestOf } from '../hand-off.ts';
import { timestampOf } from '../task-file.ts';

// Waits, as the commands print them. Other programs rely on every key.

export interface WaitShape {
  wait_id: string | null;
  toolkits: { slug: string; name: string }[];
  room: string;
  reply_to: string | null;
  request: string;
  task: string | null;
  owner: string;
  deadline_at: string | null;
  private: boolean;
  switch: boolean;
}

export interface ResumedShape extends WaitShape {
  claimed_by: WaitEnding;
  claimed_at: string;
  resume_task: string | null;
  resume_pending: boolean;
}

/** A merged wait goes by its newest request, unless `asker` is another of them. */
export async function waitShape(db: Db, wait: Wait, asker?: Task): Promise<WaitShape> {
  const card = (await cardById(db, wait.id))?.card;
  const tasks: Task[] = [];
  for (const id of wait.tasks) tasks.push(...[await taskById(db, id)].filter((task) => task !== undefined));
  const task = asker ?? tasks.at(-1);
  return {
    wait_id: wait.id,
    toolkits: (card?.kind === 'connect' ? card.apps : []).map(({ name, label }) => ({ slug: slugFor(name), name: label })),
    room: wait.room,
    reply_to: task?.source_message_id ?? null,
    request: tasks
      .map((each) => (each.unproven ? '' : requestOf(each)))
      .filter(Boolean)
      .join(' / '),
    task: task?.id ?? null,
    owner: wait.owner,
    deadline_at: timestampOf(wait.deadline_at),
    private: wait.private === 1,
    switch: wait.mode === 'switch',
  };
}

function isIn({ id }: Workspace, room: string | undefined): (wait: Wait) => boolean {
  return (wait) => wait.workspace === id && (room === undefined || wait.room === room);
}

export async function waitsIn(db: Db, workspace: Workspace, room: string | undefined): Promise<Wait[]> {
  return (await openWaits(db, workspace.owner)).filter(isIn(workspace, room));
}

export async function pendingWaits(db: Db, workspace: Workspace, room: string | undefined): Promise<WaitShape[]> {
  const shapes: WaitShape[] = [];
  for (const wait of await waitsIn(db, workspace, room)) shapes.push(await waitShape(db, wait));
  return shapes;
}

/** The waits of the last 30 minutes whose requests have been answered or given a note, or are about to be. */
export async function listResumed(db: Db, workspace: Workspace, now: number, room: string | undefined): Promise<ResumedShape[]> {
  const ended = await endedWaits(db, workspace.owner, now, ['connected', 'claim', 'timeout', 'user_changed', 'unverified']);
  const shapes: ResumedShape[] = [];
  for (const wait of ended.filter(isIn(workspace, room))) {
    if (wait.ended_by) shapes.push(await resumedShape(db, wait, wait.ended_by));
  }
  return shapes;
}

/** To an agent, `claim` means that no resume task comes. Where the bot claimed the wait, or a claim fell back, one does. */
async function resumedShape(db: Db, wait: Wait, ending: WaitEnding): Promise<ResumedShape> {
  let [claimed, open] = [false, false];
  for (const task of wait.tasks) {
    claimed ||= (await listHandoffs(db, task)).some((handoff) => handoff.wait === wait.id && handoff.kind === 'claim');
    open ||= (await openTask(db, task))?.wait === wait.id;
  }
  return {
    ...(await waitShape(db, wait)),
    claimed_by: ending === 'claim' && !claimed ? 'connected' : ending,
    claimed_at: timestampOf(wait.ended_at ?? 0),
    resume_task: claimed ? null : resumeIds(wait, '').name,
    resume_pending: open && !claimed,
  };
}
