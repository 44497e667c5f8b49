import { listSessions } from '../../../connections/sign-in/sessions.ts';

// Ada's laptop is signed by her identity. The login called `thief` has only her password.

export let world, ada, dm;
export function use(each) {
  world = each;
  ada = world.ada;
  dm = ada.dm;
}

export const THIEF = { from: 'thief' };
export const made = () => world.service.writes().map(({ body }) => JSON.parse(body).name);
export const browsers = () => listSessions(world.store.db, ada.id, world.clock.now());
/** All that the bot has sent in a form that an unsigned device of hers can read. */
export const readByThief = () =>
  world.matrix.events.filter((event) => event.txnId && !event.readers).map(({ content }) => JSON.stringify(content));
export const acceptCommand = () =>
  /!trust accept [\dA-F-]+/.exec(dm.texts.findLast((text) => text.includes('!trust accept')))![0];

export async function isPinned(levels = { reads: 'allow', writes: 'allow' }) {
  await ada.connects('acme', { levels });
  ada.devices.thief = [];
  await ada.setsUpIdentity('first');
  await ada.says('!timezone');
}
