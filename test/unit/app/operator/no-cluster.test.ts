import { mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { withNoCluster } from '../../../../dev/servers/postgres.ts';

const folder = mkdtempSync(join(tmpdir(), 'createcluster-'));
afterAll(() => rmSync(folder, { recursive: true }));

test('Debian’s PostgreSQL is told to make no server, only while it installs, and also if that fails', async () => {
  const settings = join(folder, 'createcluster.d');
  const read = () => readdirSync(settings).map((file) => [file, readFileSync(join(settings, file), 'utf8')]);
  let during;
  const failing = withNoCluster(settings, async () => {
    during = read();
    throw new Error('no network');
  });
  await expect(failing).rejects.toThrow('no network');
  expect([during, read()]).toEqual([[[expect.stringMatching(/\.conf$/), 'create_main_cluster = false\n']], []]);
});
