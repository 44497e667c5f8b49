import { indexDocument, indexOf } from '../../../catalog/search/index-tools.ts';
import { INITIALS } from '../../../catalog/search/words.ts';
import { readSpec } from '../../../catalog/spec/read.ts';
import { toolsetOf } from '../../../catalog/toolset.ts';
import { ACME, documentOf, limits } from './acme.ts';

const api = (summaries: Record<string, string>) => ({
  openapi: '3.0.0',
  paths: Object.fromEntries(Object.entries(summaries).map(([id, summary]) => [`/${id}`, { get: { operationId: id, summary } }])),
});

test("a document's own index gives what indexing the whole toolset gives, where bundled operations replace some of its own", async () => {
  const operations = api({ gears: 'Show the sprockets', extra: 'Show a PR' });
  const spec = readSpec(JSON.stringify({ ...ACME, operations }), { limits, appDomains: [] });
  const document = await documentOf(JSON.stringify(api({ first: 'Show 2 sprockets', gears: 'Replaced', last: 'Показать a PR' })));
  const postingsWith = (given: typeof document) => {
    const { postingsBeside } = indexOf(toolsetOf(spec, limits, given));
    return Object.fromEntries([...INITIALS, 'я'].flatMap((initial) => [...postingsBeside(initial)]));
  };
  const indexed = postingsWith({ ...document, postings: indexDocument(document) });
  expect(indexed.sprocket?.positions).toEqual([0, 2]);
  expect(indexed).toEqual(postingsWith(document));
});
