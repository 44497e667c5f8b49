import { expose } from '../../../connections/toolsets/levels.ts';
import { MINUTE } from '../../../core/clock.ts';
import { Refusal } from '../../../core/refusal.ts';
import { freePort } from '../../../dev/servers/machine.ts';
import { ACME, ada, agent, dm, losesTheMasterKey, NO_WAIT, resets, waitOf, world } from './commands-rig.ts';
import { type Given, refused } from './rig.ts';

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
