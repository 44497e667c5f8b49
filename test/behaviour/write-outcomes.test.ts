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
