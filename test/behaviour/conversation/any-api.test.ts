import { eachInAWorld } from '../../support/world.ts';
import { specOf } from '../../support/world-service.ts';

const id = { name: 'importId', in: 'path', required: true, schema: { type: 'integer' } };
const properties = { name: { type: 'string' }, format: { type: 'string', enum: ['csv', 'json'] }, dry_run: { type: 'boolean' } };
const requestBody = {
  required: true,
  content: { 'application/json': { schema: { type: 'object', required: ['name', 'format'], properties } } },
};
const paths = {
  '/me': { get: { operationId: 'me', summary: 'Who am I' } },
  '/imports': {
    get: { operationId: 'listImports', summary: 'List imports' },
    post: { operationId: 'createImport', summary: 'Create an import', requestBody },
  },
  '/imports/{importId}': { get: { operationId: 'getImport', summary: 'Get an import', parameters: [id] } },
  '/imports/{importId}/errors': {
    get: { operationId: 'listImportErrors', summary: 'List the errors of an import', parameters: [id] },
  },
  '/imports/{importId}/archive': { post: { operationId: 'archiveImport', summary: 'Archive an import', parameters: [id] } },
  '/exports': { get: { operationId: 'listExports', summary: 'List exports' } },
};
const oak = (host) =>
  specOf(host, 'oak', 'acorns', {
    operations: { openapi: '3.0.3', paths },
    recipes: [],
    public: [],
    credentials: [],
    metered: {},
  });

let world, ada, dm;
eachInAWorld({ specs: (host) => ({ oak: oak(host) }) }, (each) => {
  world = each;
  ada = world.ada;
  dm = ada.dm;
  const imports = Array.from({ length: 20 }, (_, at) => ({
    id: at + 1,
    name: `Batch <${at + 1}>`,
    state: 'done',
    source: { rows: 7 },
  }));
  world.service.intercept = ({ method, path }) =>
    method === 'GET' && path === '/oak/imports' ? { json: { imports, next: 'abc' } } : undefined;
});

const called = () => world.service.seen.map(({ path }) => path).filter((path) => !path.endsWith('/me'));

test('a request that names the app gets a Connect card, then a list that can be paged and picked from', async () => {
  const request = await ada.says('get the last import from Oak');
  expect(dm.cards).toHaveLength(1);
  await ada.signsIn('oak');
  const [answer] = dm.answersTo(request);
  expect(answer).toContain('I can’t tell which is the “last”');
  expect(answer).toContain('1. Batch <1> · id: 1 · state: done');
  expect(await ada.asks('more')).toMatch(/16\. Batch <16>.*next: abc/s);
  expect(await ada.asks('17')).toMatch(/name: Batch <17>.*rows: 7/s);
});

test('a value is taken from the words, or asked for', async () => {
  await ada.connects('oak');
  await ada.says('show import 12 on oak');
  expect(await ada.asks('list the errors of an import in oak')).toBe('What is the import id?');
  await ada.says('soon');
  expect(dm.last.content.body).toContain("I couldn't use that");
  await ada.says('4');
  expect(called()).toEqual(['/oak/imports/12', '/oak/imports/4/errors']);
});

test('a word that no operation can use leads to a choice of three at most, and no call', async () => {
  await ada.connects('oak');
  const question = await ada.asks('list the failed imports in oak');
  expect(question).toContain('1. List imports in Oak (without “failed”)');
  expect(question).not.toContain('\n4. ');
  expect(called()).toEqual([]);
  await ada.says('1');
  expect(called()).toEqual(['/oak/imports']);
});

test('a write gets a card even at allow, with every value', async () => {
  await ada.connects('oak', { levels: { reads: 'allow', writes: 'allow' } });
  expect(await ada.asks('create an oak import called Spring list with dry_run=true')).toBe(
    'What is the format? One of: csv, json.',
  );
  await ada.says('CSV');
  expect(dm.last.content.body).toMatch(/Create an import\nname: Spring list\nformat: csv\ndry_run: true\n/);
  expect(world.service.writes()).toEqual([]);
  await ada.says('yes');
  expect(world.service.writes().map(({ body }) => JSON.parse(body))).toEqual([
    { name: 'Spring list', format: 'csv', dry_run: true },
  ]);
});

test('a verb that mail lacks is still found in the app that is named', async () => {
  await ada.connects('oak');
  await ada.says('archive import 3 in oak');
  expect(dm.approvals[0].content.body).toContain('Archive an import\nimportId: 3');
});

test('a denied operation is not run, and a request that fits none gets no card', async () => {
  expect(await ada.asks('plant an oak in the garden')).toContain("I don't know how to do that");
  await ada.connects('oak', { levels: { reads: 'deny', writes: 'deny' } });
  expect(await ada.asks('list my oak exports')).toContain('which you haven’t exposed');
  expect(called()).toEqual([]);
});
