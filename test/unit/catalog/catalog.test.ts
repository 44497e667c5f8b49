import { mkdtempSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Catalog, loadCatalog } from '../../../catalog/catalog.ts';
import type { App } from '../../../catalog/spec/spec.ts';
import { ACME, limits, specOf } from './acme.ts';

const names = (apps: App[]) => apps.map(({ name }) => name);
const catalog = new Catalog([
  { name: 'gcal', spec: specOf({ label: 'Google Calendar', keywords: ['calendar', 'meeting'] }) },
  { name: 'outlook', spec: specOf({ label: 'Outlook', keywords: ['calendar', 'email'] }) },
  { name: 'zoom', spec: specOf({ label: 'Zoom', about: 'Video calls.', keywords: ['meeting recording'] }) },
]);

test.each([
  ["what's on my CALENDAR?", [], ['gcal', 'outlook']],
  ["what's on my calendar?", ['outlook'], ['outlook']],
  ['my Google Calendar', ['outlook'], ['gcal']],
  ['my calendar in outlook', ['gcal'], ['outlook']],
  ['the meeting recording', [], ['zoom']],
  ['email the meeting recording after the meeting', [], ['outlook', 'zoom', 'gcal']],
  ['zoomed calendars', [], []],
])('%j with %j connected mentions %j', (text, connected, apps) => {
  expect(names(catalog.mentioned(text, connected))).toEqual(apps);
});

test('an app is found by name or label, and otherwise suggested', () => {
  expect(['google-calendar!', 'GCal', 'googlecalendar'].map((words) => catalog.find(words).match?.name)).toEqual([
    'gcal',
    'gcal',
    'gcal',
  ]);
  expect(catalog.find('outlok').match).toBeUndefined();
  expect(['outlok', 'calender', 'salesforce', '?'].map((words) => names(catalog.find(words).suggestions))).toEqual([
    ['outlook'],
    ['gcal', 'outlook'],
    [],
    [],
  ]);
  expect(['cal', 'video', ''].map((words) => names(catalog.search(words)))).toEqual([
    ['gcal', 'outlook', 'zoom'],
    ['zoom'],
    ['gcal', 'outlook', 'zoom'],
  ]);
});

describe('loading', () => {
  let dir: string;
  const load = (overrides = {}) => loadCatalog({ dirs: [dir], overrides, limits, appDomains: [] });
  beforeEach(() => {
    dir = mkdtempSync(join(tmpdir(), 'specs-'));
    const oauth = { provider: 'corp', authorize_url: '/auth', token_url: 'https://id.example/token' };
    const spec = {
      ...ACME,
      hosts: ['api.acme.example', 'files.acme.example'],
      base_url: 'https://api.acme.example/api/v1',
      oauth,
    };
    writeFileSync(join(dir, 'acme.yaml'), JSON.stringify(spec));
    writeFileSync(join(dir, 'README.md'), 'not a spec');
  });
  afterEach(() => rmSync(dir, { recursive: true }));

  test("the operator's apps stand beside ours, and may replace one", async () => {
    writeFileSync(join(dir, 'gitea.yml'), JSON.stringify(ACME));
    const loaded = await load();
    expect(names(loaded.all())).toEqual(expect.arrayContaining(['acme', 'googlecalendar']));
    expect(loaded.get('gitea')?.spec.label).toBe('Acme');
  });

  test.each(['http://127.0.0.1:3000/sub', 'http://127.0.0.1:3000/sub/api/v1'])(
    'base_url %s moves the app there',
    async (base_url) => {
      const loaded = await load({
        corp: { base_url: 'https://other.example', revoke_url: 'https://id.example/r' },
        acme: { base_url, revoke_url: undefined },
      });
      expect(loaded.get('acme')?.spec).toMatchObject({
        hosts: ['127.0.0.1:3000'],
        base_url: 'http://127.0.0.1:3000/sub/api/v1',
        oauth: {
          authorize_url: 'http://127.0.0.1:3000/sub/auth',
          token_url: 'https://id.example/token',
          revoke_url: 'https://id.example/r',
        },
      });
    },
  );

  test('a link that leads nowhere is named in the refusal', async () => {
    symlinkSync(join(dir, 'gone'), join(dir, 'moved.yaml'));
    await expect(load()).rejects.toThrow(/moved\.yaml: It cannot be read \(ENOENT\)/);
  });

  test.each([
    ['broken.yaml', 'label: A\nhots: a', /broken\.yaml: Line 2: hots/],
    ['cafe.yaml', Buffer.from('label: Café\nhosts: [a.example]', 'latin1'), /cafe\.yaml: .*not UTF-8/],
    ['My App.yaml', JSON.stringify(ACME), /My App\.yaml: The name .* "my-app"/],
  ])('%s is named in the refusal', async (file, source, message) => {
    writeFileSync(join(dir, file), source);
    await expect(load()).rejects.toThrow(message);
  });
});
