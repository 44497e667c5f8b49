import { startBot } from '../../dev/servers/bot.ts';
import { startSynapse } from '../../dev/servers/synapse.ts';
import { until } from '../support/bot-process.ts';
import { ASSISTANT, hears, opensDm, saidAbout } from '../support/chat.ts';
import { MatrixUser } from '../support/matrix-user.ts';
import { startRecorder } from '../support/recorder.ts';
import { Running } from '../support/running.ts';

// By default Synapse lets the bot send ten messages, and then one in five seconds, over all its rooms.

const FLOOD = 20;
const PATIENCE = 120_000;
const running = new Running();

afterAll(() => running.stop());

test('five owners who ask at once are all answered, ahead of a guest who floods the bot', async () => {
  const synapse = await running.add(startSynapse({ rateLimits: 'default' }));
  const door = await running.add(startRecorder(synapse.url));
  const names = ['assistant', 'guest', 'owner1', 'owner2', 'owner3', 'owner4', 'owner5'];
  const [login, ...logins] = await Promise.all(names.map((name) => synapse.register(name)));
  const starting = running.add(startBot({ homeserver: door.url, login, owners: ['@owner*:localhost'] }));
  const [guest, ...owners] = await running.all(logins.map((each) => MatrixUser.login(synapse.url, each)));
  await starting;
  await synapse.unlimit(guest.id);
  const lobby = await owners[0].createsRoom({ name: 'Lobby', invite: [ASSISTANT, guest.id], encrypted: false });
  await guest.joins(lobby);
  await guest.sees(lobby, ASSISTANT, 'join');
  const dms = await Promise.all(owners.map((owner) => opensDm(owner, { history: 'invited' })));

  /** The bot's attempts to send, in the order in which Synapse took or refused them. */
  const sends = () => door.exchanges.filter(({ path }) => path.includes('/send/'));
  const toGuest = ({ path }: { path: string }) => path.includes(lobby);
  let flooded = 0;
  async function flood() {
    for (let count = 0; count < FLOOD; count++) await guest.says(lobby, `!status ${++flooded}`);
  }

  await flood();
  await until('a reply to the guest', () => sends().some(toGuest));
  // Until the limit has bitten, which on a slow machine takes a second round.
  const requests: string[][] = [];
  do {
    const asking = Promise.all(owners.map((owner, at) => owner.says(dms[at], 'which apps am I connected to?')));
    const [round] = await Promise.all([asking, flood()]);
    await Promise.all(round.map((request, at) => hears(owners[at], request, '', PATIENCE)));
    requests.push(round);
  } while (requests.length < 5 && !sends().some(({ status }) => status === 429));

  const answers = requests.flatMap((round) => round.map((request, at) => saidAbout(owners[at], request)));
  expect(answers).toMatchObject(answers.map(() => [{ content: { body: expect.stringMatching(/connected/i) } }]));
  const lastAnswer = sends().findLastIndex((send) => !toGuest(send));
  const firstRefusal = sends().findIndex((send) => send.status === 429 && !toGuest(send));
  const taken = (from: number) =>
    sends()
      .slice(from, lastAnswer + 1)
      .filter(({ status }) => status === 200);
  expect(firstRefusal).toBeGreaterThan(0);
  expect(taken(0).filter((send) => !toGuest(send))).toHaveLength(answers.length);
  // Once an owner was waiting for the limit, every free slot went to an owner.
  expect(taken(firstRefusal).filter(toGuest)).toEqual([]);
  // Most of what the guest had sent before any owner asked was still unanswered when the last owner had their answer.
  expect(taken(0).filter(toGuest).length).toBeLessThan(FLOOD / 2);
});
