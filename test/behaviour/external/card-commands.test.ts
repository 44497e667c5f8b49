import { MINUTE } from '../../../core/clock.ts';
import { ada, agent, dm, FRESH, losesTheMasterKey, NO_WAIT, resets, waitOf, world } from './commands-rig.ts';
import { ADMIN, refused, signsInUnnoticed } from './rig.ts';

describe('await', () => {
  test('prints the wait', async () => {
    const task = await agent.given('list my widgets');
    const where = ['--room', task.room, '--reply-to', task.event, '--task', task.id, '--owner', ada.id];
    expect(await agent.runs(['await', 'Acme', ...where, '--request', task.text])).toEqual({ code: 0, json: waitOf(task, FRESH) });
    expect(await agent.runs(['await', 'acme', ...where, '--request-file', agent.path('tasks', task.id)])).toEqual({
      code: 0,
      json: waitOf(task, { ...FRESH, reused: true }),
    });
    expect(await agent.runs(['await', 'acme', ...where])).toEqual(refused('invalid_arguments', '--request'));
    expect(await agent.runs(['await', 'acme', ...where, '--request-file', 'nowhere'])).toEqual(
      refused('invalid_arguments', 'ENOENT'),
    );
    expect(dm.cards).toHaveLength(1);
  });

  test.each(['await', 'card'])('%s says no when the egress holds another key than the workspace’s', async (command) => {
    await ada.connects('birch');
    const task = await agent.given('list my widgets');
    await losesTheMasterKey();
    expect(await agent.asks(task, `${command} acme`)).toEqual({
      code: 1,
      json: {
        wait_id: null,
        reason: 'account_changed',
        cloud_user_id: (await ada.workspace()).id,
        stamp_cloud_user_id: (await world.egress.publicKey('any')).key,
        base: 'https://connect.test',
      },
    });
    expect(dm.messages).toEqual([]);
  });
});

describe('card', () => {
  test('in the DM prints the message that the bot has posted', async () => {
    await ada.connects('birch');
    const task = await agent.given('list my widgets and letters');
    expect(await agent.asks(task, 'card acme birch', '--line', 'An intro.')).toEqual({
      code: 0,
      json: waitOf(task, {
        ...FRESH,
        mode: 'dm',
        apps: [
          { toolkit: 'acme', name: 'Acme', connected: false },
          { toolkit: 'birch', name: 'Birch', connected: true },
        ],
        all_connected: false,
        message: {
          body: expect.stringMatching(/^An intro\./),
          extra_content: { 'space.ag2.connector': { version: 1, for: ada.id, toolkits: [{ slug: 'acme' }] } },
          reply_to: task.event,
          operation_id: `${task.id}:connect-card`,
        },
      }),
    });
  });

  test('prints no message for a private card, and makes no wait for connected apps', async () => {
    await ada.connects('birch');
    const task = await agent.given('list my widgets', { in: world.room([ada, world.gus]) });
    expect(await agent.asks(task, 'card birch --private')).toMatchObject({
      code: 0,
      json: { wait_id: null, all_connected: true, message: null, ...FRESH },
    });
    expect(await agent.asks(task, 'card acme --private')).toMatchObject({
      code: 0,
      json: { mode: 'private', private: true, message: null },
    });
  });

  test('names each set-up problem, and leaves the task to be answered', async () => {
    const task = await agent.given('list my widgets');
    const lines = ['a', 'b', 'c', 'd'].flatMap((line) => ['--line', line]);
    expect(await agent.asks(task, 'card acne')).toEqual(refused('unknown_app', 'acme'));
    expect(await agent.asks(task, 'card later')).toEqual(refused('coming_soon'));
    expect(await agent.asks(task, 'card acme birch cedar dune elm fir')).toEqual(refused('too_many_apps'));
    expect(await agent.asks(task, 'card acme', ...lines)).toEqual(refused('invalid_arguments', 'three'));
    expect(await agent.asks({ ...task, id: '../task-1' }, 'card acme')).toEqual(refused('invalid_arguments', 'task id'));
    expect(await agent.asks({ ...task, id: 'task-1' }, 'card acme')).toEqual(refused('not_owner_task'));
    expect(await agent.asks({ ...task, room: '!other' }, 'card acme')).toEqual(refused('not_owner_task', '--room'));
    expect(await agent.asks(task, 'card acme', '--owner', world.bob.id)).toEqual(refused('not_owner_task', '--owner'));
    await agent.answers(task, 'I can’t do that');
    expect(dm.texts).toEqual(['I can’t do that']);
  });

  test('refuses a task of a workspace that has been reset', async () => {
    const task = await agent.given('list my widgets');
    await resets();
    expect(await agent.asks(task, 'card acme')).toEqual(refused('wrong_account'));
  });

  test('with the operator’s token finds the owner from the task', async () => {
    const task = await agent.given('list my widgets');
    agent.token = ADMIN;
    const wait = await agent.waits(task, 'acme');
    expect(await agent.runs(['verify-account', wait])).toMatchObject({ code: 0 });
    expect(await agent.runs(['status'])).toEqual(refused('invalid_arguments', '--owner'));
    expect((await agent.runs(['status', '--owner', ada.id])).json.pending_waits).toHaveLength(1);
  });
});

describe('reauth', () => {
  const no = (reason: string) => ({ code: 1, json: { wait_id: null, toolkit: 'acme', reason } });

  test('says no unless the service has turned the account down', async () => {
    const task = await agent.given('list my widgets');
    expect(await agent.asks(task, 'reauth acme', '--error', 'connect_required')).toEqual(no('use_card'));
    await ada.connects('acme');
    expect(await agent.asks(task, 'reauth acme', '--error', '429 Too Many Requests')).toEqual(no('not_an_auth_error'));
    expect(await agent.asks(task, 'reauth acme', '--error', '401 Unauthorized')).toEqual(no('still_active'));
    expect(await agent.asks(task, 'reauth acme', '--error', '401', '--account', 'nobody')).toEqual(refused('invalid_arguments'));
    expect(dm.messages).toEqual([]);
  });

  test('gives a Reconnect card, after which the request resumes', async () => {
    await ada.connects('acme');
    const task = await agent.given('list my widgets');
    world.service.revoked.add('ada');
    const { detail } = await agent.execs('acme', 'list');
    const printed = await agent.asks(task, 'reauth acme', '--error', detail, '--account', 'ada');
    expect(printed).toEqual({
      code: 0,
      json: waitOf(task, {
        ...FRESH,
        mode: 'dm',
        apps: [{ toolkit: 'acme', name: 'Acme', connected: false }],
        all_connected: false,
        message: {
          body: expect.stringContaining('signed ada@acme.example out'),
          extra_content: { 'space.ag2.card': dm.last.content['space.ag2.card'] },
          reply_to: task.event,
          operation_id: `${task.id}:reauth-card`,
        },
      }),
    });
    expect(dm.last.content['space.ag2.card'].id).toBe('app-reauth:acme');
    world.service.revoked.clear();
    await ada.signsIn('acme');
    expect(agent.resume(printed.json.wait_id).text).toContain('list my widgets');
  });

  test('gives one for a missing scope too, although the account is still active', async () => {
    await ada.connects('acme');
    const task = await agent.given('list my widgets');
    world.service.intercept = () => ({ status: 403, headers: { 'www-authenticate': 'Bearer error="insufficient_scope"' } });
    const { detail } = await agent.execs('acme', 'list');
    expect(await agent.asks(task, 'reauth acme', '--error', detail)).toMatchObject({ code: 0 });
    expect(dm.last.content.body).toContain('needs more access');
  });
});

test('note', async () => {
  const room = world.room([ada, world.gus]);
  const task = await agent.given('my widgets?', { in: room });
  const wait = await agent.waits(task, 'acme --private');
  expect(await agent.runs(['note', wait, 'On', 'it.', '--status', 'connected'])).toEqual({
    code: 0,
    json: { wait_id: wait, noted: true, card: expect.objectContaining({ id: wait, room: room.id, status: 'waiting' }) },
  });
  expect(dm.editsOf(dm.cards[0]).at(-1).body).toMatch(/\/connect\/[\s\S]*On it\./);
  await ada.signsIn('acme');
  expect((await agent.runs(['note', wait, 'Mine now.', '--status', 'claimed'])).json.card.status).toBe('claimed');
  expect(await agent.runs(['note', NO_WAIT, 'Hello'])).toEqual({ code: 1, json: { wait_id: NO_WAIT, noted: false, card: null } });
  expect(await agent.runs(['note', wait, 'Hello', '--status', 'happy'])).toEqual(refused('invalid_arguments', 'must be one of'));
  expect(room.fromBot).toEqual([]);
});

test('claim takes a wait once, and not while its app is missing', async () => {
  const task = await agent.given('list my widgets');
  await agent.waits(task, 'acme');
  expect(await agent.runs(['claim', dm.id])).toEqual({ code: 1, json: { claimed: [], pending: [waitOf(task)], resumed: [] } });
  await signsInUnnoticed(world, 'acme');
  expect(await agent.runs(['claim', dm.id])).toEqual({
    code: 0,
    json: { claimed: [waitOf(task, { account_ok: true, account_reason: null })], pending: [], resumed: [] },
  });
  const resumed = waitOf(task, {
    claimed_by: 'claim',
    claimed_at: '2027-01-12T09:00:00Z',
    resume_task: null,
    resume_pending: false,
  });
  expect(await agent.runs(['claim', dm.id])).toEqual({ code: 1, json: { claimed: [], pending: [], resumed: [resumed] } });
});

test('rearm', async () => {
  const task = await agent.given('list my widgets');
  const wait = await agent.waits(task, 'acme');
  const losesItsJob = () => world.store.write(({ db }) => db.deleteFrom('jobs').where('payload', 'like', `%${wait}%`).execute());
  expect(await agent.runs(['rearm'])).toEqual({ code: 0, json: { rearmed: [], running: [wait], pruned: 0 } });
  await losesItsJob();
  expect(await agent.runs(['rearm'])).toEqual({ code: 0, json: { rearmed: [{ wait_id: wait }], running: [], pruned: 0 } });
  await losesItsJob();
  world.clock.jump(31 * MINUTE);
  expect(await agent.runs(['rearm'])).toEqual({ code: 0, json: { rearmed: [], running: [], pruned: 1 } });
  expect(dm.answersTo(task.event)).toEqual([expect.stringContaining('I waited 30 minutes')]);
});
