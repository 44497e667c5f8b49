import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { parseDocument } from 'yaml';
import { packagePath } from '../../core/paths.ts';
import { freePort } from '../../dev/servers/machine.ts';
import { startPostgres } from '../../dev/servers/postgres.ts';
import { run, type Stage } from './stage.ts';

const DOCKERFILE = readFileSync(packagePath('docker/Dockerfile'), 'utf8');
const instruction = (name: string) => [...DOCKERFILE.matchAll(new RegExp(`^${name} (.+)$`, 'gm'))].at(-1)![1];

/** The file as Compose itself reads it, with env.example filled in as its .env. */
export async function composeConfig(file: string, folder: string, values: Record<string, string>) {
  const example = readFileSync(packagePath('docker/env.example'), 'utf8');
  writeFileSync(
    join(folder, '.env'),
    example.replace(/^(\w+)='.*'$/gm, (line, name) => (name in values ? `${name}='${values[name]}'` : line)),
  );
  const args = ['--env-file', join(folder, '.env'), '--file', packagePath('docker', file), 'config', '--format', 'json'];
  const { stdout, stderr } = await run('docker-compose', args, { env: { PATH: process.env.PATH, HOME: folder } });
  expect(stderr).toBe('');
  return JSON.parse(stdout).services as Record<string, any>;
}

/**
 * `docker compose up` with no engine. Each container is a process with the image's entry point, and the service's command,
 * variables, mounts and health check. Addresses become loopback ports, and a name resolves only within a shared network.
 */
export async function composeUp(stage: Stage, services: Record<string, any>, folder: string, publishedPort: number) {
  const { postgres, ...built } = services;
  const ports: Record<string, number> = {};
  for (const [name, service] of Object.entries(built)) ports[name] = service.ports ? publishedPort : await freePort();
  if (postgres) ports.postgres = await startDatabase(stage, postgres.environment);
  const bin = join(folder, 'bin');
  mkdirSync(bin);
  const [, program, link] = /ln -s \/opt\/connect-bot\/(\S+) \/usr\/local\/bin\/(\S+)/.exec(DOCKERFILE)!;
  symlinkSync(packagePath(program), join(bin, link));
  symlinkSync(process.execPath, join(bin, 'node'));

  async function container(name: string, replica: number) {
    const service = services[name];
    const port = replica === 0 ? ports[name] : await freePort();
    const onLoopback = (text: string) =>
      text.replace(/\b(0\.0\.0\.0|127\.0\.0\.1|egress|postgres):(842[01]|5432)\b/g, (_, host: string) => {
        if (!(host in services)) return `127.0.0.1:${port}`;
        const reaches = Object.keys(service.networks).some((network) => network in services[host].networks);
        return `127.0.0.1:${reaches ? ports[host] : 1}`;
      });

    const cwd = join(folder, 'containers', `${name}-${replica}`);
    mkdirSync(cwd, { recursive: true });
    for (const { type, source, target } of service.volumes) {
      const path = join(cwd, relative(instruction('WORKDIR'), target));
      expect(path.startsWith(`${cwd}/`)).toBe(true);
      if (type === 'volume') {
        mkdirSync(join(folder, 'volumes', source), { recursive: true });
        symlinkSync(join(folder, 'volumes', source), path);
      } else {
        const config = parseDocument(onLoopback(readFileSync(source, 'utf8')));
        stage.addGitea(config);
        writeFileSync(path, String(config));
      }
    }
    // `config` prints a dollar sign as two.
    const variables = Object.entries<string>(service.environment).map(([key, value]) => [
      key,
      onLoopback(value.replaceAll('$$', '$')),
    ]);
    const options = { cwd, env: { PATH: bin, ...Object.fromEntries(variables) } };
    const [, check, ...args] = service.healthcheck.test.map(onLoopback);
    const healthy = () => run(check, args, options);
    await expect(healthy()).rejects.toThrow();
    return stage.start([...JSON.parse(instruction('ENTRYPOINT')), ...service.command], options, healthy);
  }

  const starts = new Map<string, Promise<Awaited<ReturnType<typeof container>>[]>>();
  function up(name: string) {
    if (!starts.has(name)) {
      const { depends_on = {}, deploy } = services[name];
      const replicas = () => Promise.all(Array.from({ length: deploy?.replicas ?? 1 }, (_, at) => container(name, at)));
      starts.set(
        name,
        Promise.all(
          Object.keys(depends_on)
            .filter((other) => other in built)
            .map(up),
        ).then(replicas),
      );
    }
    return starts.get(name)!;
  }
  await Promise.allSettled(Object.keys(built).map(up));
  return (await Promise.all(starts.values())).flat();
}

/** This machine's PostgreSQL, with the user and database that the official image makes from these variables. */
async function startDatabase(stage: Stage, { POSTGRES_USER, POSTGRES_PASSWORD, POSTGRES_DB }: Record<string, string>) {
  const server = await stage.running.add(startPostgres());
  const { port, username } = new URL(await server.create());
  expect(POSTGRES_USER).toBe(username);
  await server.query(`create database ${POSTGRES_DB}`);
  await server.query(`alter role ${POSTGRES_USER} password '${POSTGRES_PASSWORD}'`);
  return Number(port);
}
