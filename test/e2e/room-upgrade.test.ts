import { startSynapse } from '../../dev/servers/synapse.ts';
import { ASSISTANT, asks, opensDm } from '../support/chat.ts';
import { MatrixUser } from '../support/matrix-user.ts';
import { Running } from '../support/running.ts';
import { Site } from './operator/site.ts';

const running = new Running();
let ada: MatrixUser;

beforeAll(async () => {
  const synapse = await running.add(startSynapse());
  const { userId: user, password } = await synapse.register('assistant');
  ada = await running.add(MatrixUser.login(synapse.url, await synapse.register('ada')));
  await (await running.add(Site.make({ matrix: { homeserver: synapse.url, user, password }, owners: [ada.id] }))).start();
});
afterAll(() => running.stop());

async function upgrades(room: string) {
  await asks(ada, room, '!help');
  return (await ada.act((client) => client.upgradeRoom(room, '12'))).replacement_room;
}

test('when an owner upgrades the DM, the bot asks to be invited, and then answers there', async () => {
  const next = await upgrades(await opensDm(ada, { version: '10' }));
  await ada.joins(await ada.invitedBy(ASSISTANT));
  await ada.waitFor(({ content }) => content.body?.includes('Our chat was upgraded'));
  await ada.invites(next, ASSISTANT);
  await ada.sees(next, ASSISTANT, 'join');
  expect(await asks(ada, next, '!help')).toContain('!connect');
});

test('when an owner upgrades an open room, the bot joins the new one', async () => {
  const room = await ada.createsRoom({ invite: [ASSISTANT], encrypted: false, version: '10' });
  await ada.sees(room, ASSISTANT, 'join');
  await ada.act((client) => client.sendStateEvent(room, 'm.room.join_rules' as any, { join_rule: 'public' }));
  const next = await upgrades(room);
  await ada.sees(next, ASSISTANT, 'join');
  expect(await asks(ada, next, '!help')).toContain('!connect');
});
