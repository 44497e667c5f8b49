import { listEvents } from '../../../connections/gate/events.ts';
import { eachInAWorld } from '../../support/world.ts';
import { specOf } from '../../support/world-service.ts';

let world, ada, dm;
eachInAWorld({}, (each) => {
  world = each;
  ada = world.ada;
  dm = ada.dm;
});

describe('levels', () => {
  test('a resumed request that meets a denied tool says how to expose it', async () => {
    const request = await ada.says('list my widgets');
    await ada.signsIn('acme', { levels: { reads: 'deny', writes: 'deny' } });
    expect(dm.answersTo(request)).toEqual([expect.stringContaining('!level acme_list allow')]);
    expect(await ada.asks('!level acme_list allow')).toBe('acme_list is now at allow.');
    expect(await ada.asks('list my widgets')).toMatch(/^Found/);
  });

  test('neither the page nor a pattern exposes credentials, nor an operation that appears later', async () => {
    await ada.connects('acme');
    expect(await ada.asks('!level acme_* allow')).toMatch(/^5 tools are now at allow\. I left out 1/);
    const wider = (host) => {
      const spec = specOf(host, 'acme', 'widgets');
      spec.operations.paths['/new'] = { get: { operationId: 'fresh', responses: {} } };
      return { acme: spec };
    };
    await world.restart({ specs: wider });
    expect(await ada.asks('!call acme_keys')).toContain('!level acme_keys allow');
    await ada.says('!call acme_fresh');
    expect(ada.dm.texts.at(-1)).toContain('you haven’t allowed yet');
  });

  test('a second account does not widen what the owner has narrowed', async () => {
    await ada.connects('acme');
    await ada.says('!level acme_list deny');
    await ada.connects('acme', { account: 'work' });
    expect(await ada.asks('list my widgets')).toContain('!level acme_list allow');
  });

  test('a metered tool states its price and asks once in a conversation', async () => {
    await ada.connects('acme');
    await ada.says('!call acme_report');
    expect(dm.last.content.body).toContain('It costs 5 cents a call.');
    await ada.says('yes');
    expect(await ada.asks('!call acme_report')).toContain('secret acme data');
    await ada.says('!call acme_report', { thread: '$other' });
    expect(dm.last.content.body).toContain('It costs');
  });

  test('each call and each refusal is an event', async () => {
    await ada.connects('acme');
    for (const text of ['list my widgets', '!call acme_keys', 'make a widgets called x']) await ada.says(text);
    const events = await listEvents(world.store.db, (await ada.workspace()).id, { tool: 'acme_', limit: 10 });
    const task = expect.stringMatching(/^task-/);
    expect(events).toMatchObject([
      { tool: 'acme_create', decision: 'asked', task },
      { tool: 'acme_keys', decision: 'denied', task },
      { tool: 'acme_list', decision: 'allowed', task, actor: ada.id, host: world.service.host, status: 200, duration: 0 },
    ]);
  });
});
