import { listAccounts } from '../../connections/accounts/accounts.ts';
import { revisionOf } from '../../connections/sign-in/spec-change.ts';
import { digest } from '../../core/ids.ts';
import type { World } from '../support/world.ts';

export const get = (operationId: string, summary: string) => ({ get: { operationId, summary, responses: { 200: {} } } });

/** A service with no `check`, whose document the test can change. */
export function serveNewco(world: World, more: object = {}) {
  const { host } = world.service;
  const document: any = {
    openapi: '3.0.3',
    info: { title: 'Newco API' },
    servers: [{ url: '/newco' }],
    components: { securitySchemes: { key: { type: 'http', scheme: 'bearer' } } },
    paths: { '/coins': get('listCoins', 'List coins'), '/audits': get('listAudits', 'List audits') },
    ...more,
  };
  world.service.intercept = ({ path }) => {
    if (path === '/openapi.json') return { json: document };
    return path === '/newco/audits' ? { status: 401, json: { message: 'Requires an admin key' } } : undefined;
  };
  const url = `http://${host}/openapi.json`;
  const spec = (changes: object = {}) => ({
    label: 'Newco',
    fields: { api_key: { label: 'API key', secret: true } },
    hosts: [host],
    headers: [{ name: 'Authorization', format: 'Bearer {api_key}' }],
    openapi: { url, digest: digest(JSON.stringify(document)) },
    ...changes,
  });
  return { document, url, spec };
}

/** What the page of Ada's newest link is made from. */
export async function pageOf({ ada, connections }: World, token = ada.newestToken) {
  const step: any = await connections.signIn.visit(token, await ada.browser());
  return { ...step, revision: revisionOf(step) };
}

export async function approves(world: World, levels: any = { reads: 'deny', writes: 'deny' }, token = world.ada.newestToken) {
  const { name, revision } = await pageOf(world, token);
  await world.connections.signIn.submitLevels(token, await world.ada.browser(), { app: name, levels, revision });
  await world.settle();
}

export const accountsOf = async ({ store, ada }: World) => listAccounts(store.db, (await ada.workspace()).id);

export async function levelsOf({ connections, ada }: World) {
  const { tools } = await connections.tools.matching((await ada.workspace()).id, '*');
  return Object.fromEntries(tools.map(({ name, level }) => [name, level]));
}
