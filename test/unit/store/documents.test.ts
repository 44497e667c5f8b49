import { Catalog } from '../../../catalog/catalog.ts';
import { readSpec } from '../../../catalog/spec/read.ts';
import { Specs } from '../../../connections/toolsets/specs.ts';
import { sweepDocuments } from '../../../connections/toolsets/sweep-documents.ts';
import { DAY } from '../../../core/clock.ts';
import { DEFAULT_LIMITS as limits } from '../../../core/limits.ts';
import { openStore } from '../../support/database.ts';
import { ManualClock } from '../../support/world-clock.ts';

const rules = { limits, appDomains: [] };
const pinning = (letter: string) =>
  `{label: Acme, hosts: [acme.example], openapi: {url: "https://acme.example/api.json", digest: ${letter.repeat(64)}}}`;

test('a document goes once nothing has pinned it for 30 days on end', async () => {
  const clock = new ManualClock();
  const store = await openStore(clock);
  const keptAfter = async (days: number, inCatalog: string) => {
    clock.step(clock.now() + days * DAY);
    const catalog = new Catalog([...inCatalog].map((name) => ({ name, spec: readSpec(pinning(name), rules) })));
    const parts: any = { store, catalog, ...rules };
    await sweepDocuments({ ...parts, specs: new Specs(parts) });
    const rows = await store.db.selectFrom('documents').select('id').orderBy('id').execute();
    return rows.map(({ id }) => id[0]).join('');
  };
  try {
    const documents = [...'abcd'].map((letter) => ({ id: letter.repeat(64), bytes: Buffer.from('{}') }));
    await store.db.insertInto('documents').values(documents).execute();
    const own = { id: 'own', workspace: 'w', name: 'own', origin: 'agent', spec: pinning('b'), created_at: 0 } as const;
    await store.db.insertInto('connections').values(own).execute();

    expect(await keptAfter(0, 'a')).toBe('abcd');
    expect(await keptAfter(29, 'ac')).toBe('abcd');
    expect(await keptAfter(2, 'a')).toBe('abc');
    expect(await keptAfter(31, 'a')).toBe('ab');
  } finally {
    await store.close();
  }
});
