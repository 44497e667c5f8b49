import { mintPath } from '../../../connections/sign-in/links.ts';
import { MINUTE } from '../../../core/clock.ts';
import { call, use } from './endpoint.ts';
import { eachWithAModel } from './scene.ts';

let world, model, ada, dm;
eachWithAModel('openai-compatible', (each, scripted) => {
  [world, model, ada, dm] = [each, scripted, each.ada, each.ada.dm];
});
beforeEach(() => ada.connects('acme', { levels: { reads: 'allow', writes: 'allow' } }));

const WRITE = call('acme_create', { body: { name: 'Cog' } });

/** The model does this, and then waits for Birch until the card times out. Returns the note, and what a late sign-in brings. */
async function timesOutAfter(...steps: object[]) {
  model.will(...steps);
  const request = await ada.says('make a Cog, and list my letters');
  await world.passes(31 * MINUTE);
  const [note] = dm.answersTo(request);
  const { id } = (await world.store.db.selectFrom('waits').select('link as id').executeTakeFirstOrThrow()) as any;
  const token = (await world.store.write((tx) => mintPath(tx, id))).split('/')[2];
  await ada.signsIn('birch', { token });
  return { note, afterwards: dm.last.content.body };
}

test('asking to connect is no write', async () => {
  const { note, afterwards } = await timesOutAfter(use('connection_ask', { service: 'birch' }));
  expect(note).not.toContain('stands');
  expect(afterwards).toContain('Shall I still do this?');
});

test('nor is a write that the service turned down', async () => {
  world.service.intercept = ({ method }) => (method === 'POST' ? { status: 422 } : undefined);
  const { note, afterwards } = await timesOutAfter(WRITE, call('birch_list'));
  expect(note).not.toContain('stands');
  expect(afterwards).toContain('Shall I still do this?');
});

test('a write that was made stands, and its request is not offered again', async () => {
  const { note, afterwards } = await timesOutAfter(WRITE, call('birch_list'));
  expect(note).toContain('stands');
  expect(afterwards).toBe('Birch is connected.');
});
