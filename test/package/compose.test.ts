import { mkdtempSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { randomToken } from '../../core/ids.ts';
import { reserveBotUrl } from '../../dev/servers/bot.ts';
import { ASSISTANT } from '../support/chat.ts';
import { composeConfig, composeUp } from './compose.ts';
import { scratch, useStage } from './stage.ts';

const newStage = useStage();
const root = scratch('compose');
const SECRETS = { MATRIX_PASSWORD: 'a $b #c', EGRESS_TOKEN: randomToken(), POSTGRES_PASSWORD: 'f00d' };

describe.each([
  ['compose.yaml', 2],
  ['compose.postgres.yaml', 5],
])('%s', (file, processes) => {
  test('with a secret left empty, Compose names it', async () => {
    await expect(composeConfig(file, root, { ...SECRETS, EGRESS_TOKEN: '' })).rejects.toThrow(/EGRESS_TOKEN.*Set it in \.env/);
  });

  test('the egress alone mounts the keys, and gets nothing else; one port is published, on loopback', async () => {
    const services = await composeConfig(file, root, SECRETS);
    const { egress, postgres, ...bots } = services;
    const volumesOf = (service: any) => service.volumes.flatMap(({ type, source }: any) => (type === 'volume' ? source : []));
    expect(Object.keys(services).filter((name) => volumesOf(services[name]).includes('keys'))).toEqual(['egress']);
    expect([volumesOf(egress), Object.keys(egress.environment)]).toEqual([['keys'], ['EGRESS_TOKEN']]);
    expect(Object.keys(egress.networks).filter((network) => postgres && network in postgres.networks)).toEqual([]);
    expect(Object.values(services).flatMap(({ ports }) => ports ?? [])).toMatchObject([{ host_ip: '127.0.0.1', target: 8420 }]);
    expect(new Set(Object.values(bots).map((bot) => bot.environment.MATRIX_PASSWORD))).toEqual(new Set(['a $$b #c']));
  });

  test('its commands run the main job and stop cleanly, and the master key is in one volume only', async () => {
    const stage = await newStage();
    const [folder, url] = [mkdtempSync(join(root, 'up-')), await reserveBotUrl()];
    const services = await composeConfig(file, folder, {
      ...SECRETS,
      MATRIX_HOMESERVER: stage.synapse.url,
      MATRIX_USER: ASSISTANT,
      MATRIX_PASSWORD: stage.assistant.password,
      OWNER: stage.ada.id,
      PUBLIC_URL: url,
    });
    const containers = await composeUp(stage, services, folder, Number(new URL(url).port));
    await stage.mainJob();
    for (const container of containers) expect(container.log()).not.toContain('"level":"error"');
    expect(await Promise.all(containers.map(({ stop }) => stop()))).toEqual(Array(processes).fill(0));

    // A container's own file system is read-only, so all that was written must be in a volume.
    const names = readdirSync(join(folder, 'containers'));
    expect(names).not.toEqual([]);
    for (const name of names) {
      const own = readdirSync(join(folder, 'containers', name), { withFileTypes: true }).filter(
        (entry) => !entry.isSymbolicLink(),
      );
      expect(own.map((entry) => entry.name)).toEqual(['connect-bot.yaml']);
    }
    const key = readFileSync(join(folder, 'volumes/keys/master.key'), 'utf8').trim().split('\n').at(-1)!;
    const files = readdirSync(join(folder, 'volumes'), { recursive: true, withFileTypes: true }).filter((entry) =>
      entry.isFile(),
    );
    const holders = files.filter(({ parentPath, name }) => readFileSync(join(parentPath, name)).includes(key));
    expect(holders.map(({ name }) => name)).toEqual(['master.key']);
  });
});
