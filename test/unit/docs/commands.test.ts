import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parse, stringify } from 'yaml';
import { TYPED } from '../../../bot/handlers/commands/reading/intent.ts';
import { parseConfig } from '../../../config/load.ts';
import { packagePath } from '../../../core/paths.ts';
import { blocksOf, DOCS, PAGES, spansOf } from '../../support/docs.ts';

const folder = mkdtempSync(join(tmpdir(), 'docs-'));
afterAll(() => rmSync(folder, { recursive: true }));

const run = (args: string[]) =>
  execFileSync(process.execPath, [packagePath('dist/app/cli.js'), ...args], { cwd: folder, encoding: 'utf8' });
const wordsOf = (line: string) => (line.match(/"[^"]*"|'[^']*'|\S+/g) ?? []).map((word) => word.replace(/^(["'])(.*)\1$/, '$2'));
const linesOf = (page: string) => blocksOf(page, 'sh').flatMap((block) => block.replace(/ +#.*/g, '').split('\n'));

/** Each command of the built program, with its flags, as its own help gives them. */
function commandsUnder(path: string[]): { name: string; flags: string[] }[] {
  const [options, commands = ''] = run([...path, '--help']).split('\nCommands:\n');
  const flags = options.match(/(?<=^ {2}(?:-\w, )?)--[\w-]+/gm) ?? [];
  const names = (commands.match(/(?<=^ {2})[a-z][\w-]*/gm) ?? []).filter((name) => name !== 'help');
  return [{ name: path.join(' '), flags }, ...names.flatMap((name) => commandsUnder([...path, name]))];
}

const COMMANDS = commandsUnder([]);
const isGroup = (name: string) => COMMANDS.some((other) => other.name.startsWith(`${name} `));
const commandIn = (line: string) => COMMANDS.findLast(({ name }) => name && `${line} `.startsWith(`${name} `));

/** The page's command lines without the program's name, which the prose may leave out before a flag. */
function shownIn(page: string) {
  const named = [...spansOf(page), ...linesOf(page)].flatMap(
    (text) =>
      /(?:^|(?:--|&&|exec bot) )(?:connect-bot|node dist\/app\/cli\.js) ([a-z][^']*(?:'\{.*)?)/.exec(text)?.slice(1) ?? [],
  );
  return [...named, ...spansOf(page).filter((span) => commandIn(span) && span.includes('--'))];
}

function mistakesIn(line: string): string[] {
  const command = commandIn(line);
  if (!command || (isGroup(command.name) && line !== command.name)) return [`${line}: no such command`];
  const flags = wordsOf(line.replace(/[[\]]/g, '')).filter((word) => word.startsWith('--'));
  return flags.filter((flag) => !command.flags.includes(flag)).map((flag) => `${line}: no flag ${flag}`);
}

describe('connect-bot', () => {
  test('a wrong command or flag is noticed', () => {
    const lines = ['token create --label A', 'token make', 'begin', 'backup FILE --force'];
    expect(lines.map((line) => mistakesIn(line).length)).toEqual([0, 1, 1, 1]);
  });

  test('the program has each command and flag that the docs show', () => {
    const shown = PAGES.flatMap(shownIn);
    expect(shown).toEqual(expect.arrayContaining(['init --relogin', 'restore /backups/bot.db', 'eval --recipes']));
    expect(shown.flatMap(mistakesIn)).toEqual([]);
  });

  test('some command has each flag that the docs show by itself', () => {
    const ofOtherPrograms = ['--allow-scripts', '--global', '--scale'];
    const known = [...COMMANDS.flatMap(({ flags }) => flags), ...ofOtherPrograms];
    const shown = PAGES.flatMap(spansOf).flatMap((span) => (span.startsWith('--') ? span.match(/--[\w-]+/g) : []));
    expect(shown).toContain('--owner-from-task');
    expect(shown.filter((flag) => !known.includes(flag))).toEqual([]);
  });

  test('the reference has every command', () => {
    const listed = [...shownIn('docs/commands.md'), ...spansOf('docs/agent-reference.md')].map((line) => commandIn(line)?.name);
    expect(COMMANDS.map(({ name }) => name).filter((name) => name && !isGroup(name) && !listed.includes(name))).toEqual([]);
  });

  test('the spec of "Writing a spec" works with that page’s commands', () => {
    const name = { type: 'object', properties: { name: { type: 'string' } } };
    const post = { operationId: 'createWidget', requestBody: { content: { 'application/json': { schema: name } } } };
    const document = { openapi: '3.0.3', servers: [{ url: 'https://api.acme.example' }], paths: { '/widgets': { post } } };
    writeFileSync(join(folder, 'acme.yaml'), blocksOf('docs/specs.md', 'yaml')[0]);
    writeFileSync(join(folder, 'acme.json'), JSON.stringify(document));
    const printed = linesOf('docs/specs.md')
      .filter(Boolean)
      .map((line) => JSON.parse(run([...wordsOf(line).slice(1), '--document', 'acme.json'])));
    expect(printed).toMatchObject([
      { ok: true },
      { tools: [{ name: 'acme_create_widget' }] },
      { method: 'POST', url: 'https://api.acme.example/widgets' },
    ]);
  });
});

describe('chat commands', () => {
  const typedIn = (page: string) =>
    [...spansOf(page), ...['', 'text'].flatMap((language) => blocksOf(page, language))]
      .flatMap((text) => text.match(/(?<=^!)[a-z]+/gm) ?? [])
      .filter((name) => name !== 'command');

  test('the bot has each one that the docs show', () => {
    expect(new Set(PAGES.flatMap(typedIn))).toEqual(new Set(TYPED));
  });

  test('the reference has every one', () => {
    expect(new Set(typedIn('docs/commands.md'))).toEqual(new Set(TYPED));
  });
});

test('each piece of configuration that the docs show is taken', () => {
  const least = parse(blocksOf('docs/configuration.md', 'yaml')[0]);
  const env = new Proxy({}, { get: () => 'sixteen-characters' });
  const pieces = DOCS.filter((page) => !page.includes('/spec')).flatMap((page) => blocksOf(page, 'yaml'));
  expect(pieces.length).toBeGreaterThan(5);
  for (const piece of pieces) expect(() => parseConfig(stringify({ ...least, ...parse(piece) }), '/bot.yaml', env)).not.toThrow();
});
