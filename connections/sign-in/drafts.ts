import type { Draft } from '../../catalog/directory/draft.ts';
import { draftFromDocument } from '../../catalog/documents/compile.ts';
import { listOf, objectOf } from '../../catalog/json.ts';
import { readResponse } from '../../catalog/responses/parse-response.ts';
import type { ServiceResponse } from '../../core/http.ts';
import { digest } from '../../core/ids.ts';
import { ifRefused, Refusal } from '../../core/refusal.ts';
import type { Binding } from '../../egress/protocol.ts';
import type { Parts } from '../parts.ts';
import { typenameRequest } from './key-trial.ts';

type DraftingParts = Pick<Parts, 'egress' | 'limits'>;

const DRAFTED = '# Drafted by the bot, from what the service says of itself.\n';
/** A GET could open a stream there that never ends. */
const LOOKS_LIKE_MCP = /^mcp\.|\/(mcp|sse)\/?$/i;
const LOOKS_LIKE_DOCUMENT = /\.(json|ya?ml)$|\/(openapi|swagger|api-docs)\/?$/i;
const LOOKS_LIKE_GRAPHQL = /\b(graphql|gql)\b/i;
const DOCUMENT_MARK = /["']?\b(openapi|swagger)["']?\s*:\s*["']?[23]/;

export function draftedText(spec: object): string {
  return DRAFTED + JSON.stringify(spec);
}

export function isDrafted(source: string | null | undefined): boolean {
  return source?.startsWith(DRAFTED) ?? false;
}

/** An agent's spec must not pass for one that the bot drafted. */
export function asAgents(source: string): string {
  return isDrafted(source) ? `\n${source}` : source;
}

/** For the address of an OpenAPI document or a GraphQL endpoint; `undefined` for any other. It sends no secret. */
export async function draftAt(parts: DraftingParts, workspace: string, url: URL): Promise<Draft | undefined> {
  const place = url.hostname + url.pathname;
  if (LOOKS_LIKE_MCP.test(place)) return undefined;
  const [isGraphql, isDocument] = [LOOKS_LIKE_GRAPHQL.test(place), LOOKS_LIKE_DOCUMENT.test(place)];
  const orElse = isGraphql || isDocument ? undefined : ifRefused();
  const got = isGraphql && !isDocument ? undefined : await parts.egress.fetch(url.href).catch(orElse);
  if (got?.status === 200 && DOCUMENT_MARK.test(Buffer.from(got.body).toString('latin1'))) {
    const { title, spec } = await draftFromDocument(got.body, parts.limits, url.href);
    return { title, spec: { ...spec, openapi: { url: url.href, digest: digest(got.body) } } };
  }
  if (isDocument && !isGraphql) {
    const why = got?.status === 200 ? 'is not an OpenAPI or Swagger document' : `gave HTTP ${got?.status}`;
    throw new Refusal('unavailable', `That address ${why}. I need the address of the file itself, where it takes no sign-in.`);
  }
  const answer = await askTypename(parts, workspace, url).catch(orElse);
  return answer && graphqlDraft(url, answer, parts.limits.nesting, isGraphql);
}

async function askTypename({ egress }: DraftingParts, workspace: string, { href, host }: URL): Promise<ServiceResponse> {
  const binding: Binding = { workspace, connection: '', name: host, hosts: [host], fields: {}, headers: [], query: [] };
  const credential = {
    v: 1,
    key: (await egress.publicKey(workspace)).key,
    binding: JSON.stringify(binding),
    secrets: {},
  } as const;
  return egress.call({ workspace, credential, request: typenameRequest(href), effect: 'read' });
}

function graphqlDraft(url: URL, response: ServiceResponse, nesting: number, isLikely: boolean): Draft | undefined {
  const { data, errors } = objectOf(readResponse(response, nesting).data);
  const isOpen = typeof objectOf(data).__typename === 'string';
  const hasErrors = [200, 400, 401, 403].includes(response.status) && listOf(errors).some((error) => objectOf(error).message);
  const isGuarded = hasErrors || (isLikely && [401, 403].includes(response.status));
  const isMcp = /resource_metadata/.test(response.headers['www-authenticate'] ?? '');
  if (!isOpen && (!isGuarded || isMcp)) return undefined;
  const spec = {
    fields: { key: { label: 'API key', secret: true, optional: isOpen, hint: 'It is sent as a bearer token.' } },
    hosts: [url.host],
    headers: [{ name: 'Authorization', format: 'Bearer {key}' }],
    graphql: { url: url.href },
  };
  return { title: '', spec };
}
