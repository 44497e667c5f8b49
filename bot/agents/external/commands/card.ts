import * as z from 'zod';
import { keyOf } from '../../../../catalog/names.ts';
import { words } from '../../../../connections/builtin-tools/builtin-tool.ts';
import { listOffers } from '../../../../connections/sign-in/offers.ts';
import { lockWorkspace } from '../../../../connections/workspaces.ts';
import { slugFor } from '../../../../core/cards.ts';
import { Refusal } from '../../../../core/refusal.ts';
import type { Tx } from '../../../../store/store.ts';
import { ag2Content } from '../../../cards/ag2.ts';
import { summaryOf } from '../../../cards/wording.ts';
import { reply } from '../../../handlers/reply.ts';
import { endWait, endWaitIfDue } from '../../../handlers/waits/end-wait.ts';
import { type Demand, startWait } from '../../../handlers/waits/start-wait.ts';
import { cardById } from '../../../state/cards.ts';
import { changeHandoff } from '../../../state/handoffs.ts';
import { openTask, type Task, updateTask } from '../../../state/tasks.ts';
import { MOST_APPS, type Wait, waitById } from '../../../state/waits.ts';
import { waitOfTask } from '../answer.ts';
import { requestOf } from '../hand-off.ts';
import { TASK_NAME } from '../task-file.ts';
import { type KnownApp, WorkspaceApps } from './apps.ts';
import { type Asking, askingOf } from './asking.ts';
import { type AgentCommand, command, type Invocation, type Printed } from './command.ts';
import { checkKey } from './same-account.ts';
import { listResumed, type ResumedShape, type WaitShape, waitShape, waitsIn } from './shapes.ts';
import { reconnectFor } from './signed-out.ts';

export const cardInput = z.object({
  slugs: z.array(words.min(1)).min(1).max(100),
  room: z.string().trim().min(1),
  task: z.string().trim().regex(TASK_NAME, 'must be a task id, which starts with task-'),
  owner: z.string().trim().min(1).optional(),
  private: z.boolean().default(false),
  switch: z.boolean().default(false),
  lines: z.array(z.string().trim().min(1).max(300)).max(3, 'may be given three times at most').default([]),
});

type CardInput = z.infer<typeof cardInput>;

type Started = WaitShape & { reused: boolean; superseded: string[]; resumed: ResumedShape[] };

/** With the text of a spec that has been offered under its name, and that the owner has yet to take. */
type WantedApp = KnownApp & { offered?: string };

function carding(withMessage: boolean): AgentCommand {
  return command({
    like: 'connection_ask',
    input: cardInput,
    async run(invocation, input) {
      const apps = await appsFor(invocation, input);
      const held = await checkKey(invocation);
      if (held.reason === 'account_unknown')
        throw new Refusal('cloud_error', 'The bot’s egress does not answer. Try again shortly.');
      if (held.reason) {
        const ids = { cloud_user_id: invocation.workspace.id, stamp_cloud_user_id: held.key };
        return {
          yes: false,
          output: { wait_id: null, reason: held.reason, ...ids, base: invocation.context.publicUrl },
        };
      }
      const switches = input.switch && apps.some(({ accounts }) => accounts.length > 0);
      const wanted = apps.filter(({ connected }) => switches || !connected).map(({ name }) => name);
      // An app with two accounts is connected, though the one that the call needs may be signed out.
      for (const app of wanted.length === 0 ? apps : []) {
        const reconnect = await reconnectFor(invocation, input.task, app);
        const shown = apps.map((each) => ({ ...each, connected: each !== app }));
        if (reconnect) return showCard(invocation, input, shown, { mode: 'reconnect', apps: [app.name], reconnect }, withMessage);
      }
      const specs = Object.fromEntries(apps.map(({ name, offered }) => [name, offered]));
      return showCard(invocation, input, apps, { mode: switches ? 'switch' : 'connect', apps: wanted, specs }, withMessage);
    },
  });
}

export const awaitApps = carding(false);
export const card = carding(true);

/** Passes the gate, so that nothing is told to whoever does not, and then finds the apps. */
export async function appsFor(invocation: Invocation, input: CardInput): Promise<WantedApp[]> {
  if (!invocation.poller) throw new Refusal('connectors_disabled', 'This bot hands no tasks out. Set agent.kind to external.');
  await invocation.poller.findDropped(invocation.workspace.owner);
  await askingOf(invocation.context.store.db, invocation, input);
  const known = await WorkspaceApps.of(invocation);
  const offered = await listOffered(invocation, known);
  // An agent's spec may borrow any label, so that counts only where no app has it.
  const named = (slug: string): WantedApp =>
    offered.find(({ name }) => slugFor(name) === slugFor(slug.toLowerCase())) ??
    known.find(slug).match ??
    offered.find(({ name, spec }) => [name, spec.label].map(keyOf).includes(keyOf(slug))) ??
    known.named(slug);
  const apps = [...new Map(input.slugs.map(named).map((app) => [app.name, app])).values()];
  if (apps.length > MOST_APPS) throw new Refusal('too_many_apps', `That is ${apps.length} apps, and a card holds ${MOST_APPS}.`);
  return apps;
}

async function listOffered(
  { context: { store, connections }, workspace }: Invocation,
  known: WorkspaceApps,
): Promise<WantedApp[]> {
  return (await listOffers(store.db, workspace.id, store.clock.now())).flatMap(({ name, spec: offered, isChange }) => {
    const spec = connections.specs.tryOf({ name, spec: offered });
    const isLive = known.own.some((app) => app.name === name);
    return spec && isChange === isLive ? { ...known.known({ name, spec }), connected: false, offered } : [];
  });
}

export async function showCard(
  invocation: Invocation,
  input: CardInput,
  apps: KnownApp[],
  demand: Demand,
  withMessage: boolean,
): Promise<Printed> {
  const [intro, ...lines] = input.lines.map((line) => line.replace(/\s+/g, ' '));
  const output = await invocation.context.store.write(async (tx) => {
    await lockWorkspace(tx, invocation.workspace.id);
    const asking = await askingOf(tx.db, invocation, input);
    const started = await startWaitFor(tx, invocation, asking, apps, { ...demand, intro, lines });
    if (started instanceof Refusal || !withMessage) return started;
    return {
      ...started,
      mode: asking.shared ? 'private' : 'dm',
      apps: apps.map(({ name, spec, connected }) => ({ toolkit: slugFor(name), name: spec.label, connected })),
      all_connected: apps.every(({ connected }) => connected),
      message: started.wait_id && !asking.shared ? await messageOf(tx, started.wait_id, asking.task) : null,
    };
  });
  if (output instanceof Refusal) throw output;
  return { yes: true, output };
}

/** A refusal is returned where the transaction must commit even so. */
async function startWaitFor(
  tx: Tx,
  invocation: Invocation,
  asking: Asking,
  apps: KnownApp[],
  demand: Demand,
): Promise<Started | Refusal> {
  const { context, workspace } = invocation;
  const { handoff, task } = asking;
  const before = await waitOfTask(tx, task);
  const over = before && (before.ended_by ?? (await endWaitIfDue(tx, context, before)));
  if (over || demand.apps.length === 0 || !(await openTask(tx.db, task.id))) return unarmed(tx, invocation, asking, apps, before);
  const alike = before && (before.mode === 'switch') === (demand.mode === 'switch') ? before.needs.map(({ name }) => name) : [];
  const specs = { ...Object.fromEntries(before?.needs.map(({ name, spec }) => [name, spec]) ?? []), ...demand.specs };
  const isCovered = (name: string): boolean => before?.needs.find((need) => need.name === name)?.spec === specs[name];
  if (before && demand.apps.every((name) => alike.includes(name) && isCovered(name)))
    return { ...(await waitShape(tx.db, before, task)), reused: true, superseded: [], resumed: [] };

  const open = await waitsIn(tx.db, workspace, task.room);
  const together = demand.mode === 'reconnect' ? demand : { ...demand, specs, apps: [...new Set([...alike, ...demand.apps])] };
  const line = await startWait(tx, { context, workspace, task: { ...task, wait: null } }, together);
  if (line) {
    await reply(tx, task, { ...line, alert: true });
    return new Refusal(
      'not_owner_task',
      `${handoff.name} is not from Matrix, so it gets no card. The owner has been told what to connect.`,
    );
  }
  const wait = await waitOfTask(tx, (await openTask(tx.db, task.id)) ?? task);
  if (handoff.state === 'open') await changeHandoff(tx, handoff.id, { state: 'waiting' });
  if (handoff.saw === 'private') await updateTask(tx, task.id, { tainted: 1 });
  // The owner signed in at this very moment, and a resume is on its way.
  if (!wait) return unarmed(tx, invocation, asking, apps, undefined);
  if (before && before.id !== wait.id) await leave(tx, before, task, wait);
  const superseded: string[] = [];
  for (const { id } of open) if ((await waitById(tx.db, id))?.ended_by === 'superseded') superseded.push(id);
  return { ...(await waitShape(tx.db, wait, task)), reused: false, superseded, resumed: await underWay(tx, invocation, task) };
}

/** A task is in one wait at a time, also where the new one is of another kind and could not absorb the old. */
async function leave(tx: Tx, old: Wait, task: Task, fresh: Wait): Promise<void> {
  if ((await waitById(tx.db, old.id))?.ended_by) return;
  const others = old.tasks.filter((id) => id !== task.id);
  if (others.length === 0) await endWait(tx, old, 'superseded', { absorbedBy: fresh.id });
  else
    await tx.db
      .updateTable('waits')
      .set({ tasks: JSON.stringify(others) })
      .where('id', '=', old.id)
      .execute();
}

async function unarmed(
  tx: Tx,
  invocation: Invocation,
  { task, shared }: Asking,
  apps: KnownApp[],
  own: Wait | undefined,
): Promise<Started> {
  return {
    wait_id: null,
    toolkits: apps.map(({ name, spec }) => ({ slug: slugFor(name), name: spec.label })),
    room: task.room,
    reply_to: task.source_message_id,
    request: requestOf(task),
    task: task.id,
    owner: task.user_id,
    deadline_at: null,
    private: shared,
    switch: own?.mode === 'switch',
    reused: false,
    superseded: [],
    resumed: await underWay(tx, invocation, task, own),
  };
}

/** One that was answered earlier is left out: the same words after their answer are a new request. */
async function underWay(tx: Tx, { workspace }: Invocation, task: Task, own?: Wait): Promise<ResumedShape[]> {
  const resumed = await listResumed(tx.db, workspace, tx.now, task.room);
  return resumed.filter(({ wait_id, resume_pending }) => resume_pending || wait_id === own?.id);
}

/** The card that the bot has posted. Its link is made as it is sent, and is for the owner alone, so it is not here. */
async function messageOf(tx: Tx, wait: string, task: Task): Promise<object | null> {
  const stored = await cardById(tx.db, wait);
  if (stored?.card.kind !== 'connect') return null;
  const { text, status } = summaryOf(stored.card);
  return {
    body: `${text}\n\n${status}`,
    extra_content: ag2Content(stored.card, task.user_id),
    reply_to: task.source_message_id,
    operation_id: stored.message,
  };
}
