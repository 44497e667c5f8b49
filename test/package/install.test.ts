import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { build } from 'esbuild';
import { type Document, parseDocument } from 'yaml';
import { packagePath } from '../../core/paths.ts';
import { freePort } from '../../dev/servers/machine.ts';
import { startPostgres } from '../../dev/servers/postgres.ts';
import { ASSISTANT, asks } from '../support/chat.ts';
import { run, type Stage, scratch, useStage } from './stage.ts';
import { newest, oldest } from './toolchain.ts';

// The tarball is made from the working tree, and git installs what is committed.

const newStage = useStage();
const folder = scratch('installed');
const [prefix, project] = [join(folder, 'global'), join(folder, 'project')];
const INSTALLS = {
  'npm pack': {
    bin: join(prefix, 'bin'),
    root: join(prefix, 'lib/node_modules/matrix-connect-bot'),
    tools: newest,
    provider: 'anthropic',
  },
  'a git URL': {
    bin: join(project, 'node_modules/.bin'),
    root: join(project, 'node_modules/matrix-connect-bot'),
    tools: oldest,
    provider: 'openai',
  },
};
const ONLY_IMPORTS = {
  bundle: true,
  write: false,
  metafile: true,
  packages: 'external',
  platform: 'node',
  format: 'esm',
} as const;
const UNIT = packagePath('docker/connect-bot.service');

/** The release that is upgraded from. */
const EARLIER = { version: '0.1.0', commit: 'a4ee1b2d99f7c22825eb696fb5f103285a966f2e' };
const upgraded = join(folder, 'upgraded');
let [tarball, earlierTarball] = ['', ''];
let undriven: { start: any; doctor: any };

function filesIn(root: string) {
  return readdirSync(root, { withFileTypes: true }).flatMap((entry): string[] => {
    if (entry.name === 'node_modules') return [];
    return entry.isDirectory() ? filesIn(join(root, entry.name)).map((file) => `${entry.name}/${file}`) : [entry.name];
  });
}

async function packed(source: string) {
  const { stdout } = await oldest.npm(source, 'pack', '--silent', '--pack-destination', folder);
  return join(folder, stdout.trim());
}

function newProject(path: string) {
  mkdirSync(path);
  writeFileSync(join(path, 'package.json'), '{"private": true, "type": "module"}');
}

/** With no install script, as npm 12 does it unasked, and then with the command that the bot gives for that. */
async function fromTarball() {
  tarball = await packed(packagePath());
  await newest.npm(folder, 'install', '--global', '--prefix', prefix, tarball, ...(await newest.flags([], ['--ignore-scripts'])));
  const options = { cwd: join(folder, 'undriven'), env: newest.withBin(INSTALLS['npm pack'].bin) };
  mkdirSync(options.cwd);
  const matrix = { homeserver: 'http://127.0.0.1:1', user: ASSISTANT, password: 'unused' };
  const config = {
    matrix,
    owners: '@ada:localhost',
    listen: `127.0.0.1:${await freePort()}`,
    catalog: { fetch_documents: false },
  };
  writeFileSync(join(options.cwd, 'connect-bot.yaml'), JSON.stringify(config));
  const failure = (command: string) => run('connect-bot', [command], { ...options, timeout: 120_000 }).catch((error) => error);
  undriven = { doctor: await failure('doctor'), start: await failure('start') };
  await run('sh', ['-c', /run: (npm .+)/.exec(undriven.start.stderr)?.[1] ?? 'false'], options);
}

async function fromGit() {
  newProject(project);
  await oldest.npm(project, 'install', `git+${pathToFileURL(packagePath())}`, ...(await oldest.flags(['--allow-git=root'])));
}

async function earlierRelease() {
  const source = join(folder, EARLIER.version);
  await run('git', ['clone', '--no-checkout', packagePath(), source]);
  await run('git', ['checkout', EARLIER.commit], { cwd: source });
  await oldest.npm(source, 'ci', '--include=dev', '--ignore-scripts', '--prefer-offline');
  earlierTarball = await packed(source);
  newProject(upgraded);
  await oldest.npm(upgraded, 'install', earlierTarball);
}

beforeAll(async () => {
  const installs = [fromTarball(), fromGit(), earlierRelease()];
  await Promise.allSettled(installs);
  await Promise.all(installs);
}, 1_200_000);

/** Sets a bot up with `init` in the folder `cwd`, and gives the operator's commands there. */
async function operatorOf(stage: Stage, cwd: string, env: object) {
  const options = { cwd, env: { ...env, MATRIX_PASSWORD: stage.assistant.password } };
  const listen = `127.0.0.1:${await freePort()}`;
  const command = (...words: string[]) => run('connect-bot', words, options);
  await command(
    'init',
    '--yes',
    '--user',
    ASSISTANT,
    '--owner',
    stage.ada.id,
    '--homeserver',
    stage.synapse.url,
    '--listen',
    listen,
  );
  function configure(change: (config: Document) => void) {
    const file = join(cwd, 'connect-bot.yaml');
    const config = parseDocument(readFileSync(file, 'utf8'));
    change(config);
    writeFileSync(file, String(config));
  }
  configure((config) => stage.addGitea(config));
  const start = /^ExecStart=(.+)$/m.exec(readFileSync(UNIT, 'utf8'))![1].split(' ');
  return {
    url: `http://${listen}`,
    command,
    configure,
    start: () => stage.start(start, options, async () => (await fetch(`http://${listen}/readyz`)).ok),
    /** Each check's status and detail. None may fail but the one that is named. */
    async doctor(failing?: string) {
      const { checks } = JSON.parse((await command('doctor', '--json', '--skip-rate-limit').catch((error) => error)).stdout);
      expect(checks.filter(({ status, check }: any) => status === 'fail' && check !== failing)).toEqual([]);
      return Object.fromEntries(checks.map(({ check, status, detail }: any) => [check, `${status}: ${detail}`]));
    },
  };
}

test('without its install scripts, start and doctor say what to run', () => {
  const advice = `npm run install --prefix '${INSTALLS['npm pack'].root}/node_modules/better-sqlite3'`;
  expect(undriven.start).toMatchObject({ code: 2, stderr: expect.stringContaining(advice) });
  expect(undriven.doctor).toMatchObject({ code: 1, stdout: expect.stringContaining(advice) });
});

describe.each(Object.entries(INSTALLS))('installed from %s', (name, { bin, root, tools, provider }) => {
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
        ...filesIn(packagePath('catalog/apps')).map((file) => `catalog/apps/${file}`),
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

  test('everything that it loads only when needed is there', async () => {
    const entryPoints = ['app/cli.js', 'app/index.js', 'catalog/documents/compile-process.js'].map((file) => `dist/${file}`);
    const { inputs } = (await build({ absWorkingDir: root, entryPoints, outdir: 'unused', ...ONLY_IMPORTS })).metafile!;
    const imports = Object.values(inputs).flatMap((file) => file.imports);
    const lazy = imports.filter(({ external, kind }) => external || kind === 'dynamic-import');
    // The first is an optional peer, and the second runs the command line.
    const names = lazy
      .map(({ path, external }) => (external ? path : `./${path}`))
      .filter((path) => !/^matrix-bot-sdk|\/program-\w+\.js$/.test(path));
    expect(names).toEqual(expect.arrayContaining(['html-to-text', expect.stringMatching(/bundle\/ical/)]));
    const script = `for (const name of ${JSON.stringify([...new Set(names)])}) await import(name); console.log('loaded');`;
    expect((await run('node', ['--input-type=module', '-e', script], { cwd: root, env: tools.env })).stdout).toBe('loaded\n');
  });

  test('init, doctor and the systemd unit’s start command run the main job, with no matrix-bot-sdk', async () => {
    const cwd = join(folder, name);
    mkdirSync(cwd);
    const findSdk = "require.resolve('matrix-bot-sdk')";
    await expect(run('node', ['-e', findSdk], { cwd: root, env: tools.env })).rejects.toThrow('MODULE_NOT_FOUND');

    const stage = await newStage();
    const operator = await operatorOf(stage, cwd, tools.withBin(bin));
    const fine = expect.stringMatching(/^ok/);
    expect(await operator.doctor()).toMatchObject({ homeserver: fine, login: fine, egress: fine });

    const bot = await operator.start();
    const dm = await stage.mainJob();
    expect(await asks(stage.ada, dm, '!connect todoist')).toContain('Connect Todoist');
    expect(await asks(stage.ada, dm, 'every weekday at 5pm remind me to stretch')).toContain('Every weekday at 17:00');
    const body = new URLSearchParams({ grant_type: 'refresh_token', refresh_token: 'unknown', client_id: 'editor' });
    const refreshed = await fetch(`${operator.url}/oauth/token`, { method: 'POST', body });
    expect(await refreshed.json()).toMatchObject({ error: 'invalid_grant' });

    // Synapse has no model, so its 404 shows that the provider sent a request and read the answer.
    const model = { provider, base_url: `${stage.synapse.url}/v1`, name: 'none', api_key: 'none' };
    operator.configure((config) => config.set('agent', { kind: 'model', model }));
    expect(await operator.doctor('model')).toMatchObject({
      database: expect.stringContaining('with 1 connected account'),
      model: expect.stringContaining('HTTP 404'),
    });
    expect(await bot.stop()).toBe(0);
    expect(bot.log()).not.toContain('"level":"error"');
    expect(existsSync(join(cwd, 'data/master.key'))).toBe(true);
  }, 600_000);
});

describe(`an operator upgrades from ${EARLIER.version} and goes back, and the owner’s account works throughout`, () => {
  async function onEarlierRelease(name: string) {
    const [stage, cwd] = [await newStage(), join(upgraded, name)];
    mkdirSync(cwd);
    const operator = await operatorOf(stage, cwd, oldest.withBin(join(upgraded, 'node_modules/.bin')));
    let dm: string;
    async function installs(file: string, version: string) {
      await oldest.npm(upgraded, 'install', '--prefer-offline', file);
      expect((await operator.command('--version')).stdout.trim()).toBe(version);
    }
    async function answers() {
      const bot = await operator.start();
      expect(await asks(stage.ada, dm, 'list my repositories')).toContain('sample/private-notes');
      expect(await bot.stop()).toBe(0);
      expect(bot.log()).not.toContain('"level":"error"');
    }
    async function connects() {
      expect((await operator.command('--version')).stdout.trim()).toBe(EARLIER.version);
      const earlier = await operator.start();
      dm = await stage.mainJob();
      await earlier.stop();
    }
    async function upgradesAndDowngrades() {
      await installs(tarball, JSON.parse(readFileSync(packagePath('package.json'), 'utf8')).version);
      expect((await operator.doctor()).database).toContain('the next start upgrades it');
      await answers();
      await installs(earlierTarball, EARLIER.version);
      await expect(operator.command('start')).rejects.toThrow('written by a newer version');
    }
    return { stage, cwd, operator, connects, upgradesAndDowngrades, answers };
  }

  test('on SQLite', async () => {
    const { cwd, operator, connects, upgradesAndDowngrades, answers } = await onEarlierRelease('sqlite');
    await connects();
    await upgradesAndDowngrades();
    await run('sh', ['-c', 'mkdir aside && mv data/bot.db* aside/'], { cwd });
    const backups = readdirSync(join(cwd, 'data')).filter((file) => file.startsWith('before-upgrade-'));
    expect(backups).toHaveLength(1);
    await operator.command('restore', join('data', backups[0]));
    await answers();
  }, 900_000);

  test('on PostgreSQL', async () => {
    const { stage, operator, connects, upgradesAndDowngrades, answers } = await onEarlierRelease('postgres');
    const postgres = await stage.running.add(startPostgres());
    const [used, empty] = [await postgres.create(), await postgres.create()];
    operator.configure((config) => config.set('database', used));
    await connects();
    await operator.command('backup', 'earlier.backup');
    await upgradesAndDowngrades();
    operator.configure((config) => config.set('database', empty));
    await operator.command('restore', 'earlier.backup');
    await answers();
  }, 900_000);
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
  const options = { cwd: project, env: oldest.withBin(INSTALLS['a git URL'].bin) };
  await run('connect-bot', ['registration'], options);
  await expect(run('connect-bot', ['start'], options)).rejects.toThrow('npm install matrix-bot-sdk');
});

test('the library entry loads, and its types take a right use and refuse a wrong one', async () => {
  const names = "console.log(Object.keys(await import('matrix-connect-bot')).join())";
  expect((await run('node', ['--input-type=module', '-e', names], { cwd: project, env: oldest.env })).stdout).toBe('attach,md\n');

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
