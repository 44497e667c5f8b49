import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { resetWorkspace } from '../../../connections/workspaces.ts';
import { eachWithAnAgent, type Given, type Hand } from './rig.ts';

export let world, ada, dm;
export let agent: Hand;
eachWithAnAgent((each, hand) => {
  [world, agent, ada, dm] = [each, hand, each.ada, each.ada.dm];
});

export const ACME = { toolkit: 'acme', name: 'Acme', icon_url: null, connected: false, auth_mode: 'api_key', coming_soon: false };
export const NO_WAIT = '1799744400000-0123abcd';

export const waitOf = (task: Given, more: object = {}) => ({
  wait_id: expect.stringMatching(/^\d{13}-[\da-f]{8}$/),
  toolkits: [{ slug: 'acme', name: 'Acme' }],
  room: task.room,
  reply_to: task.event,
  request: task.text,
  task: task.id,
  owner: ada.id,
  deadline_at: '2027-01-12T09:30:00Z',
  private: false,
  switch: false,
  ...more,
});
export const FRESH = { reused: false, superseded: [], resumed: [] };

export async function resets() {
  const workspace = await ada.workspace();
  await world.store.write((tx) => resetWorkspace(tx, workspace));
  await world.settle();
  await agent.signIn();
}

export async function losesTheMasterKey() {
  await world.egress.close();
  rmSync(join(world.folder, 'data/master.key'));
  world.egress = undefined;
  await world.restart();
}
