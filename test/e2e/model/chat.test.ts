import { signIn } from '../../../dev/servers/account.ts';
import { startBot } from '../../../dev/servers/bot.ts';
import { startSynapse } from '../../../dev/servers/synapse.ts';
import { MODEL_KEY, startEndpoint, use } from '../../behaviour/model/endpoint.ts';
import { until } from '../../support/bot-process.ts';
import { ASSISTANT, hears, opensDm, saidAbout } from '../../support/chat.ts';
import { MatrixUser } from '../../support/matrix-user.ts';
import { Running } from '../../support/running.ts';

const running = new Running();
afterAll(() => running.stop());

test('the built bot types in an encrypted DM, and goes on from its saved step after kill -9', async () => {
  const [synapse, model] = await running.all([startSynapse(), startEndpoint('anthropic')]);
  const [login, owner] = [await synapse.register('assistant'), await synapse.register('ada')];
  const config = { agent: model.agent(), log: { level: 'debug' } };
  const [bot, ada] = await running.all([
    startBot({ homeserver: synapse.url, login, owners: [owner.userId], config }),
    MatrixUser.login(synapse.url, owner),
  ]);
  const dm = await opensDm(ada);
  const script = await signIn(synapse.url, owner);
  let syncs = 0;
  const typing = async () => {
    // Synapse answers a repeated first sync from a cache, unless its filter is another.
    const filter = encodeURIComponent(JSON.stringify({ room: { timeline: { limit: ++syncs } } }));
    const { rooms }: any = await script.api('GET', `/sync?filter=${filter}`);
    return rooms.join[dm].ephemeral.events.some(
      ({ type, content }) => type === 'm.typing' && content.user_ids.includes(ASSISTANT),
    );
  };

  model.will(use('connection_search', { keyword: 'gitea' }), () => new Promise(() => {}));
  const request = await ada.says(dm, 'do you know any forges?');
  await until('typing', async () => model.asked.length === 2 && (await typing()));
  await bot.kill();
  model.will({ status: 500 }, ({ results }) => `I know **${JSON.parse(results[0]).connections[0].label}**.`);
  await bot.restart();

  expect(await hears(ada, request)).toMatchObject({ encrypted: true, content: { body: 'I know Gitea.' } });
  await until('the typing to end', async () => !(await typing()));
  expect(saidAbout(ada, request)).toHaveLength(1);
  expect(model.faults).toEqual([]);
  expect(bot.log()).toContain('the model answered');
  expect(bot.log()).not.toContain(MODEL_KEY);
  expect(bot.log()).not.toContain('forges');
});
