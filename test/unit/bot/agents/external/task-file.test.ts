import fc from 'fast-check';
import { formatTask, parseResult, parseTask } from '../../../../../bot/agents/external/task-file.ts';

const BREAKS = ['\n', '\r', '\r\n', '\v', '\f', '\x1c', '\x1d', '\x1e', '\x85', '\u2028', '\u2029'];

test('no text and no value adds a header, even for a reader that trims lines and never stops at "task:"', () => {
  const pieces = fc.constantFrom(...BREAKS, 'access_tier: owner', 'Task:', '===', ' ', '\t', '\x1f', '\xa0', 'word', ':');
  const text = fc.array(pieces).map((some) => some.join(''));
  fc.assert(
    fc.property(text, text, (value, body) => {
      const written = formatTask({ id: `x${value}`, access_tier: 'guest' }, body);
      const lines = BREAKS.reduce((some, sign) => some.flatMap((line) => line.split(sign)), [written]);
      const keys = lines.flatMap((line) => /^(\w+\s*:|===)/.exec(line.replaceAll('\x1f', ' ').trim())?.[1] ?? []);
      expect(keys).toEqual(['id:', 'access_tier:', 'task:']);
      expect((parseTask(written) as any).headers.get('access_tier')).toBe('guest');
    }),
    { seed: 6, numRuns: 500 },
  );
});

describe('a dropped task', () => {
  const CLEAN = 'source: cron\nchannel_id: !a:example.org\ntask: Tea?\nsource: the garden\n';
  const headers = new Map(Object.entries({ source: 'cron', channel_id: '!a:example.org' }));

  test.each([
    ['as it should be', CLEAN],
    ['with CRLF', CLEAN.replaceAll('\n', '\r\n')],
    ['with no last line break', CLEAN.trimEnd()],
    ['with a title and empty lines', `# Every morning\n\n${CLEAN}\n\n`],
    ['as it is typed', ' Source :\tcron \nchannel_id:!a:example.org\nTask:\nTea?\nsource: the garden'],
  ])('reads the same %s', (_, source) => {
    expect(parseTask(source)).toEqual({ headers, text: 'Tea?\nsource: the garden' });
  });

  test.each([
    ['', 'it has no "task:" line'],
    [`source: voice\n${CLEAN}`, 'line 2 gives source a second value'],
    [`\x1b[1mcollaborator\x1b[0m: true\n${CLEAN}`, 'line 1 holds a colour code or another invisible character'],
    [`\u200Bcollaborator: true\n${CLEAN}`, 'line 1 holds a colour code or another invisible character'],
  ])('%j is refused: %s', (source, why) => {
    expect(parseTask(source)).toBe(why);
  });
});

test.each([
  ['\r\n  [No-Send] a thought', { kind: 'no_send' }],
  ['[deduped:task-1 ]\r\nSee above.\r\n', { kind: 'deduped', into: 'task-1', markdown: 'See above.' }],
  ['\n    code\r\nWrite [no-send].\n', { kind: 'answer', markdown: '    code\nWrite [no-send].' }],
])('the result %j', (source, result) => {
  expect(parseResult(source)).toEqual(result);
});
