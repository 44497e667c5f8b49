import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { parseDocument } from 'yaml';
import { packagePath } from '../../core/paths.ts';
import { freePort } from '../../dev/servers/machine.ts';
import { ASSISTANT } from '../support/chat.ts';
import { run, scratch, useStage } from './stage.ts';

// The tarball is made from the working tree, and git installs what is committed.

const newStage = useStage();
const folder = scratch('installed');
const [prefix, project] = [join(folder, 'global'), join(folder, 'project')];
const INSTALLS = {
  'npm pack': { bin: join(prefix, 'bin'), root: join(prefix, 'lib/node_modules/matrix-connect-bot') },
  'a git URL': { bin: join(project, 'node_modules/.bin'), root: join(project, 'node_modules/matrix-connect-bot') },
};
const UNIT = packagePath('docker/connect-bot.service');

/** Nothing that `npm run` adds may lead back to the checkout. Its settings for the registry are in npm's own files too. */
const outside = {
  ...Object.fromEntries(Object.entries(process.env).filter(([name]) => !/^(npm_|NODE_(ENV|OPTIONS|PATH)$|INIT_CWD$)/.test(name))),
  PATH: process.env
    .PATH!.split(delimiter)
    .filter((path) => !path.includes('node_modules'))
    .join(delimiter),
};
const npmSettings = Object.entries(process.env).filter(([name]) => /^npm_config_(registry|cafile|nodedir|.*proxy)$/.test(name));
// Where SQLite has to be compiled, that is several times quicker unoptimised. Given flags stay, for a compiler's cache.
const npm = (cwd: string, ...args: string[]) =>
  run('npm', args, { cwd, env: { CFLAGS: '-O0', CXXFLAGS: '-O0', ...outside, ...Object.fromEntries(npmSettings) } });
const withBin = (bin: string) => ({ ...outside, PATH: bin + delimiter + outside.PATH });

function filesIn(root: string) {
  return readdirSync(root, { withFileTypes: true }).flatMap((entry): string[] => {
    if (entry.name === 'node_modules') return [];
    return entry.isDirectory() ? filesIn(join(root, entry.name)).map((file) => `${entry.name}/${file}`) : [entry.name];
  });
}

beforeAll(async () => {
  mkdirSync(project);
  writeFileSync(join(project, 'package.json'), '{"private": true, "type": "module"}');
  const fromTarball = async () => {
    const { stdout } = await npm(packagePath(), 'pack', '--silent', '--pack-destination', folder);
    await npm(folder, 'install', '--global', '--prefix', prefix, `./${stdout.trim()}`);
  };
  const installs = [fromTarball(), npm(project, 'install', `git+${pathToFileURL(packagePath())}`)];
  await Promise.allSettled(installs);
  await Promise.all(installs);
}, 1_200_000);

describe.each(Object.entries(INSTALLS))('installed from %s', (name, { bin, root }) => {
  test('it holds the program, its types, apps, pages and manual, and nothing else', () => {
    const files = filesIn(root);
    const sourced = (path: string) => readdirSync(packagePath(path));
    expect(files).toEqual(
      expect.arrayContaining([
        ...[
          'LICENSE',
          'dist/app/bundle/LICENSES.txt',
          'README.md',
          'CHANGELOG.md',
          'config/example.yaml',
          'dist/app/index.d.ts',
          'docs/deploying.md',
          'examples/embed.mjs',
        ],
        ...sourced('catalog/apps').map((file) => `catalog/apps/${file}`),
        ...sourced('web/assets').map((file) => `dist/web/assets/${file}`),
        ...sourced('web/browser')
          .flatMap((file) => /^(.+)\.entry\.ts$/.exec(file)?.slice(1) ?? [])
          .map((entry) => `dist/web/assets/${entry}.js`),
      ]),
    );
    const wanted = [
      /^(LICENSE|dist\/app\/bundle\/LICENSES\.txt|README\.md|CHANGELOG\.md|package\.json|config\/example\.yaml)$/,
      /^dist\/(actions|app|bot|catalog|config|connections|core|egress|mcp|store|web)\/(?!browser\/).+\.(js|d\.ts)$/,
      /^(dist\/web\/assets|catalog\/apps|examples|skills)\//,
      /^docs\/[\w-]+\.md$/,
      /^docker\/(connect-bot\.service|nginx\.conf|Caddyfile)$/,
    ];
    expect(files.filter((file) => !wanted.some((pattern) => pattern.test(file)))).toEqual([]);
  });

  test('init, doctor and the systemd unit’s start command run the main job, with no matrix-bot-sdk', async () => {
    const cwd = join(folder, name);
    mkdirSync(cwd);
    const findSdk = "require.resolve('matrix-bot-sdk')";
    await expect(run('node', ['-e', findSdk], { cwd: root, env: outside })).rejects.toThrow('MODULE_NOT_FOUND');

    const stage = await newStage();
    const options = { cwd, env: { ...withBin(bin), MATRIX_PASSWORD: stage.assistant.password } };
    const listen = `127.0.0.1:${await freePort()}`;
    const flags = ['--user', ASSISTANT, '--owner', stage.ada.id, '--homeserver', stage.synapse.url, '--listen', listen];
    await run('connect-bot', ['init', '--yes', ...flags], options);
    const file = join(cwd, 'connect-bot.yaml');
    const config = parseDocument(readFileSync(file, 'utf8'));
    stage.addGitea(config);
    writeFileSync(file, String(config));

    const doctor = async () => {
      const { stdout } = await run('connect-bot', ['doctor', '--json', '--skip-rate-limit'], options).catch((error) => error);
      const { checks } = JSON.parse(stdout);
      expect(checks.filter(({ status }: any) => status === 'fail')).toEqual([]);
      return Object.fromEntries(checks.map(({ check, status, detail }: any) => [check, `${status}: ${detail}`]));
    };
    const fine = expect.stringMatching(/^ok/);
    expect(await doctor()).toMatchObject({ homeserver: fine, login: fine, egress: fine });

    const command = /^ExecStart=(.+)$/m.exec(readFileSync(UNIT, 'utf8'))![1].split(' ');
    const bot = await stage.start(command, options, async () => (await fetch(`http://${listen}/readyz`)).ok);
    await stage.mainJob();
    expect((await doctor()).database).toContain('with 1 connected account');
    expect(await bot.stop()).toBe(0);
    expect(bot.log()).not.toContain('"level":"error"');
    expect(existsSync(join(cwd, 'data/master.key'))).toBe(true);
  }, 600_000);
});

test('systemd finds nothing to say about the unit', async () => {
  expect(await run('systemd-analyze', ['verify', UNIT])).toEqual({ stdout: '', stderr: '' });
});

test('application-service mode names the package that it lacks', async () => {
  const matrix = { homeserver: 'http://127.0.0.1:1', user: ASSISTANT, appservice: { registration: 'registration.yaml' } };
  const config = {
    matrix,
    owners: '@ada:localhost',
    listen: `127.0.0.1:${await freePort()}`,
    catalog: { fetch_documents: false },
  };
  writeFileSync(join(project, 'connect-bot.yaml'), JSON.stringify(config));
  const options = { cwd: project, env: withBin(INSTALLS['a git URL'].bin) };
  await run('connect-bot', ['registration'], options);
  await expect(run('connect-bot', ['start'], options)).rejects.toThrow('npm install matrix-bot-sdk');
});

test('the library entry loads, and its types take a right use and refuse a wrong one', async () => {
  const names = "console.log(Object.keys(await import('matrix-connect-bot')).join())";
  expect((await run('node', ['--input-type=module', '-e', names], { cwd: project, env: outside })).stdout).toBe('attach,md\n');

  const paths = { 'matrix-bot-sdk': [packagePath('node_modules/matrix-bot-sdk/lib/index.d.ts')] };
  const compilerOptions = { module: 'NodeNext', strict: true, noEmit: true, skipLibCheck: true, types: [], paths };
  writeFileSync(join(project, 'tsconfig.json'), JSON.stringify({ compilerOptions, files: ['host.ts'] }));
  const host = `import type { MatrixClient } from 'matrix-bot-sdk';
import { attach, md } from 'matrix-connect-bot';
declare const client: MatrixClient;
await attach(client, { answer: async ({ call }) => md\`\${(await call<string[]>('gitea', 'tool')).length}\` });
// @ts-expect-error
await attach('no client');
// @ts-expect-error
await attach(client, { answer: ({ call }) => call('gitea') });`;
  writeFileSync(join(project, 'host.ts'), host);
  const checked = await run(packagePath('node_modules/.bin/tsc'), [], { cwd: project }).catch((error) => error);
  expect(checked).toEqual({ stdout: '', stderr: '' });
});
