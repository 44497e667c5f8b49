import { own } from '../../../catalog/json.ts';
import { aliasIn } from '../../../catalog/spec/instance.ts';
import { type Account, accountsAt, listAccounts } from '../../../connections/accounts/accounts.ts';
import { liveConnection } from '../../../connections/accounts/connections.ts';
import { needsSignIn } from '../../../connections/accounts/refusals.ts';
import { createLink } from '../../../connections/sign-in/links.ts';
import type { CardApp, ConnectCard, WaitMode } from '../../../core/cards.ts';
import { timedId } from '../../../core/ids.ts';
import { Refusal } from '../../../core/refusal.ts';
import { md } from '../../../core/text/markdown.ts';
import { addJob } from '../../../store/jobs/add-job.ts';
import type { Tx } from '../../../store/store.ts';
import { listed, summaryOf } from '../../cards/wording.ts';
import { addCard } from '../../state/cards.ts';
import { roomById } from '../../state/rooms.ts';
import { mayWait, openTask, originOf, queueOf, type Task, updateTask } from '../../state/tasks.ts';
import { absorb, addWait, MOST_APPS, metAt, type Need, openWaits, WAIT_LIFE, type Wait, waitById } from '../../state/waits.ts';
import { readPin } from '../../trust/pins.ts';
import { cardApp, unknownApp } from '../app-names.ts';
import type { Context } from '../context.ts';
import type { Reply } from '../reply.ts';
import type { Turn } from '../turn.ts';
import { endWait, endWaitIfDue } from './end-wait.ts';

/** What a task waits for. */
export interface Demand {
  mode: WaitMode;
  apps: string[];
  promise?: string;
  reconnect?: NonNullable<ConnectCard['reconnect']> & Pick<Need, 'scopes'>;
  /** By name, the specs of those that are not the catalog's, and have no connection yet or are to get another spec. */
  specs?: Record<string, string | undefined>;
  /** An outside agent's words for the card, as plain text. */
  intro?: string;
  lines?: string[];
}

type Asker = Pick<Turn, 'context' | 'task' | 'workspace'>;

const OPERATIONS: Record<WaitMode, string> = { connect: 'connect-card', switch: 'switch-card', reconnect: 'reauth-card' };

/** Puts the task in a wait and shows its card. Where it can have none, returns the reply that says why. */
export async function startWait(tx: Tx, turn: Asker, demand: Demand): Promise<Reply | undefined> {
  const { context, task, workspace } = turn;
  const accounts = await listAccounts(tx.db, workspace.id);
  const wanted = (await changeIn(tx, workspace.id, demand, accounts)) ?? demandOn(accounts, demand);
  const needs = [...new Set(wanted.apps)]
    .map((name) => needOf(turn, name, wanted, accounts))
    .filter((need) => metAt(need, accounts) === undefined);
  // The owner signed in between the agent's look and now.
  if (needs.length === 0) {
    await addJob(tx, queueOf(task), { kind: 'resume', task: task.id });
    return undefined;
  }
  await checkNeeds(tx, context, workspace.id, needs);
  if (mayWait(task)) {
    const account = accounts.find(({ id }) => id === wanted.reconnect?.account);
    const reconnect = wanted.reconnect && {
      account: account?.label ?? 'you',
      cause: wanted.reconnect.cause,
      reason: account?.refusal ?? undefined,
    };
    await wait(tx, turn, needs, { mode: wanted.mode, promise: wanted.promise, intro: wanted.intro, reconnect }, wanted.lines);
    return undefined;
  }
  const labels = listed((await appsOf(tx, turn, needs)).map(({ label }) => label));
  const settings = `${context.publicUrl}/settings`;
  return {
    reach: 'unseen',
    markdown: `${md`That needs ${labels}, which I can’t see. Connect it at`} <${settings}> and ask again.`,
  };
}

/** Another spec for a live connection gets a card of its own, whose page shows what differs. */
async function changeIn(tx: Tx, workspace: string, demand: Demand, accounts: readonly Account[]): Promise<Demand | undefined> {
  for (const [name, spec] of Object.entries(demand.specs ?? {})) {
    const live = spec && demand.apps.includes(name) ? await liveConnection(tx.db, workspace, name) : undefined;
    if (live?.origin !== 'agent' || live.spec === spec) continue;
    const account = accounts.find(({ app, is_default }) => app === name && is_default)?.id ?? '';
    return { ...demand, mode: 'reconnect', apps: [name], reconnect: { account, cause: 'spec' } };
  }
  return undefined;
}

/** An app whose accounts are all signed out is reconnected, not connected afresh. */
function demandOn(accounts: readonly Account[], demand: Demand): Demand {
  const its = accounts.filter(({ app }) => app === demand.apps[0]);
  const account = its.find(({ is_default }) => is_default);
  if (demand.mode !== 'connect' || demand.apps.length > 1 || !account || !its.every(needsSignIn)) return demand;
  return { ...demand, mode: 'reconnect', reconnect: { account: account.id, cause: 'credential' } };
}

function needOf(
  { context, task }: Asker,
  name: string,
  { mode, reconnect, specs = {} }: Demand,
  accounts: readonly Account[],
): Need {
  const active = accounts.filter(({ app, status }) => app === name && status === 'active');
  const app = context.catalog.get(name)?.spec;
  const alias = app && mode !== 'reconnect' ? aliasIn(app, task.text)?.name : undefined;
  const counting = mode === 'connect' ? accountsAt(active, app, alias) : [];
  const others = active.filter((account) => !counting.includes(account));
  const baseline = others.map(({ id, sign_in }) => (mode === 'reconnect' ? sign_in : id));
  const forNewTools = reconnect?.cause.startsWith('tools') || undefined;
  return { name, baseline, alias, forNewTools, account: reconnect?.account, scopes: reconnect?.scopes, spec: own(specs, name) };
}

async function checkNeeds(tx: Tx, context: Context, workspace: string, needs: readonly Need[]): Promise<void> {
  if (needs.length > MOST_APPS) {
    throw new Refusal(
      'too_many_apps',
      `That is ${needs.length} apps, and a card holds ${MOST_APPS}. Please ask for fewer at once.`,
    );
  }
  for (const { name, spec: source } of needs) {
    if (source || (await liveConnection(tx.db, workspace, name))) continue;
    const spec = context.catalog.listed(name)?.spec;
    if (!spec) throw unknownApp(context, name);
    if (spec.coming_soon) throw new Refusal('coming_soon', `${spec.label} isn’t available yet.`);
    if (spec.prefer_skill) throw new Refusal('unavailable', `For ${spec.label}, use the ${spec.prefer_skill} skill.`);
  }
}

async function appsOf(tx: Tx, { context, workspace }: Asker, needs: readonly Need[]): Promise<CardApp[]> {
  const apps: CardApp[] = [];
  for (const { name, spec, alias } of needs) {
    const app = await cardApp(context, tx.db, workspace.id, name, spec);
    apps.push({ ...app, label: alias ?? app.label });
  }
  return apps;
}

/** Makes the wait and its card, taking in the room's waits that share an app with it. */
export async function wait(
  tx: Tx,
  turn: Asker,
  wanted: Need[],
  wording: Pick<ConnectCard, 'mode' | 'promise' | 'reconnect' | 'intro'>,
  lines: readonly string[] = [],
): Promise<void> {
  const { context, task, workspace } = turn;
  const { mode } = wording;
  const owner = task.user_id;
  const shared = Number((await roomById(tx.db, task.room))?.dm_of !== owner);
  const open: Wait[] = [];
  for (const other of await openWaits(tx.db, owner)) {
    if (other.room === task.room && other.workspace === workspace.id && !(await endWaitIfDue(tx, context, other)))
      open.push(other);
  }
  const { needs, absorbed } = absorb({ needs: wanted, mode, private: shared }, open);
  const id = timedId(tx.now);
  const tasks = await gather(tx, id, task, absorbed);
  const link = await createLink(tx, {
    workspace: workspace.id,
    purpose: mode,
    wait: id,
    apps: needs.map(({ baseline: _, ...app }) => app),
  });
  const deadline_at = tx.now + WAIT_LIFE;
  await addWait(tx, {
    id,
    owner,
    workspace: workspace.id,
    room: task.room,
    mode,
    private: shared,
    needs,
    tasks,
    link,
    created_at: tx.now,
    deadline_at,
  });
  await addJob(tx, queueOf(task), { kind: 'deadline', wait: id }, deadline_at);
  for (const old of absorbed) await endWait(tx, old, 'superseded', { absorbedBy: id });

  const card: ConnectCard = {
    kind: 'connect',
    mode,
    reconnect: wording.reconnect,
    intro: wording.intro,
    promise: tasks.length > 1 ? `answer ${tasks.length === 2 ? 'both' : 'all'} of your requests` : wording.promise,
    apps: await appsOf(tx, turn, needs),
    link,
    again: mode === 'connect' && task.wait !== null && (await waitedFor(tx, task.wait, wanted)),
    status: 'waiting',
    lines: [],
  };
  card.lines.push({ at: tx.now, text: summaryOf(card).text.slice(0, 300) }, ...lines.map((text) => ({ at: tx.now, text })));
  const crowded = mode === 'switch' ? needs.find(({ baseline }) => baseline.length > 1) : undefined;
  if (crowded)
    card.lines.push({
      at: tx.now,
      text: `For an account that is connected already, send !default ${crowded.name} and a part of its name.`,
    });
  const { surfaces } = context.settings;
  // The panel tells an owner with a pin too little to be the only place for a card.
  const inDm = !shared || surfaces.includes('dm') || (surfaces.includes('panel') && (await readPin(tx.db, owner)) !== undefined);
  const stored = { id, owner, task: task.id, origin: originOf(task), room: shared ? task.room : null, card };
  await addCard(tx, stored, inDm ? `${task.id}:${OPERATIONS[mode]}` : undefined);
}

/** Moves the absorbed waits' requests into the new one, and then the task, unless an equal request is among them. */
async function gather(tx: Tx, wait: string, task: Task, absorbed: readonly Wait[]): Promise<string[]> {
  const kept: Task[] = [];
  for (const id of new Set([...absorbed.flatMap(({ tasks }) => tasks), task.id])) {
    const each = await openTask(tx.db, id);
    if (!each) continue;
    const duplicate = kept.find(({ fingerprint }) => fingerprint === each.fingerprint);
    await updateTask(tx, id, duplicate ? { duplicate_of: duplicate.id, wait: null } : { duplicate_of: null, wait });
    if (!duplicate) kept.push(each);
  }
  return kept.map(({ id }) => id);
}

async function waitedFor(tx: Tx, earlier: string, needs: readonly Need[]): Promise<boolean> {
  const before = await waitById(tx.db, earlier);
  return needs.every(({ name }) => before?.needs.some((need) => need.name === name));
}
