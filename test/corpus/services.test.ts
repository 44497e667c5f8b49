import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { buildSchema } from 'graphql';
import { createYoga } from 'graphql-yoga';
import { corpusFile } from '../../bench/documents.ts';
import { compileDocument, introspectionRequest } from '../../catalog/documents/compile.ts';
import type { Toolset } from '../../catalog/operation.ts';
import { toolsetOf } from '../../catalog/toolset.ts';
import type { ServiceRequest } from '../../core/http.ts';
import { packagePath } from '../../core/paths.ts';
import { type Daemon, startDaemon } from '../../dev/servers/daemon.ts';
import { serveOnLoopback } from '../../dev/servers/loopback.ts';
import { freePort } from '../../dev/servers/machine.ts';
import { limits, specOf } from '../unit/catalog/acme.ts';

async function send({ url, method, headers, body }: ServiceRequest) {
  expect(new URL(url).hostname).toBe('127.0.0.1');
  const response = await fetch(url, { method, body, headers: { ...headers, authorization: 'Bearer sample' } });
  return {
    status: response.status,
    headers: Object.fromEntries(response.headers),
    body: new Uint8Array(await response.arrayBuffer()),
  };
}

describe("Prism, holding requests against Stripe's document", () => {
  const dir = mkdtempSync(join(tmpdir(), 'prism-'));
  let prism: Daemon;
  let stripe: Toolset;

  beforeAll(async () => {
    const bytes = corpusFile('stripe-2023-09.openapi.json');
    const { paths, components, ...head } = JSON.parse(bytes.toString());
    // Prism does not start on Stripe's circular responses. The requests are as Stripe describes them.
    const responses = { 200: { description: 'Accepted' } };
    const kept = ['/v1/customers', '/v1/refunds'].map((path) => [path, { post: { ...paths[path].post, responses } }]);
    const stripped = {
      ...head,
      components: { securitySchemes: components.securitySchemes },
      paths: { ...Object.fromEntries(kept), '/up': { get: { security: [], responses } } },
    };
    writeFileSync(join(dir, 'stripe.json'), JSON.stringify(stripped));
    const port = String(await freePort());
    const url = `http://127.0.0.1:${port}`;
    const mock = ['mock', '--host', '127.0.0.1', '--port', port, '--multiprocess=false', join(dir, 'stripe.json')];
    prism = await startDaemon({
      name: 'Prism',
      command: [process.execPath, packagePath('node_modules/.bin/prism'), ...mock],
      readyUrl: `${url}/up`,
    });
    stripe = toolsetOf(specOf({ hosts: [url], base_url: url }), limits, await compileDocument(bytes, { limits }));
  });
  afterAll(async () => {
    await prism?.stop();
    rmSync(dir, { recursive: true });
  });

  // Prism cannot read a list of objects in brackets, and lets a misspelt nested field through. The unit tests cover those.
  const customer = {
    name: 'A & B',
    balance: 500,
    metadata: { order_id: 6735 },
    shipping: { name: 'A', address: { city: 'Köln' } },
    tax_exempt: 'none',
  };
  const refund = { charge: 'ch_1', amount: 500, reason: 'duplicate', metadata: { order_id: 6735 }, expand: ['charge'] };

  test.each([
    ['post_customers', customer],
    ['post_refunds', refund],
  ])('%s passes', async (name, body) => {
    const response = await send(stripe.request(name, { body }, {}));
    expect([response.status, Buffer.from(response.body).toString()]).toEqual([200, '']);
  });

  test.each([
    ['balance=500', 'balance=much'],
    ['tax_exempt=none', 'tax_exempt=maybe'],
    ['name=A%20%26%20B', `name=${'A'.repeat(257)}`],
  ])('the same request with %s spoilt does not', async (right, wrong) => {
    const request = stripe.request('post_customers', { body: customer }, {});
    expect(request.body).toContain(right);
    expect((await send({ ...request, body: request.body!.replace(right, wrong) })).status).toBe(422);
  });
});

test("a query and a mutation run against Linear's schema, read by introspection", async () => {
  const schema = buildSchema(corpusFile('linear.graphql').toString());
  const received: unknown[] = [];
  const issue = { id: 'i1', identifier: 'ENG-1', title: 'Sample', state: { name: 'Todo' } };
  const filler: Record<string, unknown> = { String: 'x', Float: 1, Int: 1, Boolean: false, DateTime: '2024-01-31T00:00:00Z' };
  for (const field of Object.values((schema.getType('Issue') as any).getFields()) as any[]) {
    field.resolve = (source: any) => source[field.name] ?? filler[field.type.ofType?.name];
  }
  const answering = (answer: object) => (_: unknown, args: unknown) => received.push(args) && answer;
  schema.getQueryType()!.getFields().issues!.resolve = answering({
    nodes: [issue],
    pageInfo: { hasNextPage: false, hasPreviousPage: false },
  });
  schema.getMutationType()!.getFields().issueCreate!.resolve = answering({ success: true, lastSyncId: 1, issue });
  const yoga = createYoga({ schema, logging: false });
  const server = await serveOnLoopback((request) => yoga.fetch(request));
  try {
    const url = `${server.url}/graphql`;
    const document = await compileDocument((await send(introspectionRequest(url))).body, { limits });
    const linear = toolsetOf(specOf({ hosts: [server.url], graphql: { url } }), limits, document);
    const call = async (name: string, params: object) => linear.read(name, await send(linear.request(name, params, {})));
    const [filter, input] = [{ assignee: { isMe: { eq: true } } }, { teamId: 't1', title: 'Sample', priority: 2 }];

    expect(linear.operations).toHaveLength(535);
    expect(await call('issues', { filter })).toMatchObject({ kind: 'ok', data: { data: { issues: { nodes: [issue] } } } });
    expect(await call('issue_create', { input })).toMatchObject({
      kind: 'ok',
      data: { data: { issueCreate: { success: true, issue } } },
    });
    expect(received).toEqual([{ filter, first: 25 }, { input }]);
    expect(await call('viewer', {})).toMatchObject({ kind: 'failed', cause: 'other' });
  } finally {
    await server.stop();
  }
});
