import { jest } from '@jest/globals';
import { SECOND } from '../../core/clock.ts';
import { eachInAWorld } from '../support/world.ts';

let world, ada;
eachInAWorld({}, (each) => {
  [world, ada] = [each, each.ada];
});
beforeEach(() => ada.connects('acme', { levels: { reads: 'allow', writes: 'allow' } }));

test('a write that is answered with a count of no errors is a success', async () => {
  world.service.intercept = () => ({ status: 201, json: { id: 7, name: 'Cog', errors: { count: 0 } } });
  expect(await ada.asks('make a widgets called Cog')).toBe('Made Cog');
});

test('a write that is answered with 2xx and a complaint is in doubt, in the service’s words', async () => {
  world.service.intercept = () => ({ status: 201, json: { id: 7, errors: [{ message: 'The label was not set' }] } });
  expect(await ada.asks('make a widgets called Cog')).toMatch(/can.t tell whether it went through.*The label was not set/);
  expect(world.service.writes()).toHaveLength(1);
});

test('a write whose start was committed as the database went away, and which was never sent, is sent and not left in doubt', async () => {
  const { store } = world;
  const write = store.write;
  const spy = jest.spyOn(store, 'write').mockImplementation(async (work) => {
    const result = await write(work);
    if (!(await store.db.selectFrom('calls').select('step').where('state', '=', 'started').executeTakeFirst())) return result;
    spy.mockRestore();
    throw Object.assign(new Error('The answer to the commit was lost.'), { code: 'ECONNRESET' });
  });
  const request = await ada.says('make a widgets called Cog');
  expect(world.errors).toEqual([expect.stringContaining('The answer to the commit was lost.')]);
  world.logs.length = 0;
  await world.passes(SECOND);
  expect(ada.dm.answersTo(request)).toEqual(['Made Cog']);
  expect(world.service.writes()).toHaveLength(1);
});

test.each(['SQLITE_FULL', 'SQLITE_IOERR_WRITE'])('a write’s answer outlasts a disk that filled meanwhile: %s', async (code) => {
  const { store } = world;
  const write = store.write;
  const spy = jest.spyOn(store, 'write').mockImplementation((work) =>
    write(async (tx) => {
      const result = await work(tx);
      if (!(await tx.db.selectFrom('calls').select('step').where('state', '=', 'done').executeTakeFirst())) return result;
      spy.mockRestore();
      throw Object.assign(new Error('The disk is full.'), { code });
    }),
  );
  const request = await ada.says('make a widgets called Cog');
  await world.passes(SECOND);
  expect(ada.dm.answersTo(request)).toEqual(['Made Cog']);
  expect(world.service.writes()).toHaveLength(1);
});
