import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { stringify } from 'yaml';
import { formatTask, parseResult, parseTask } from '../../../bot/agents/external/task-file.ts';
import { parseConfig } from '../../../config/load.ts';
import { packagePath } from '../../../core/paths.ts';
import { holds, mutatedData, mutatedText, stretchedData, stretchedText, unlessRefused } from './mutations.ts';

const LONG = 500_000;

describe('task files', () => {
  const files = [
    'id: task-1\naccess_tier: owner\nuser_id: @ada:test\ntask: list my widgets\nand: more\n',
    '\uFEFFID : task-2\r\nsource:matrix\r\ntask:\r\n=== a ===\r\n',
    '[deduped: task-1] The same.',
    '\n \n[no-send]',
  ];
  const read = (text: string) => unlessRefused(() => [parseTask(text), parseResult(text), formatTask({ id: text }, text)]);

  holds('mutated', mutatedText(files), 500, read);
  holds('with a long run', stretchedText(files, LONG), 40, ({ make }) => read(make()));
  holds(
    'have only the headers that the bot gave them',
    fc.tuple(mutatedText(files), mutatedText(files)),
    500,
    async ([name, text]) => {
      const { headers } = parseTask(formatTask({ access_tier: 'guest', room_name: `a${name}` }, text)) as any;
      expect([...headers]).toEqual([
        ['access_tier', 'guest'],
        ['room_name', expect.any(String)],
      ]);
    },
  );
});

describe('the configuration', () => {
  const settings = {
    matrix: { homeserver: 'https://matrix.example.org', user: '@bot:example.org', password: '${PASSWORD}' },
    owners: ['@ada:example.org', '@*:example.org'],
    team: ['@tim:example.org'],
    public_url: 'https://connect.example.org',
    listen: '[::1]:8420',
    data_dir: './data',
    database: 'postgres://bot@localhost/bot',
    catalog: { dirs: ['./apps'], fetch_documents: false },
    apps: { gitea: { base_url: 'https://git.example.org' }, google: { client_id: 'a', client_secret: 'b' } },
    app_domains: ['apps.example.org'],
    egress: { allow_private: ['127.0.0.1:3000'] },
    cards: { private: ['dm', 'panel'] },
    agent: { kind: 'external', workspace: './agent/{owner}', timeout_minutes: 5 },
    limits: { answer_seconds: 10 },
    log: { level: 'debug' },
  };
  const texts = [stringify(settings), readFileSync(packagePath('config/example.yaml'), 'utf8')];
  const env = { PASSWORD: 'a', MATRIX_PASSWORD: 'a' };
  const read = (text: string) => unlessRefused(() => parseConfig(text, 'connect-bot.yaml', env));

  test('the samples read as they are', async () => {
    for (const text of texts) expect(await read(text)).toHaveProperty('owners');
  });
  holds('mutated as text', mutatedText(texts), 300, read);
  holds('mutated as data', mutatedData([settings]), 300, (data) => read(JSON.stringify(data)));
  holds('with a long run in the text', stretchedText(texts, LONG / 2), 10, ({ make }) => read(make()));
  holds('with a long run in a value', stretchedData([settings], LONG / 2), 30, ({ make }) => read(JSON.stringify(make())));

  const laughs = Array.from({ length: 30 }, (_, at) => `a${at + 1}: &a${at + 1} [*a${at}, *a${at}]`);
  const shapes = {
    'an alias inside its own anchor': 'owners: &a [*a]',
    'aliases that double thirty times': ['a0: &a0 [a]', ...laughs].join('\n'),
    'deep nesting': `owners: ${'['.repeat(3000)}${']'.repeat(3000)}`,
    'deeply nested blocks': `owners:\n  ${'- '.repeat(50_000)}a\nteam: a`,
    'many anchors, each used': `owners: [${Array.from({ length: 50_000 }, (_, at) => `&${at} a,*${at}`)}]`,
    'a list as a key': '[a, b]: c',
  };
  for (const [name, text] of Object.entries(shapes))
    test(`${name} is refused`, async () => expect(await read(text)).toBeUndefined());
});
