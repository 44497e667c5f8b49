import type { World } from '../../support/world.ts';
import { specOf } from '../../support/world-service.ts';
import { eachWithAnAgent, type Hand, refused } from './rig.ts';

let world: World;
let agent: Hand;
eachWithAnAgent((each, hand) => {
  [world, agent] = [each, hand];
});

const newco = (more = {}) => specOf(world.service.host, 'newco', 'coins', { recipes: [], ...more });
const offers = (spec: object, name?: string) => agent.calls('connection_ask', { spec, name });

test('an offered spec gets one card, and its request resumes after the sign-in', async () => {
  const { ada } = world;
  const task = await agent.given('how many coins have I got at Newco?');
  expect(await agent.asks(task, 'card newco')).toEqual(refused('unknown_app'));
  await offers(newco());
  const wait = await agent.waits(task, 'newco');
  expect(await agent.waits(task, 'Newco')).toBe(wait);
  expect(ada.dm.cards).toHaveLength(1);
  await ada.signsIn('newco');
  const resume = agent.resume(wait);
  expect(JSON.stringify(await agent.execs('newco', 'newco_list'))).toContain('secret newco data of ada');
  await agent.answers(resume, 'Seven.');
  expect(ada.dm.answersTo(task.event)).toEqual([expect.stringContaining('Seven.')]);
  const next = await agent.given('and now?');
  expect((await agent.asks(next, 'card newco')).json).toMatchObject({ wait_id: null, all_connected: true });
});

test('it can share a card with an app of the catalog', async () => {
  const task = await agent.given('put my coins in my notes');
  await offers(newco({ label: 'New Company' }), 'new-co');
  const wait = await agent.waits(task, 'my_notes new_co');
  const { next } = (await world.ada.signsIn('my-notes')) as any;
  await world.ada.signsIn('new-co', { token: next.split('/')[2] });
  expect(agent.resume(wait).text).toContain('put my coins in my notes');
});

test('a corrected spec replaces the one that was offered, on the card too', async () => {
  const task = await agent.given('how many coins have I got at Newco?');
  await offers(newco({ base_url: `http://${world.service.host}/wrong` }));
  const first = await agent.waits(task, 'newco');
  await offers(newco());
  expect((await agent.asks(task, 'card newco')).json).toMatchObject({ reused: false, superseded: [first] });
  await world.ada.signsIn('newco');
  expect(world.service.seen.map(({ path }) => path)).toEqual(['/newco/me']);
});
