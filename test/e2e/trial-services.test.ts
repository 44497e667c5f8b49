import { once } from 'node:events';
import { readdirSync, readlinkSync } from 'node:fs';
import { createServer } from 'node:net';
import { startGitea } from '../../dev/servers/gitea.ts';
import { freePort } from '../../dev/servers/machine.ts';

// What lets many servers start side by side.

const onLinux = process.platform === 'linux' ? test : test.skip;

async function listensOn(port: number) {
  const server = createServer().listen(port, '127.0.0.1');
  await once(server, 'listening');
  const given = (server.address() as { port: number }).port;
  await once(server.close(), 'close');
  return given;
}

function openFiles() {
  return readdirSync('/proc/self/fd').flatMap((fd) => {
    try {
      return readlinkSync(`/proc/self/fd/${fd}`);
    } catch {
      return [];
    }
  });
}

onLinux('a free port is given to nobody else, and its server can listen there', async () => {
  const [reserved, others] = [[] as number[], [] as number[]];
  while (reserved.length < 100) reserved.push(await freePort());
  while (others.length < 2000) others.push(await listensOn(0));
  expect(others.filter((port) => reserved.includes(port))).toEqual([]);
  expect(await Promise.all(reserved.map(listensOn))).toEqual(reserved);
});

onLinux('Gitea’s program is never open here, where a child would inherit it and keep it from running', async () => {
  const seen = new Set<string>();
  const watch = setInterval(() => {
    for (const file of openFiles()) seen.add(file);
  }, 1);
  const gitea = await startGitea().finally(() => clearInterval(watch));
  await gitea.stop();
  expect(seen.size).toBeGreaterThan(0);
  expect([...seen].filter((file) => file.endsWith('/gitea'))).toEqual([]);
});
