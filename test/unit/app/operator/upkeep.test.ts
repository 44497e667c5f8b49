import { sql } from 'kysely';
import { listWorkspaces, WORKSPACE_ORDERS } from '../../../../app/operator/workspaces.ts';
import { Metrics } from '../../../../app/process/metrics.ts';
import { recordEvent } from '../../../../connections/gate/events.ts';
import { DAY, SECOND } from '../../../../core/clock.ts';
import { eachInAWorld, type World } from '../../../support/world.ts';

let world: World;
eachInAWorld({ config: { retention: { conversation_days: 2, room_days: 4, event_days: 6 } } }, (each) => (world = each));

const people = () => ({ owners: [world.ada.id, world.bob.id], team: [], collaborators: [] });
const order = (name: keyof typeof WORKSPACE_ORDERS, owner: string) => WORKSPACE_ORDERS[name](world.store, people(), owner);

/** The tables in which the words stand. */
async function holding(words: string) {
  const found: string[] = [];
  for (const { name } of await world.store.db.introspection.getTables()) {
    const { rows } = await sql`select * from ${sql.table(name)}`.execute(world.store.db);
    if (JSON.stringify(rows).includes(words)) found.push(name);
  }
  return found;
}

test('retention deletes what was private first, then what rooms saw, then events, and no account', async () => {
  const { ada, bob } = world;
  await ada.connects('acme');
  await ada.asks('list my widgets');
  await ada.says('make a widgets called confidential');
  await ada.says('yes');
  await ada.says('make a widgets called confidential too');
  await ada.says('list my letters');
  await ada.says('find widgets videos', { in: world.room([ada, bob]) });
  const kept = async () => {
    const samples = ['secret acme data', 'confidential', 'list my letters', 'a public video', `${world.service.host}","status`];
    return Promise.all(samples.map(async (words) => (await holding(words)).length > 0));
  };
  await world.passes(1.5 * DAY);
  expect(await kept()).toEqual([true, true, true, true, true]);
  await world.passes(1 * DAY);
  expect(await kept()).toEqual([false, false, false, true, true]);
  await world.passes(2 * DAY);
  expect(await kept()).toEqual([false, false, false, false, true]);
  await world.passes(2 * DAY);
  expect(await kept()).toEqual([false, false, false, false, false]);
  expect(await ada.asks('list my widgets')).toContain('secret acme data of ada');
});

test('metrics count each thing once, and name nobody', async () => {
  const { ada, bob } = world;
  const metrics = await Metrics.open(world.store);
  const read = async () => {
    await world.passes(3 * SECOND);
    const text = await metrics.read();
    expect(text).not.toMatch(/ada|bob|acme|widgets/);
    return Object.fromEntries([...text.matchAll(/^connect_bot_(\S+) (\S+)$/gm)].map(([, name, value]) => [name, Number(value)]));
  };
  await ada.says('list my widgets');
  expect(await read()).toMatchObject({ tasks_open: 1, waits_open: 1, outbox_depth: 0, resume_seconds_count: 0 });
  await ada.signsIn('acme');
  await bob.connects('acme', { levels: { reads: 'deny', writes: 'ask' } });
  await bob.says('list my widgets');
  await bob.says('make a widgets called x');
  const change = { workspace: (await bob.workspace()).id, actor: bob.id, tool: 'acme', decision: 'spec_changed' } as const;
  await world.store.write((tx) => recordEvent(tx, change));
  const after = await read();
  expect(Object.fromEntries(Object.entries(after).filter(([name]) => !/_bucket|_sum/.test(name)))).toEqual({
    tasks_open: 1,
    waits_open: 0,
    approvals_open: 1,
    mcp_clients: 0,
    ...{ rules: 0, rules_paused: 0, rules_late: 0, file_bytes: 0, owners_pinned: 0, identities_changed: 0 },
    outbox_depth: 0,
    'tasks_total{ending="answer"}': 2,
    'waits_total{ending="connected"}': 1,
    'calls_total{outcome="allowed"}': 1,
    'refusals_total{reason="denied"}': 1,
    call_seconds_count: 1,
    resume_seconds_count: 1,
  });
  expect(await read()).toEqual(after);
});

test('an export has the connections, levels and events, and no credential', async () => {
  await world.ada.connects('acme');
  await world.ada.asks('list my widgets');
  const exported: any = await order('export', ` ${world.ada.id}`);
  expect(exported.connections).toMatchObject([{ name: 'acme', accounts: [{ label: 'ada@acme.example', default: true }] }]);
  expect(exported.connections[0].levels).toContainEqual(expect.objectContaining({ operation: 'create', level: 'ask' }));
  expect(exported.events.at(-1)).toMatchObject({ status: 200, host: world.service.host });
  expect(JSON.stringify(exported)).not.toMatch(/credential|sealed|secret acme/);
  await expect(order('export', '@nobody:test')).rejects.toThrow('has no workspace');
});

test('a reset ends what waited, tells the owner, and leaves the others alone', async () => {
  const { ada, bob } = world;
  await Promise.all([ada.connects('acme'), bob.connects('acme')]);
  const [waiting, approving] = [await ada.says('list my letters'), await ada.says('make a widgets called x')];
  const approval = ada.dm.repliesTo(approving)[0];
  await order('reset', ada.id);
  await world.settle();
  expect(ada.dm.texts.join()).toContain('has reset your workspace');
  await ada.says('yes');
  await world.passes(DAY);
  expect(ada.dm.answersTo(waiting)).toHaveLength(1);
  expect(ada.dm.editsOf(approval).at(-1).body).toMatch(/withdrawn/i);
  expect(world.service.writes()).toEqual([]);
  expect((await listWorkspaces(world.store, people())).workspaces).toMatchObject([
    { owner: ada.id, accounts: 0 },
    { owner: bob.id, accounts: 1 },
  ]);
});

test('a deletion leaves nothing of the owner’s, says that requests were dropped, and lets them begin again', async () => {
  const { ada, bob } = world;
  await Promise.all([ada.connects('acme'), bob.connects('acme')]);
  await ada.asks('list my widgets');
  await ada.says('list my letters', { in: world.room([ada, bob]) });
  await ada.says('make a widgets called confidential');
  const { id } = await ada.workspace();
  await order('delete', ada.id);
  await world.settle();
  expect(ada.dm.last.content.body).toContain('has deleted your workspace');
  await world.passes(DAY / 24);
  for (const words of [id, 'ada@acme', 'data of ada', 'confidential', 'letters']) expect(await holding(words)).toEqual([]);
  expect(await bob.asks('list my widgets')).toContain('data of bob');
  await ada.says('list my widgets');
  expect(ada.dm.last.content.body).toContain('Connect Acme');
});
