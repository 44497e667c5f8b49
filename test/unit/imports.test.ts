import { spawnSync } from 'node:child_process';
import { copyFileSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, relative } from 'node:path';
import { packagePath } from '../../core/paths.ts';

/** What each folder may use besides itself and `core/`, as docs/architecture.md has it. */
const BOT_CORE = ['bot', 'bot/intake', 'bot/outbox', 'bot/state', 'bot/trust'];
const bot = BOT_CORE.join(' ');
const ALLOWED = {
  core: '',
  config: '',
  store: 'network',
  catalog: '',
  actions: 'catalog',
  egress: 'network',
  connections: 'actions catalog store egress/client',
  ...Object.fromEntries(BOT_CORE.map((part) => [part, `${bot} store`])),
  'bot/cards': '',
  'bot/privacy': `${bot} bot/cards connections catalog store`,
  'bot/handlers': `${bot} bot/cards bot/privacy actions connections catalog store`,
  'bot/agents': `${bot} bot/cards bot/privacy bot/handlers actions connections catalog store network`,
  'bot/matrix': `${bot} store sdk network`,
  web: `${bot} bot/cards connections catalog network`,
  mcp: `${bot} bot/agents/external actions connections catalog network`,
};
const UNSHIPPED = ['dev', 'scripts', 'trial', 'bench', 'test'];
const FOLDERS = [...Object.keys(ALLOWED), 'bot/agents/external', 'app', ...UNSHIPPED];
const SDKS = ['matrix-js-sdk', 'matrix-js-sdk/lib/logger.js', 'matrix-bot-sdk', '@matrix-org/matrix-sdk-crypto-wasm'];

function usesFrom(folder: string): [what: string, code: string][] {
  const file = (path: string) => `import '${relative(folder, path).replace(/^(?!\.)/, './')}';`;
  return [
    ...FOLDERS.map((other): [string, string] => [other, file(`${other}/some.ts`)]),
    ['egress/client', file('egress/client.ts')],
    ...SDKS.map((name): [string, string] => ['sdk', `import '${name}';`]),
    ...['undici', 'node:https', 'node:dns/promises'].map((name): [string, string] => ['network', `import '${name}';`]),
    ['network', "await fetch('');"],
  ];
}

test('the linter holds each row of the table of folders', () => {
  const root = mkdtempSync(join(tmpdir(), 'imports-'));
  copyFileSync(packagePath('biome.json'), join(root, 'biome.json'));
  const expected: string[] = [];
  const probes = new Map<string, string[]>();
  for (const [part, allowed] of Object.entries({ ...ALLOWED, app: '' })) {
    for (const folder of ['bot', 'bot/cards'].includes(part) ? [part] : [part, `${part}/inner`]) {
      const [file, uses] = [`${folder}/probe.ts`, usesFrom(folder)];
      const isOwn = (what: string) => what === part || (part !== 'bot' && what.startsWith(`${part}/`));
      const mayUse = (what: string) =>
        part === 'app' ? !UNSHIPPED.includes(what) : ['core', ...allowed.split(' ')].includes(what);
      const barred = uses.filter(([what]) => !isOwn(what) && !mayUse(what));
      expected.push(...barred.map(([, code]) => `${file}: ${code}`));
      probes.set(
        file,
        uses.map(([, code]) => code),
      );
      mkdirSync(dirname(join(root, file)), { recursive: true });
      writeFileSync(join(root, file), probes.get(file)!.join('\n'));
    }
  }
  const flags = ['--vcs-enabled=false', '--reporter=github', '--max-diagnostics=none'];
  const { stdout } = spawnSync(packagePath('node_modules/.bin/biome'), ['lint', ...flags], { cwd: root, encoding: 'utf8' });
  rmSync(root, { recursive: true });
  const found = stdout.matchAll(/noRestricted\w+,file=(?:.*?imports-\w+\/)?([^,]+),line=(\d+)/g);
  expect(Array.from(found, ([, file, line]) => `${file}: ${probes.get(file)![Number(line) - 1]}`).sort()).toEqual(
    expected.sort(),
  );
});
