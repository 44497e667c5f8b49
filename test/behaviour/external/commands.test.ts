import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { expose } from '../../../connections/toolsets/levels.ts';
import { resetWorkspace } from '../../../connections/workspaces.ts';
import { MINUTE } from '../../../core/clock.ts';
import { Refusal } from '../../../core/refusal.ts';
import { freePort } from '../../../dev/servers/machine.ts';
import { ADMIN, eachWithAnAgent, type Given, type Hand, refused, signsInUnnoticed } from './rig.ts';

let world, ada, dm;
let agent: Hand;
eachWithAnAgent((each, hand) => {
  [world, agent, ada, dm] = [each, hand, each.ada, each.ada.dm];
});

const ACME = { toolkit: 'acme', name: 'Acme', icon_url: null, connected: false, auth_mode: 'api_key', coming_soon: false };
const NO_WAIT = '1799744400000-0123abcd';

const waitOf = (task: Given, more: object = {}) => ({
  wait_id: expect.stringMatching(/^\d{13}-[\da-f]{8}$/),
  toolkits: [{ slug: 'acme', name: 'Acme' }],
  room: task.room,
  reply_to: task.event,
  request: task.text,
  task: task.id,
  owner: ada.id,
  deadline_at: '2027-01-12T09:30:00Z',
  private: false,
  switch: false,
  ...more,
});
const FRESH = { reused: false, superseded: [], resumed: [] };

async function resets() {
  const workspace = await ada.workspace();
  await world.store.write((tx) => resetWorkspace(tx, workspace));
  await world.settle();
  await agent.signIn();
}

async function losesTheMasterKey() {
  await world.egress.close();
  rmSync(join(world.folder, 'data/master.key'));
  world.egress = undefined;
  await world.restart();
}

test('find', async () => {
  expect(await agent.runs(['find', 'ACME!'])).toEqual({ code: 0, json: { match: ACME, suggestions: [] } });
  expect(await agent.runs(['find', 'acne'])).toEqual({
    code: 1,
    json: { match: null, suggestions: expect.arrayContaining([ACME]) },
  });
  await ada.connects('my-notes');
  for (const words of [['my', 'notes'], ['my_notes'], ['MYNOTES']]) {
    const { match } = (await agent.runs(['find', ...words])).json;
    expect(match).toMatchObject({ toolkit: 'my_notes', name: 'My Notes', connected: true });
    expect(await (await fetch(match.icon_url)).text()).toMatch(/^<svg.*#336699.*>N</);
  }
});

test('status', async () => {
  await ada.connects('birch');
  const room = world.room([ada, world.gus]);
  const [task, shared] = [await agent.given('list my widgets'), await agent.given('my widgets?', { in: room })];
  await agent.waits(task, 'acme');
  const wait = await agent.waits(shared, 'acme --private');
  const birch = { toolkit: 'birch', name: 'Birch', status: 'active', accountLabel: 'ada@birch.example', isDefault: true };
  expect(await agent.runs(['status', 'birch', 'acme', '--room', room.id])).toEqual({
    code: 1,
    json: {
      connections: [{ id: expect.any(String), ...birch }],
      apps: [
        { toolkit: 'birch', connected: true },
        { toolkit: 'acme', connected: false },
      ],
      all_connected: false,
      pending_waits: [waitOf(shared, { private: true })],
      resumed_waits: [],
      private_cards: [expect.objectContaining({ id: wait, event: shared.event, status: 'waiting' })],
    },
  });
  expect(await agent.runs(['status', 'nothing'])).toMatchObject({
    code: 1,
    json: { apps: [{ toolkit: 'nothing', connected: false }] },
  });

  await ada.connects('acme');
  const resumed = { claimed_by: 'connected', claimed_at: '2027-01-12T09:00:00Z', resume_task: `task-connect-${wait}` };
  const inRoom = async () => (await agent.runs(['status', 'acme', '--room', room.id])).json.resumed_waits;
  expect(await inRoom()).toEqual([waitOf(shared, { private: true, ...resumed, resume_pending: true })]);
  await agent.answers(agent.resume(wait), 'Two');
  expect(await inRoom()).toMatchObject([{ resume_pending: false }]);
  world.clock.jump(30 * MINUTE);
  expect(await agent.runs(['status'])).toMatchObject({
    code: 0,
    json: { connections: [{ toolkit: 'acme' }, birch], apps: [], all_connected: true, pending_waits: [], resumed_waits: [] },
  });
});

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

test('verify-account', async () => {
  const wait = await agent.waits(await agent.given('list my widgets'), 'acme');
  const says = (code: number, reason: string | null, wait_id = wait) => ({ code, json: { wait_id, ok: code === 0, reason } });
  await ada.signsIn('acme');
  expect(await agent.runs(['verify-account', wait])).toEqual(says(0, null));
  expect(await agent.runs(['verify-account', NO_WAIT])).toEqual(says(1, 'no_such_wait', NO_WAIT));
  expect(await agent.runs(['verify-account', 'soon'])).toEqual(refused('invalid_arguments', 'wait id'));
  world.egress.publicKey = () => Promise.reject(new Refusal('unreachable', 'The egress is down.'));
  expect(await agent.runs(['verify-account', wait])).toEqual(says(1, 'account_unknown'));
  await losesTheMasterKey();
  expect(await agent.runs(['verify-account', wait])).toEqual(says(1, 'account_changed'));
  await resets();
  expect(await agent.runs(['verify-account', wait])).toEqual(says(1, 'account_changed'));
});

test('set-default', async () => {
  const no = (reason: string, candidates: object[]) => ({
    code: 1,
    json: { toolkit: 'acme', ok: false, account: null, candidates, reason },
  });
  expect(await agent.runs(['set-default', 'acme', 'work'])).toEqual(no('none', []));
  await ada.connects('acme', { account: 'work' });
  await ada.connects('acme', { account: 'homework' });
  const { connections } = (await agent.runs(['status', 'acme'])).json;
  const candidates = connections.map(({ id, accountLabel }) => ({ id, accountLabel }));
  const [homework, work] = candidates.toSorted((a, b) => a.accountLabel.localeCompare(b.accountLabel));
  expect(await agent.runs(['set-default', 'acme', 'work'])).toEqual(no('ambiguous', candidates));
  expect(await agent.runs(['set-default', 'acme', 'play'])).toEqual(no('no_match', candidates));
  for (const [words, account] of [
    ['home', homework],
    ['WORK@acme.example', work],
    [homework.id, homework],
  ]) {
    expect(await agent.runs(['set-default', 'acme', words])).toEqual({
      code: 0,
      json: { toolkit: 'acme', ok: true, account, candidates },
    });
    expect((await agent.execs('acme', 'me')).email).toBe(account.accountLabel);
  }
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

describe('precheck', () => {
  const NOTHING = { code: 0, json: undefined };
  const hook = (hook_event_name: string, more: object) =>
    agent.runs(['precheck'], { stdin: JSON.stringify({ hook_event_name, ...more }) });
  const reading = ({ id }: Given) => ({ tool_name: 'Read', tool_input: { file_path: agent.path('tasks', id) } });

  test('speaks once for each task and event', async () => {
    await ada.connects('birch');
    await ada.connects('cedar');
    const task = await agent.given('compare my widgets and letters', { in: world.room([ada, world.gus]) });
    const run = `connect-bot card acme --room '${task.room}' --reply-to '${task.event}' --task ${task.id} --owner-from-task --private`;
    const additionalContext = `connect-apps precheck: needs_connect=acme; connected=birch; room_kind=room; reply_to=room; run: ${run} --request-file tasks/${task.id}.txt`;
    const says = (hookEventName: string) => ({ code: 0, json: { hookSpecificOutput: { hookEventName, additionalContext } } });
    expect(await hook('PostToolUse', reading(task))).toEqual(says('PostToolUse'));
    expect(await hook('PostToolUse', reading(task))).toEqual(NOTHING);
    expect(await hook('PreToolUse', { tool_input: { command: `cd x\ncat "tasks/${task.id}.txt"` } })).toEqual(says('PreToolUse'));
    expect(await hook('UserPromptSubmit', { prompt: `Do tasks/${task.id}.txt.` })).toEqual(says('UserPromptSubmit'));
  });

  test('speaks again to another run of the agent, and marks a guess as one', async () => {
    const task = await agent.given('count my purple widgets');
    for (const session_id of ['first', 'second']) {
      expect((await hook('PostToolUse', { ...reading(task), session_id })).json.hookSpecificOutput.additionalContext).toMatch(
        /needs_connect=none; .* Only a guess: it may need acme\. If so: connect-bot card SLUG /,
      );
    }
  });

  test('tells another source’s task that it gets no card', async () => {
    const task = agent.drops('task-9', { source: 'slack', access_tier: 'owner', channel_id: 'D1', room_member_count: 2 });
    expect((await hook('PostToolUse', reading(task))).json.hookSpecificOutput.additionalContext).toMatch(
      /needs_connect=acme; connected=none; room_kind=dm; reply_to=dm; run: no card/,
    );
  });

  test('otherwise prints nothing, and exits with 0', async () => {
    expect(await hook('PostToolUse', { tool_input: { file_path: 'README.md' } })).toEqual(NOTHING);
    expect(await hook('PostToolUse', reading({ id: 'task-unknown' } as Given))).toEqual(NOTHING);
    expect(await hook('PostToolUse', reading(agent.drops('task-9', { source: 'slack', access_tier: 'guest' })))).toEqual(NOTHING);
    const stdin = JSON.stringify({ hook_event_name: 'PostToolUse', ...reading(await agent.given('list my widgets')) });
    expect(await agent.runs(['precheck'], { stdin, url: `http://127.0.0.1:${await freePort()}` })).toEqual(NOTHING);
    expect(await agent.runs(['precheck', 'what', '--config'], { stdin: '{"cut' })).toEqual(NOTHING);
  });
});

test('a mistake on the command line is named, and text may start with a dash', async () => {
  const task = await agent.given('list my widgets');
  const mistakes = {
    find: 'find takes <words...>',
    'claim !a !b': 'claim takes <room>',
    'rearm now': 'takes no words',
    'status --rom x': 'no flag --rom',
    'status --room': '--room takes a value',
    'card acme --private=no': '--private takes no value',
    'card acme --room !a --task task-1': 'Give --reply-to',
    [`note ${NO_WAIT} -oh`]: 'goes after --',
  };
  for (const [line, words] of Object.entries(mistakes))
    expect(await agent.runs(line.split(' '))).toEqual(refused('invalid_arguments', words));
  expect(await agent.asks(task, 'card acme --owner-from-task', '--owner', ada.id)).toEqual(
    refused('invalid_arguments', 'either'),
  );
  expect(await agent.runs(['note', NO_WAIT, '--', '-oh'])).toMatchObject({ code: 1 });
  await agent.waits(task, 'acme', '--line', '-5 °C outside');
  expect(dm.texts).toEqual([expect.stringMatching(/^-5 °C outside/)]);
});

test('a bot that is not there is a cloud_error', async () => {
  const url = `http://127.0.0.1:${await freePort()}`;
  expect(await agent.runs(['status'], { url })).toEqual(refused('cloud_error', 'ECONNREFUSED'));
});

test('a command needs a live token, and is no way round a preview or a level', async () => {
  const task = await agent.given('list my widgets');
  expect(await agent.runs(['status'], { token: 'cbt_unknown' })).toEqual(refused('not_signed_in'));
  const { id } = await ada.workspace();
  await world.store.write((tx) => expose(tx, id, ['connection_ask'], { level: 'deny' }));
  expect(await agent.asks(task, 'card acme')).toEqual(refused('connectors_disabled', 'connection_ask'));
  await agent.signIn(true);
  expect(await agent.runs(['status'])).toEqual(refused('connectors_disabled', 'preview'));
  expect(await agent.sends(task, 'Hello')).toMatchObject({ error: 'preview' });
  expect(dm.messages).toEqual([]);
});

test('with another kind of agent, apps can be looked at and no card can be had', async () => {
  await world.restart({ config: { agent: {} } });
  expect(await agent.runs(['find', 'acme'])).toMatchObject({ code: 0 });
  const task = { id: 'task-1', room: dm.id, event: '$1', text: 'Hello' } as Given;
  expect(await agent.asks(task, 'card acme')).toEqual(refused('connectors_disabled', 'agent.kind'));
});
