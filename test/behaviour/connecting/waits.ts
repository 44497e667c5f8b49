import { eachInAWorld } from '../../support/world.ts';

export let world, ada, dm;
eachInAWorld({}, (each) => {
  world = each;
  ada = world.ada;
  dm = ada.dm;
});

export const ANSWER = 'Acme is connected.\n\nFound: secret acme data of ada';
export const waits = () => world.store.db.selectFrom('waits').selectAll().orderBy('id').execute();
export const endings = async () => (await waits()).map(({ ended_by }) => ended_by);
export const keys = async () =>
  (await world.store.db.selectFrom('outbox').select('key').orderBy('id').execute()).map(({ key }) => key);
export const statusOf = (card) => dm.editsOf(card).map(({ body }) => body.split('\n').at(-1));
