import { call, use } from './endpoint.ts';
import { eachWithAModel } from './scene.ts';

const never = () => new Promise<never>(() => {});
const make = (name: string) => call('acme_create', { body: { name } });

describe('with any provider', () => {
  let world, model, ada;
  eachWithAModel('openai-compatible', (each, scripted) => {
    [world, model, ada] = [each, scripted, each.ada];
  });

  test('an endpoint that cannot be reached is named so', async () => {
    await model.stop();
    expect(await ada.asks('tell me a riddle')).toMatch(/^The model is down \(I can’t reach it\)/);
  });

  test('a stop does not wait for the model, and the request is answered after the next start', async () => {
    model.will(never, 'Hello.');
    const request = ada.sends('tell me a riddle');
    await world.until(() => model.asked.length === 1);
    await world.bot.stop();
    expect(world.errors).toEqual([expect.stringContaining('The bot is stopping')]);
    world.logs.length = 0;
    await world.restart();
    expect(ada.dm.answersTo(request)).toEqual(['Hello.']);
  });

  test('a request that is redacted while the model thinks runs nothing', async () => {
    await ada.connects('acme', { levels: { reads: 'allow', writes: 'allow' } });
    model.will(async () => {
      world.matrix.post(ada.dm.id, ada.id, 'm.room.redaction', { redacts: request });
      await world.sync();
      return make('plan');
    });
    const request = ada.sends('start a plan');
    await world.settle();
    expect([world.service.writes(), ada.dm.answersTo(request)]).toEqual([[], []]);
  });

  test('nor does one that is cancelled meanwhile', async () => {
    await ada.connects('acme', { levels: { reads: 'allow', writes: 'allow' } });
    model.will(async () => {
      const cancel = ada.sends('!cancel');
      await world.until(() => ada.dm.answersTo(cancel).length > 0);
      return make('plan');
    });
    await ada.says('start a plan');
    expect(world.service.writes()).toEqual([]);
  });

  test('a model that only ever writes its calls as text is given up', async () => {
    model.will(...Array(3).fill('{"name": "tool_find", "parameters": {"keyword": "riddle"}}'));
    expect(await ada.asks('tell me a riddle')).toMatch(/^The model is down \(it writes its tool calls as text\)/);
  });

  test.each([
    ['an app’s tool by its own name', use('acme_list', { limit: 3 })],
    ['a tool with blanks for what it leaves out', call('acme_list', { limit: 3 }, { account: '', fields: '' })],
  ])('calling %s runs it', async (_, line) => {
    await ada.connects('acme');
    model.will(line, ({ results }) => results[0]);
    expect(await ada.asks('which widget is best?')).toContain('secret acme data');
    expect(world.service.seen.at(-1).path).toBe('/acme/things?limit=3');
  });

  test('a write that is called by its own name still needs its approval', async () => {
    await ada.connects('acme');
    model.will(use('acme_create', { body: { name: 'plan' } }));
    await ada.says('start a plan');
    expect(ada.dm.last.content.body).toContain('name: plan');
    expect(world.service.writes()).toEqual([]);
  });

  test('the search answers to the name that it is offered under', async () => {
    await ada.connects('acme');
    model.will(use('tool_find', { keyword: 'videos' }), ({ results }) => results[0]);
    expect(await ada.asks('tell me a riddle')).toContain('acme_videos');
  });

  test('reasoning that has only a closing tag is dropped, also when it is cut off before that', async () => {
    model.will('The owner wants a story.\n</think>\n\nOnce upon a time.', { text: 'The owner wants another, so', cut: true });
    expect(await ada.asks('a story')).toBe('Once upon a time.');
    expect(await ada.asks('another story')).toContain('ran out of room');
  });

  test('reasoning that a server leaves in the text is dropped, and a cut answer says so', async () => {
    model.will({ text: '<think>hm</think>\nOnce upon', cut: true });
    expect(await ada.asks('a story')).toBe('Once upon…\n\nThe answer was cut off at its length limit.');
  });
});

describe('OpenAI', () => {
  let model, ada;
  eachWithAModel('openai', (each, scripted) => {
    [model, ada] = [scripted, each.ada];
  });

  test('is told to keep nothing and to leave optional arguments optional, and gets its reasoning back', async () => {
    await ada.connects('acme');
    model.will(call('acme_list'), 'Found.');
    await ada.says('which widget is best?');
    expect(model.last.body.store).toBe(false);
    expect(new Set(model.last.body.tools.map(({ strict }) => strict))).toEqual(new Set([false]));
    expect(model.last.body.input).toContainEqual(expect.objectContaining({ type: 'reasoning', encrypted_content: 'sealed-1' }));
  });
});
