// The MCP server that we measure against. It is no dependency: the first benchmark that needs it installs it.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { text } from 'node:stream/consumers';
import { cachePath, install } from '../dev/servers/machine.ts';

const [NAME, VERSION] = ['@ivotoby/openapi-mcp-server', '1.16.1'];

export interface Peer {
  /** Resolves with the line that answers. */
  ask(method: string, params?: object): Promise<string>;
  /** Resolves with what it wrote to standard error. */
  stop(): Promise<string>;
}

/** Returns the path of its program. */
export async function installPeer(): Promise<string> {
  const folder = cachePath(`openapi-mcp-server-${VERSION}`);
  // npm writes this record last.
  if (!existsSync(join(folder, 'node_modules/.package-lock.json'))) {
    const flags = ['--prefix', folder, '--ignore-scripts', '--no-audit', '--no-fund'];
    await install('The benchmark needs it as its baseline.', 'npm', 'install', ...flags, `${NAME}@${VERSION}`);
  }
  return join(folder, 'node_modules', NAME, 'bin/mcp-server.js');
}

/** In dynamic mode, over stdio. `program` is what Node.js is given: any flags of its own, and the path. */
export async function startPeer(program: string[], document: string, baseUrl: string): Promise<Peer> {
  const flags = ['--tools', 'dynamic', '--api-base-url', baseUrl, '--openapi-spec', document];
  const child = spawn(process.execPath, [...program, ...flags]);
  const ended = Promise.all([text(child.stderr), once(child, 'close')]).then(([errors]) => errors);
  const waiting = new Map<number, { resolve(line: string): void; reject(error: Error): void }>();
  createInterface({ input: child.stdout }).on('line', (line) => {
    const { id } = JSON.parse(line) as { id: number };
    waiting.get(id)?.resolve(line);
    waiting.delete(id);
  });
  void ended.then((errors) => {
    for (const { reject } of waiting.values()) reject(new Error(`${NAME} ended without an answer:\n${errors}`));
  });

  let sent = 0;
  const send = (message: object): boolean => child.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`);
  const ask: Peer['ask'] = (method, params) =>
    new Promise((resolve, reject) => {
      waiting.set(++sent, { resolve, reject });
      send({ id: sent, method, params });
    });
  await ask('initialize', { protocolVersion: '2025-06-18', capabilities: {}, clientInfo: { name: 'bench', version: '1' } });
  send({ method: 'notifications/initialized' });
  return {
    ask,
    stop(): Promise<string> {
      child.stdin.end();
      return ended;
    },
  };
}
