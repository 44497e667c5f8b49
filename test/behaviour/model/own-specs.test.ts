import type { World } from '../../support/world.ts';
import { approves, get, serveNewco } from '../own-specs.ts';
import { call, PROVIDERS, use } from './endpoint.ts';
import { eachWithAModel } from './scene.ts';

let world: World;
let model: any;
eachWithAModel(PROVIDERS[0], (each, scripted) => {
  [world, model] = [each, scripted];
});

test('a model’s spec gets one card and one answer, and so does its change', async () => {
  const { ada } = world;
  const newco = serveNewco(world);
  model.will(use('connection_ask', { spec: newco.spec() }), call('newco_list_coins'), 'Seven.');
  const request = await ada.says('how rich am I?');
  await ada.signsIn('newco');
  expect(model.last.results.at(-1)).toContain('data of ada');
  expect(ada.dm.answersTo(request)).toEqual([expect.stringContaining('Seven.')]);

  newco.document.paths['/notes'] = get('listNotes', 'List notes');
  model.will(use('connection_ask', { spec: newco.spec() }), call('newco_list_notes'), 'Two.');
  const next = await ada.says('what have I jotted down?');
  // The model has read an answer by now, so the owner is asked before its addresses are fetched.
  await ada.says('yes');
  await approves(world, { reads: 'allow', writes: 'deny' });
  expect(ada.dm.cards).toHaveLength(2);
  expect(world.service.seen.at(-1)).toMatchObject({ path: '/newco/notes', account: 'ada' });
  expect(ada.dm.answersTo(next)).toEqual([expect.stringContaining('Two.')]);
});
