import { BUILTIN_TOOL_LIST } from '../../../connections/builtin-tools/run.ts';
import { SECOND } from '../../../core/clock.ts';
import { specOf } from '../../support/world-service.ts';
import { call, MODEL_KEY, PROVIDERS, startEndpoint, use } from './endpoint.ts';
import { eachWithAModel } from './scene.ts';

const never = () => new Promise<never>(() => {});
const make = (name: string) => call('acme_create', { body: { name } });

describe.each(PROVIDERS)('over the %s protocol', (provider) => {
  let world, model, ada, dm;
  eachWithAModel(provider, (each, scripted) => {
    [world, model, ada, dm] = [each, scripted, each.ada, each.ada.dm];
  });
  const written = () => world.service.writes().map(({ body }) => JSON.parse(body).name);

  test('the model gets our own tools, the owner’s time and the catalog’s advice, and its Markdown is made safe', async () => {
    await ada.says('!timezone Asia/Tokyo');
    model.will('**Three** <script>x</script> [a](javascript:alert(1)) ![b](https://a.example/b.png) @room');
    await ada.says('roughly how many widgets are there to list?');
    expect(model.last).toMatchObject({ key: MODEL_KEY, limit: provider === 'openai' ? 16_000 : 4096 });
    const builtin = [...BUILTIN_TOOL_LIST.keys()].map((name) => name.replace('tool_search', 'tool_find'));
    expect(model.last.tools.filter((name) => !name.startsWith('acme_')).toSorted()).toEqual(builtin.toSorted());
    expect(model.last.raw).not.toContain('tool_search');
    expect(model.last.system).toMatch(/Tuesday, 2027-01-12T18:00:00\+09:00.*Acme \(acme\).*"acme_list"/s);
    expect(dm.last.content.formatted_body).toContain('<strong>Three</strong> &lt;script&gt;');
    expect(dm.last.content.formatted_body).not.toMatch(/<img|href="javascript/);
    expect(dm.last.content['m.mentions']).toEqual({});
  });

  test('a missing app gives a card, and the same call goes on after a sign-in and a restart', async () => {
    model.will(call('acme_list'));
    const request = await ada.says('anything new among my widgets?');
    expect(dm.cards).toHaveLength(1);
    await world.restart();
    model.will(({ results }) => `You have: ${JSON.parse(results[0]).text}`);
    await ada.signsIn('acme');
    expect(dm.answersTo(request)).toEqual(['Acme is connected.\n\nYou have: secret acme data of ada']);
    expect(model.asked).toHaveLength(2);
  });

  test.each([
    ['calls', [call('acme_list'), call('birch_list')], /acme data of ada.*birch data of ada/],
    ['asks', [use('connection_ask', { service: 'acme' }), use('connection_ask', { service: 'birch' })], /connected.*connected/],
  ])('%s for two apps give one card', async (_, step, results) => {
    model.will(step);
    const request = await ada.says('compare my widgets with my letters');
    expect(dm.cards.map(({ content }) => content.body)).toEqual([expect.stringContaining('I can’t see Acme and Birch yet.')]);
    await ada.signsIn('acme');
    model.will('They differ.');
    await ada.signsIn('birch');
    expect(dm.answersTo(request)).toEqual(['Acme and Birch are connected.\n\nThey differ.']);
    expect(model.last.results.join()).toMatch(results);
    expect(model.last.raw).not.toContain('/connect/');
  });

  test('a key that stops working gives a Reconnect card', async () => {
    await ada.connects('acme');
    world.service.revoked.add('ada');
    model.will(call('acme_list'));
    const request = await ada.says('which widget is best?');
    expect(dm.last.content.body).toContain('Reconnect Acme');
    world.service.revoked.clear();
    model.will('Here.');
    await ada.signsIn('acme');
    expect(dm.answersTo(request)).toEqual([expect.stringMatching(/Here\.$/)]);
  });

  test('an approved call runs as it was shown, after a restart, without the model being asked again', async () => {
    await ada.connects('acme');
    model.will(make('Q3 plan'));
    const request = await ada.says('start a widget for the third quarter');
    expect(dm.last.content.body).toContain('name: Q3 plan');
    await world.restart();
    expect(written()).toEqual([]);
    model.will('Made it.');
    await ada.says('yes');
    expect(written()).toEqual(['Q3 plan']);
    expect(model.last.results).toEqual(['{"name":"Q3 plan"}']);
    expect(dm.answersTo(request)).toEqual(['Made it.']);
  });

  test('a declined call ends the request', async () => {
    await ada.connects('acme');
    model.will(make('Q3 plan'));
    const request = await ada.says('start a widget');
    await ada.says('no');
    expect(dm.answersTo(request)).toEqual(['All right, I haven’t done that.']);
    expect(written()).toEqual([]);
  });

  describe('a crash', () => {
    /** As a real model would, it words the write anew whenever it is shown no result. */
    const rewording = ({ results }) => (results.length === 0 ? make(`Plan, take ${model.asked.length}`) : 'Made it.');
    beforeEach(() => ada.connects('acme', { levels: { reads: 'allow', writes: 'allow' } }));

    test('after a write leaves one write and one answer', async () => {
      model.will(rewording, never, rewording);
      const request = ada.sends('start a plan');
      await world.until(() => model.asked.length === 2);
      await world.restart();
      expect(written()).toEqual(['Plan, take 1']);
      expect(dm.answersTo(request)).toEqual(['Made it.']);
    });

    test('during a write leaves one write, and the bot itself tells the owner to check', async () => {
      world.service.intercept = ({ method }) => (method === 'POST' ? world.kill() : undefined);
      model.will(rewording);
      const request = ada.sends('start a plan');
      await world.until(() => written().length === 1);
      world.service.intercept = undefined;
      await world.restart();
      expect(written()).toEqual(['Plan, take 1']);
      expect(dm.answersTo(request)).toEqual([expect.stringContaining('please check in Acme')]);
    });
  });

  test('a spec that the model wrote is offered on a card, and its tools need exposing', async () => {
    const { recipes: _, ...spec } = specOf(world.service.host, 'oak', 'acorns');
    model.will(use('connection_ask', { spec }));
    const request = await ada.says('look at my oak data');
    expect(dm.cards.map(({ content }) => content.body)).toEqual([expect.stringContaining('I can’t see Oak yet.')]);
    await world.restart();
    model.will(call('oak_list'), use('tool_level_set', { tool: 'oak_list', level: 'allow' }));
    await ada.signsIn('oak', { levels: { reads: 'deny', writes: 'deny' } });
    expect(model.last.results[1]).toContain('denied');
    model.will(call('oak_list'), ({ results }) => results.at(-1));
    await ada.says('yes');
    expect(dm.answersTo(request)).toEqual(['{"text":"secret oak data of ada"}']);
  });

  test.each([
    ['arguments that are not JSON', use('tool_call', '{"tool": "acme_list'), 'one JSON object'],
    ['a list for arguments', use('tool_call', ['acme_list']), 'one JSON object'],
    ['a tool that does not exist', use('browse', {}), 'Find it with tool_find'],
    ['a blank text beside a call', { text: '\n\n', calls: [use('tool_call', {})] }, 'tool is missing'],
    ['a missing argument', use('tool_call', {}), 'tool is missing'],
    ['a parameter of the wrong type', call('acme_list', { limit: 'many' }), 'limit'],
    ['an id that JSON would round', call('acme_list', { limit: 2 ** 61 }), 'as JSON text'],
    ['a call that was cut off', { calls: [call('acme_list')], cut: true }, 'cut off'],
    ['a spec that does not read', use('connection_ask', { spec: 'label: [' }), 'invalid'],
  ])('%s: the model is told, and can try again', async (_, line, told) => {
    await ada.connects('acme');
    world.service.seen.length = 0;
    model.will(line, call('acme_list'), 'Found.');
    expect(await ada.asks('which widget is best?')).toBe('Found.');
    expect(model.last.results[0]).toContain(told);
    expect(world.service.seen).toHaveLength(1);
  });

  test('a long number arrives unchanged as text', async () => {
    await ada.connects('acme');
    model.will(call('acme_list', '{"limit": 1917043659912705296}'), 'Found.');
    await ada.says('which widget is best?');
    expect(world.service.seen.at(-1).path).toBe('/acme/things?limit=1917043659912705296');
  });

  test.each([429, 500])('a passing %i is tried again', async (status) => {
    model.will({ status }, 'Hello.');
    expect(await ada.asks('tell me a riddle')).toBe('Hello.');
  });

  test.each([
    ['429', Array(3).fill({ status: 429 }), 'is limiting requests'],
    ['500', Array(3).fill({ status: 500 }), 'is having trouble'],
    ['401', [{ status: 401 }], 'agent.model.api_key'],
    ['404', [{ status: 404 }], 'agent.model.base_url'],
    ['400', [{ status: 400 }], 'refused the request'],
    ['a web page', [{ status: 200, body: '<html>' }], 'not one that I can read'],
    ['an endless answer', [{ status: 200, body: ' '.repeat(5_000_000) }], 'not one that I can read'],
  ])('%s is named in one line, before the reading with no model', async (_, lines, cause) => {
    model.will(...lines);
    const [line, reading] = (await ada.asks('tell me a riddle')).split('\n\n');
    expect(line).toMatch(/^The model is down \(.*\), so I read this without it\.$/);
    expect(line).toContain(cause);
    expect(reading).toBeDefined();
  });

  test('the provider’s reason for a refusal is in the log, and not in the chat', async () => {
    model.will({ status: 400, body: '{"error":{"type":"invalid_request_error","message":"Your credit is used up."}}' });
    expect(await ada.asks('tell me a riddle')).not.toContain('credit is used up');
    expect(JSON.stringify(world.logs)).toContain('Your credit is used up.');
  });

  test('an answer that the provider declines says so', async () => {
    model.will({ declined: true });
    expect(await ada.asks('tell me a riddle')).toBe('The model’s provider declined to answer this.');
  });

  test('a call that is written as text is not run or posted, and the model is asked again', async () => {
    await ada.connects('acme', { levels: { reads: 'allow', writes: 'allow' } });
    model.will(
      `<tool_call>${JSON.stringify({ name: 'tool_call', arguments: make('text').input })}</tool_call>`,
      make('real'),
      'Made.',
    );
    expect(await ada.asks('start a plan')).toBe('Made.');
    expect(written()).toEqual(['real']);
  });

  test('an answer with no words gives the owner one sentence', async () => {
    model.will({ text: '' });
    expect(await ada.asks('tell me a riddle')).toBe('The model gave an empty answer, so please try again.');
  });

  test('a failure after a write says that the write stands', async () => {
    await ada.connects('acme', { levels: { reads: 'allow', writes: 'allow' } });
    model.will(make('plan'), { status: 400 });
    expect(await ada.asks('start a plan')).toMatch(/refused.*already done for this request stands/);
  });

  test('a slow model is given up at the deadline, and typing shows until then', async () => {
    model.will(never);
    const request = ada.sends('tell me a riddle');
    await world.until(() => model.asked.length === 1 && world.matrix.typing.length === 1);
    world.clock.step(world.clock.now() + 20 * SECOND);
    await world.until(() => world.matrix.typing.length === 2);
    world.clock.jump(160 * SECOND);
    await world.settle();
    expect(dm.answersTo(request)).toEqual([expect.stringContaining('took too long')]);
    expect(world.matrix.typing[0]).toEqual({ room: dm.id, timeout: 30_000 });
    expect(world.matrix.typing.at(-1)).toEqual({ room: dm.id, timeout: 0 });
  });

  test('the key does not follow a redirect, and is not repeated from an answer', async () => {
    const elsewhere = await startEndpoint(provider);
    model.will({ status: 307, headers: { location: `${elsewhere.url}/messages` } }, ({ key }) => `My key is ${key}`);
    const answers = [await ada.asks('tell me a riddle'), await ada.asks('tell me another riddle')];
    await elsewhere.stop();
    expect(elsewhere.asked).toEqual([]);
    expect(answers).toEqual([expect.stringContaining('base_url'), 'My key is [the model’s key]']);
  });

  test('steps, tokens and results are bounded', async () => {
    await world.restart({ config: { agent: model.agent({ steps: 3, request_tokens: 5000, result_characters: 1000 }) } });
    await ada.connects('acme');
    world.service.intercept = () => ({ json: { items: Array(5000).fill('widget') } });
    model.will(...Array(3).fill(call('acme_list', {}, { max_characters: 1e6 })));
    expect(await ada.asks('which widget is best?')).toContain('3 steps');
    expect(model.last.results[0].length).toBeLessThan(1100);
    world.service.seen.length = 0;
    model.will({ calls: Array(30).fill(call('acme_list')), tokens: 5000 });
    expect(await ada.asks('and which is worst?')).toContain('5,000 tokens');
    expect(world.service.seen).toHaveLength(10);
  });
});
