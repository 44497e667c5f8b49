import fc from 'fast-check';
import { checkName, matchesPattern, operationIn, slugOf, splitTool, toolName } from '../../../catalog/names.ts';
import { refusalOf } from './acme.ts';

test.each([
  ...['a', 'my-shop-2', 'a'.repeat(31), 'tools'].map((name) => [name, 'not refused']),
  ...['', 'A', '2a', 'a--b', 'a-', '-a', 'a_b', 'a\n', 'a'.repeat(32)].map((name) => [name, 'invalid']),
  ...['connection', 'tool', 'composio', 'station'].map((name) => [name, 'taken']),
])('the name %j is %s', (name, outcome) => {
  expect(refusalOf(() => checkName(name!)).split(':')[0]).toBe(outcome);
});

test('any text gives a well-formed slug', () => {
  expect(['Google Calendar', 'Café_2', '1Password'].map(slugOf)).toEqual(['google-calendar', 'cafe-2', 'app-1password']);
  fc.assert(
    fc.property(fc.string({ unit: 'grapheme', maxLength: 60 }), (text) => checkName(slugOf(text))),
    { seed: 1 },
  );
});

test('a name that starts another takes none of its tools', () => {
  expect(splitTool(toolName('google-calendar', 'events_list'))).toEqual({
    connection: 'google-calendar',
    operation: 'events_list',
  });
  expect(splitTool(toolName('google', 'calendar_events_list'))).toEqual({
    connection: 'google',
    operation: 'calendar_events_list',
  });
  expect(['googlex', 'google_', 'goo_x'].map((tool) => operationIn('google', tool))).toEqual([undefined, undefined, undefined]);
});

test('a pattern matches as the regular expression would', () => {
  const text = (letters: string) => fc.string({ unit: fc.constantFrom(...letters), maxLength: 6 });
  const agrees = (pattern: string, name: string) =>
    matchesPattern(pattern, name) === new RegExp(`^${pattern.replaceAll('.', '\\.').replaceAll('*', '.*')}$`).test(name);
  fc.assert(fc.property(text('a.*'), text('ab.'), agrees), { seed: 1, numRuns: 2000 });
});
