import * as z from 'zod';
import { Catalog, loadCatalog } from '../../../catalog/catalog.ts';
import { actionToolsOf } from '../../../connections/action-tools/tools.ts';
import { checked } from '../../../connections/builtin-tools/builtin-tool.ts';
import { DEFAULT_LIMITS as limits } from '../../../core/limits.ts';
import { specOf } from '../../support/world-service.ts';
import { readSpecAt } from '../../support/world-specs.ts';

let tools: ReturnType<typeof actionToolsOf>;
beforeAll(async () => {
  tools = actionToolsOf(await loadCatalog({ dirs: [], overrides: {}, limits, appDomains: [] }));
});
const valuesOf = (name: string, given: object) => checked(tools.get(name)!.input, given).values;

function namesOf(...phrases: string[]) {
  const host = '127.0.0.1:1';
  const spec = readSpecAt(host, specOf(host, 'acme', 'widgets', { recipes: phrases.map((say) => ({ say, tool: 'list' })) }));
  return [...actionToolsOf(new Catalog([{ name: 'acme', spec }])).keys()];
}

test('each of the catalog’s actions has a name that providers take, and the schema of an object', () => {
  expect([...tools.keys()]).toEqual(expect.arrayContaining(['calendar_list', 'mail_send', 'tracker_close', 'files_list']));
  for (const [name, { input }] of tools) {
    expect(name).toMatch(/^[\w-]{1,64}$/);
    expect(z.toJSONSchema(input, { io: 'input' })).toMatchObject({ type: 'object', additionalProperties: false });
  }
});

test('a recipe keeps its name when others come before it', () => {
  expect(namesOf('(show|list) [my] widgets')).toEqual(['acme_show_my_widgets']);
  expect(namesOf('count widgets', '(show|list) [my] widgets')[1]).toBe('acme_show_my_widgets');
});

test.each([
  ['are long and start alike', [`${'very '.repeat(20)}old`, `${'very '.repeat(20)}new`]],
  ['are in another script', ['покажи виджеты', 'посчитай виджеты']],
])('recipes that %s get valid names of their own, in any order', (_, phrases) => {
  const names = namesOf(...phrases);
  expect(names).toEqual(Array(2).fill(expect.stringMatching(/^[\w-]{1,64}$/)));
  expect(namesOf(...phrases.toReversed())).toEqual(names.toReversed());
});

test('values come out as their slots have them, and what a model leaves blank is left out', () => {
  const given = { from: 'Kim', when: 'last week', unread: true, starred: false, topic: '', to: null, count: '5' };
  expect(valuesOf('mail_list', given)).toEqual({ from: ['Kim'], when: { text: 'last week' }, unread: 'unread', count: 5 });
});

test.each([
  ['mail_send', { address: ['Kim'] }, 'address.0 must be a mail address'],
  ['mail_send', { subject: 'Hi\r\nBcc: eve@evil.example' }, 'subject must be one line'],
  ['mail_send', { cc: Array(26).fill('kim@example.org') }, 'cc may have 25 entries at most'],
  ['mail_read', { item: { id: 'forged', app: 'gmail', kind: 'mail' } }, 'item must be of type number'],
  ['mail_list', { count: -1 }, 'count must be a whole number'],
  ['mail_list', { sender: 'Kim' }, 'has no key sender'],
  ['calendar_move', { to: 'every Monday at 9' }, 'to must be one time'],
  ['calendar_delete', { which: 'some' }, 'which'],
  ['tracker_show', { repo: 'site' }, 'repo does not fit: it is the repository, as owner/name'],
  ['tracker_show', { app: 'gmail' }, 'app'],
])('%s refuses %j', (name, given, reason) => {
  expect(() => valuesOf(name, given)).toThrow(reason);
});
