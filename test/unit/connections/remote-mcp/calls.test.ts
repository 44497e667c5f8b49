import { listEvents } from '../../../../connections/gate/events.ts';
import { MINUTE } from '../../../../core/clock.ts';
import { rig } from './rig.ts';
import { ERAS } from './tracker.ts';

const failed = (code: string, words = '') => ({ kind: 'failed', code, message: expect.stringContaining(words) });
const events = (body: BodyInit) => new Response(body, { headers: { 'content-type': 'text/event-stream' } });
const result = (id: string, value: object) => Response.json({ jsonrpc: '2.0', id, result: value });

test.each(ERAS)('a server that needs no sign-in (%s): listed over pages once, checked, called and logged', async (era) => {
  const { world, server, caller, connects, call, levels } = await rig({ era });
  await connects({ levels: { reads: 'allow', writes: 'deny' } });
  const listed = server.count('tools/list');
  expect(await levels()).toEqual({
    tracker_search_issues: 'allow',
    tracker_whoami: 'allow',
    tracker_create_issue: 'deny',
    tracker_close: 'deny',
    tracker_get_api_token: 'deny',
  });
  expect(await call('search_issues', { limit: 'many' })).toMatchObject(failed('invalid', 'limit must be a whole number'));
  expect(await call('search_issues', { limt: 1 })).toMatchObject(failed('invalid', 'The nearest is limit'));
  expect(await call('close')).toMatchObject(failed('denied'));
  expect(server.calls).toEqual([]);
  expect(await call('search_issues')).toMatchObject({ kind: 'ok', data: [{ title: 'Printer on fire' }], visibility: 'private' });
  expect(server.count('tools/list')).toBe(listed);
  expect(server.seen.at(-1)?.headers.get('mcp-protocol-version')).toBe(era === 'stateless' ? '2026-07-28' : '2025-06-18');
  expect(await listEvents(world.store.db, caller.workspace, { limit: 100 })).toContainEqual(
    expect.objectContaining({ tool: 'tracker_search_issues', decision: 'allowed', host: server.host, status: 200 }),
  );
});

test.each(ERAS)('an approved call (%s) is sent as it was shown, once, after a restart', async (era) => {
  const { world, ada, server, connects } = await rig({ era });
  await connects({ levels: { reads: 'allow', writes: 'ask' } });
  const request = await ada.says('!call tracker_create_issue {"title": "Fix it", "team": "Zürich"}');
  const card = ada.dm.last;
  expect(card.content.body).toMatch(/Create an issue[\s\S]*Fix it[\s\S]*Zürich/);
  expect(server.calls).toEqual([]);
  await world.restart();
  await ada.reacts(card, '✅');
  expect(server.calls).toMatchObject([{ name: 'create-issue', arguments: { title: 'Fix it', team: 'Zürich' } }]);
  expect(ada.dm.answersTo(request)).toEqual([expect.stringContaining('Fix it')]);
});

test('a tool that appears later starts at deny', async () => {
  const { world, server, connects, levels } = await rig();
  await connects();
  server.tools.push({ name: 'purge', inputSchema: { type: 'object' }, annotations: { readOnlyHint: true } });
  await world.passes(6 * MINUTE);
  expect(await levels()).toMatchObject({ tracker_purge: 'deny', tracker_whoami: 'allow' });
});

test('a lost session is opened again, and the write runs once', async () => {
  const { server, connects, call } = await rig({ era: 'sessions with events' });
  await connects();
  server.sessions.clear();
  const made = await Promise.all([call('create_issue', { title: 'A' }), call('create_issue', { title: 'B' })]);
  expect(made.map(({ data }) => data.title)).toEqual(['A', 'B']);
  expect([server.calls.length, server.sessions.size]).toEqual([2, 1]);
});

test('a handshake that fails leaves no doubt about the write', async () => {
  const { server, connects, call } = await rig({ era: 'sessions with JSON' });
  await connects();
  server.sessions.clear();
  server.fault = ({ method }) => method === 'initialize' && new Response('Down', { status: 502 });
  expect(await call('create_issue', { title: 'A' })).toMatchObject(failed('unavailable', 'did not start an MCP session'));
  server.fault = undefined;
  expect((await call('create_issue', { title: 'A' })).kind).toBe('ok');
});

test('each way in which a tool fails', async () => {
  const { server, connects, call } = await rig();
  await connects();
  expect(await call('close')).toMatchObject(failed('service_error', 'That issue is locked.'));
  for (const [answer, outcome] of [
    [(id) => Response.json({ id, error: { code: -32602, message: 'No such team' } }), failed('service_error', 'No such team')],
    [(id) => result(id, { resultType: 'input_required' }), failed('service_error', 'more input')],
    [() => new Response(null, { status: 429 }), failed('service_error', 'limiting requests')],
    [() => new Response(null, { status: 202 }), failed('unknown_outcome')],
    [() => events(': nothing\n\n'), failed('unknown_outcome')],
    [() => new Response(null, { status: 303, headers: { location: '/done' } }), failed('unknown_outcome')],
  ] as const) {
    const before = server.seen.length;
    server.fault = ({ id }) => answer(id);
    expect(await call('close')).toMatchObject(outcome);
    expect(server.seen.length).toBe(before + 1);
  }
});

test.each([
  ["the server's word", [], 1],
  ["the spec's reads", ['whoami'], 3],
])('a read by %s is sent this often to a busy server', async (_, reads, times) => {
  const { ada, server, signsIn, call } = await rig({
    specs: ({ url }) => ({ tracker: { label: 'Tracker', mcp: { url }, reads } }),
  });
  await ada.says('!connect tracker');
  await signsIn();
  server.fault = () => new Response(null, { status: 503, headers: { 'retry-after': '0' } });
  await call('whoami');
  expect(server.count('tools/call')).toBe(times);
});

test('an event stream that stays open is read as far as the response, and then hung up on', async () => {
  const { server, connects, call } = await rig();
  await connects();
  const hungUp = new Promise((cancel) => {
    server.fault = ({ id }) => {
      const lines = [
        'id: 1\ndata:\n\n',
        `data: {"id":"${id}","method":"ping"}\n\n`,
        `event: message\r\ndata: {"id":"${id}",\r\ndata: "result":{"structuredContent":{"id":12345678901234567890}}}\r\n\r\n`,
      ];
      return events(
        new ReadableStream({ start: (stream) => lines.forEach((line) => void stream.enqueue(Buffer.from(line))), cancel }),
      );
    };
  });
  expect(String((await call('whoami')).data.id)).toBe('12345678901234567890');
  await hungUp;
});

test('a list without end, and an answer past the limit, are refused', async () => {
  const { world, server, connects, call } = await rig({ config: { limits: { answer_bytes: 100_000 } } });
  await connects();
  server.fault = () => events(`: ${'x'.repeat(200_000)}\n\n`);
  expect(await call('whoami')).toMatchObject(failed('unknown_outcome'));
  for (const [tools, words] of [
    [[], '100 pages'],
    [Array(1500).fill({}), '2000 of them'],
    [[{ description: 'x'.repeat(60_000) }], 'limits.answer_bytes'],
  ] as const) {
    server.fault = ({ id }) => result(id, { tools, nextCursor: 'again' });
    await world.passes(6 * MINUTE);
    expect(await call('whoami')).toMatchObject(failed('unavailable', words));
  }
});

test('a preview lists nothing, and the proxy sends nothing', async () => {
  const { world, server, caller, connects } = await rig();
  await connects();
  const before = server.seen.length;
  expect((await world.connections.tools.matching(caller.workspace, '*', true)).tools).toEqual([]);
  const given = { method: 'POST', url: '/mcp', headers: {}, body: '{}' };
  expect(await world.connections.gate.relay(caller, { app: 'tracker' }, given)).toMatchObject(failed('invalid', 'Use tool_call'));
  expect(server.seen.length).toBe(before);
});

test.each([
  ['for the next page', { first: ['one', ''], '': ['two'] }],
  ['for the end', { first: ['one', 'next'], next: ['two', ''], '': ['one', 'next'] }],
])('an empty cursor may stand %s', async (_, pages) => {
  const { server, connects, levels } = await rig();
  server.fault = ({ id, method, params }) => {
    if (method !== 'tools/list') return false;
    const [name, nextCursor] = pages[params.cursor ?? 'first'];
    return result(id, { tools: [{ name }], nextCursor });
  };
  await connects();
  expect(Object.keys(await levels()).sort()).toEqual(['tracker_one', 'tracker_two']);
});

test('a server that hangs up on clients who can poll still gives its result', async () => {
  const { connects, call } = await rig({ era: 'sessions with events', hangsUp: true });
  await connects();
  expect(await call('create_issue', { title: 'A' })).toMatchObject({ kind: 'ok', data: { title: 'A' } });
});
