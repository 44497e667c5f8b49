import fc from 'fast-check';
import { CompiledQuery } from 'kysely';
import { MINUTE } from '../../core/clock.ts';
import { World } from '../support/world.ts';

const SEED = 20270112;
const REQUESTS = [
  'list my widgets',
  'count my widgets',
  'list my widgets and list my letters',
  'find letters videos',
  'make a widgets called x',
];
const FINAL = /Found:|Counted:|Made x|I waited|haven’t done that|can't tell whether|no longer connected, so/;
const POINTER = 'I’ve sent the answer to your DM.';

const step = fc.oneof(
  { weight: 5, arbitrary: fc.record({ act: fc.constant('ask'), text: fc.constantFrom(...REQUESTS), shared: fc.boolean() }) },
  {
    weight: 3,
    arbitrary: fc.record({
      act: fc.constant('say'),
      text: fc.constantFrom('done', 'done', '!cancel', 'yes', 'no'),
      shared: fc.boolean(),
    }),
  },
  { weight: 3, arbitrary: fc.record({ act: fc.constant('sign in'), app: fc.constantFrom('acme', 'birch') }) },
  { weight: 1, arbitrary: fc.record({ act: fc.constant('sign out') }) },
  { weight: 1, arbitrary: fc.record({ act: fc.constant('redact'), which: fc.nat(5) }) },
  { weight: 1, arbitrary: fc.record({ act: fc.constant('time'), minutes: fc.constantFrom(14, 29, 31, 500) }) },
  { weight: 1, arbitrary: fc.record({ act: fc.constant('restart') }) },
  {
    weight: 3,
    arbitrary: fc.record({
      act: fc.constant('crash'),
      after: fc.constantFrom('waits', 'waits', 'endings', 'outbox', 'jobs', 'calls'),
    }),
  },
);
/** After each step the bot gets a few turns of the event loop, or all it wants, so that steps overlap with its work. */
const story = fc.array(fc.tuple(step, fc.constantFrom(0, 1, 3, 10, 'all', 'all')), { minLength: 6, maxLength: 16 });

/** Kills the bot inside a transaction, one statement after its next change to a table, so that the transaction is lost as by SIGKILL. */
function saboteur(world, { atomicClaim }) {
  const trap = { table: undefined };
  world.tamper = (tx) => {
    const changes = new WeakMap();
    let sprung = false;
    // A plugin runs while its query holds the connection, so it cannot go through `tx.db`.
    const connection = tx.db.getExecutor().provideConnection(async (held) => held);
    const plugin = {
      transformQuery({ node, queryId }) {
        const table = (node.kind === 'UpdateQueryNode' ? node.table : node.into)?.table?.identifier?.name;
        const updates = table === 'waits' ? JSON.stringify(node.updates ?? '') : '';
        changes.set(queryId, { table, endsWait: updates.includes('ended_by'), claims: /"(claim|connected)"/.test(updates) });
        return node;
      },
      async transformResult({ result, queryId }) {
        // A prepared query was compiled earlier, so it has no entry.
        const { table, endsWait, claims } = changes.get(queryId) ?? {};
        if (sprung) {
          trap.table = undefined;
          world.kill();
          throw new Error('killed');
        }
        // The savepoint is the one that a group commit expects to find.
        const apart = claims && !atomicClaim ? ['commit', 'begin', 'savepoint member'] : [];
        for (const words of apart) await (await connection).executeQuery(CompiledQuery.raw(words));
        sprung = table !== undefined && table === trap.table && (table !== 'waits' || endsWait);
        return result;
      },
    };
    return { ...tx, db: tx.db.withPlugin(plugin) };
  };
  return trap;
}

async function play(steps, { atomicClaim }) {
  const world = await World.start();
  try {
    const { ada } = world;
    const [dm, room] = [ada.dm, world.room([ada, world.gus])];
    const trap = saboteur(world, { atomicClaim });
    const asked: { event: string; text: string; place: any }[] = [];
    const signIns = new Set();
    await ada.browser();
    for (const [step, turns] of steps) {
      const place = step.shared ? room : dm;
      if (step.act === 'ask') asked.push({ event: ada.sends(step.text, { in: place }), text: step.text, place });
      else if (step.act === 'say') ada.sends(step.text, { in: place });
      else if (step.act === 'sign out') await world.store.write(({ db }) => db.deleteFrom('accounts').execute());
      else if (step.act === 'time') world.clock.jump(step.minutes * MINUTE);
      else if (step.act === 'restart') world.kill();
      else if (step.act === 'crash') trap.table = step.after;
      else if (step.act === 'redact') {
        const target = asked[step.which];
        if (target) world.matrix.post(target.place.id, ada.id, 'm.room.redaction', { redacts: target.event });
      } else {
        const signIn = ada.submits(step.app, { token: await ada.settingsToken(step.app) }).catch(() => {});
        signIns.add(signIn);
        void signIn.then(() => signIns.delete(signIn));
      }
      if (turns !== 'all') for (let turn = 0; turn < turns; turn++) await new Promise(setImmediate);
      else {
        await world.until(() => signIns.size === 0 || !world.alive);
        await world.settle();
      }
      if (world.alive) continue;
      signIns.clear();
      trap.table = undefined;
      await world.relaunch();
    }
    trap.table = undefined;
    await world.until(() => signIns.size === 0 || !world.alive);
    await world.restart();
    await world.passes(70 * MINUTE);
    return await judge(world, asked, dm, room);
  } finally {
    await world.stop();
  }
}

/** Returns the kinds of ending that the story had. */
async function judge(world, asked, dm, room) {
  const tasks = await world.store.db
    .selectFrom('tasks')
    .leftJoin('endings', 'endings.id', 'tasks.id')
    .selectAll('tasks')
    .select('kind')
    .execute();
  const open = tasks.filter(({ kind }) => !kind).map(({ text }) => text);
  if (open.length > 0) throw new Error(`requests with no ending: ${open.join('; ')}`);
  for (const { event } of asked) {
    const own = tasks.filter(({ source_message_id }) => source_message_id === event);
    const answers = [...dm.answersTo(event), ...room.answersTo(event)].filter((text) => FINAL.test(text));
    expect(own).toHaveLength(1);
    expect(answers).toHaveLength(own[0].kind === 'answer' || own[0].kind === 'note' ? 1 : 0);
    expect(['answer', 'note', 'cancelled', 'expired', 'redacted', 'duplicate']).toContain(own[0].kind);
    if (own[0].kind === 'duplicate') expect(tasks.find(({ id }) => id === own[0].duplicate_of).kind).not.toBe('redacted');
  }
  expect(room.fromBot.filter(({ content }) => ![POINTER, 'Found: a public video', 'Made x'].includes(content.body))).toEqual([]);
  const approved = await world.store.db.selectFrom('approvals').select('id').where('state', '=', 'approved').execute();
  expect(world.service.writes().length).toBeLessThanOrEqual(approved.length);
  expect(world.errors).toEqual([]);
  const waits = await world.store.db.selectFrom('waits').select('ended_by').execute();
  return [...tasks.map(({ kind }) => kind), ...waits.map(({ ended_by }) => `wait ${ended_by}`)];
}

const runs = { seed: Number(process.env.SEED ?? SEED), numRuns: Number(process.env.RUNS ?? 60), endOnFailure: true };

test('however requests, "done", sign-ins, merges, cancels, deadlines and crashes interleave, each request ends once', async () => {
  const met = new Set();
  await fc.assert(
    fc.asyncProperty(story, async (steps) => {
      for (const ending of await play(steps, { atomicClaim: true })) met.add(ending);
    }),
    runs,
  );
  const expected = [
    'answer',
    'note',
    'duplicate',
    'redacted',
    'wait connected',
    'wait superseded',
    'wait cancelled',
    'wait timeout',
  ];
  expect(expected.filter((ending) => !met.has(ending))).toEqual([]);
}, 1_800_000);

test('the same stories lose a request when a claim is committed apart from the resume that it owes', async () => {
  const { failed, errorInstance } = await fc.check(
    fc.asyncProperty(story, async (steps) => void (await play(steps, { atomicClaim: false }))),
    runs,
  );
  expect([failed, String(errorInstance)]).toEqual([true, expect.stringContaining('requests with no ending')]);
}, 1_800_000);
