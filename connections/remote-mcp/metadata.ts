import * as z from 'zod';
import { readResponse } from '../../catalog/responses/parse-response.ts';
import { checkAppHost, normalHost } from '../../catalog/spec/address.ts';
import type { OAuthSpec } from '../../catalog/spec/spec.ts';
import { Refusal } from '../../core/refusal.ts';
import type { Parts } from '../parts.ts';
import { reachableClientDocument } from './client-document.ts';

/** What a server's `WWW-Authenticate` says (RFC 9728, 5.1). */
interface Challenge {
  metadataUrl?: string;
  scopes?: string[];
}

const address = z.url({ protocol: /^https?$/ }).max(2000);
const words = z.array(z.string().max(500)).max(500).nullish();

const resourceSchema = z.object({
  // RFC 9728 has one address here, and GitLab sends a list.
  resource: z.union([address.transform((one) => [one]), z.array(address).min(1).max(100)]),
  authorization_servers: z.tuple([address], z.unknown()),
  scopes_supported: words,
});

const issuerSchema = z.object({
  issuer: address,
  authorization_endpoint: address,
  token_endpoint: address,
  revocation_endpoint: address.nullish(),
  registration_endpoint: address.nullish(),
  scopes_supported: words,
  code_challenge_methods_supported: words,
  token_endpoint_auth_methods_supported: words,
  authorization_response_iss_parameter_supported: z.boolean().nullish(),
  client_id_metadata_document_supported: z.boolean().nullish(),
});

/** A public client first: its secret would be stored beside its tokens and guard nothing more, and secrets expire. */
const METHODS = ['none', 'client_secret_post', 'client_secret_basic'] as const;

export function challengeOf(header = ''): Challenge {
  const params = new Map<string, string>();
  for (const [, name = '', quoted, bare = ''] of header.slice(0, 4000).matchAll(/\b(\w+) *= *(?:"((?:[^"\\]|\\.)*)"|([^\s,]*))/g))
    params.set(name.toLowerCase(), quoted?.replace(/\\(.)/g, '$1') ?? bare);
  return { metadataUrl: params.get('resource_metadata'), scopes: params.get('scope')?.match(/\S+/g) ?? undefined };
}

type Needs = Pick<Parts, 'egress' | 'limits' | 'appDomains' | 'publicUrl'>;

/** The server describes a sign-in that the standards forbid a client to use, or that does not read. */
export class UnusableOAuth extends Refusal {}

/** How to sign in to the server at `url`, by the MCP authorization specification. Nothing if it publishes no metadata. */
export async function discoverOAuth(parts: Needs, url: string, challenge: Challenge | undefined): Promise<OAuthSpec | undefined> {
  const server = new URL(url);
  const hinted = challenge?.metadataUrl ? [challenge.metadataUrl] : [];
  const usual = [pathOf(server) + server.search, pathOf(server), ''].map(
    (path) => `${server.origin}/.well-known/oauth-protected-resource${path}`,
  );
  const about = await firstOf(parts, [...hinted, ...usual], 'resource', resourceSchema);
  const [resource] = about?.resource.filter((each) => covers(new URL(each), server)).sort(nearestTo(server)) ?? [url];
  if (!resource) throw unsafe(server, `is for ${about?.resource.join(', ').slice(0, 200)}, and not for this address`);
  if (!about && !challenge) return undefined;

  // Before revision 2025-06-18, a server published no resource metadata and was its own issuer.
  const issuer = new URL(about?.authorization_servers[0] ?? server.origin);
  const found = await firstOf(parts, issuerUrls(issuer), 'issuer', issuerSchema);
  if (!found && !about) return undefined;
  if (!found) throw unsafe(server, `names ${issuer.host}, which publishes no metadata`);
  const named = new URL(found.issuer);
  if (named.origin !== issuer.origin || pathOf(named) !== pathOf(issuer))
    throw unsafe(server, `names the issuer ${issuer.href.slice(0, 200)}, which calls itself ${named.href.slice(0, 200)}`);
  if (!found.code_challenge_methods_supported?.includes('S256')) throw unsafe(server, 'does not offer PKCE with S256');

  const checked = (endpoint: string): string => {
    const { protocol, host, username, password, href } = new URL(endpoint);
    // The egress fetches plain http only from where its operator allows it, and a browser is held to the same.
    if ((protocol === 'http:' && issuer.protocol !== 'http:') || username || password)
      throw unsafe(server, `has an address on ${host} that is not plain https`);
    checkAppHost(normalHost(host) ?? host, parts.appDomains, () => `The sign-in of ${server.host}`);
    return href;
  };
  const methods = found.token_endpoint_auth_methods_supported ?? ['client_secret_basic'];
  const method = METHODS.find((each) => methods.includes(each));
  const takesDocument = found.client_id_metadata_document_supported && methods.includes('none');
  const scopes = challenge?.scopes ?? about?.scopes_supported ?? [];
  // Asked for by itself, it would displace the server's default scopes.
  const offline = scopes.length > 0 && found.scopes_supported?.includes('offline_access');
  return {
    authorize_url: checked(found.authorization_endpoint),
    token_url: checked(found.token_endpoint),
    revoke_url: found.revocation_endpoint ? checked(found.revocation_endpoint) : undefined,
    scopes: offline ? [...scopes, 'offline_access'] : scopes,
    scope_param: 'scope',
    scope_separator: ' ',
    // OpenID Connect, 11: without this, no refresh token is given.
    authorize_params: offline ? { prompt: 'consent' } : {},
    client_auth: methods.includes('client_secret_basic') ? 'basic' : 'body',
    pkce: true,
    token_body: 'form',
    headers: [{ name: 'Authorization', format: 'Bearer {token}' }],
    setup: [],
    discovered: {
      resource,
      issuer: found.issuer,
      namesIssuer: found.authorization_response_iss_parameter_supported === true,
      clientDocument: takesDocument ? await reachableClientDocument(parts) : undefined,
      registration: found.registration_endpoint && method ? { url: checked(found.registration_endpoint), method } : undefined,
    },
  };
}

/** RFC 8414, 3.1, and then both forms of OpenID discovery. */
function issuerUrls(issuer: URL): string[] {
  const path = pathOf(issuer);
  return [
    `${issuer.origin}/.well-known/oauth-authorization-server${path}`,
    `${issuer.origin}/.well-known/openid-configuration${path}`,
    `${issuer.origin}${path}/.well-known/openid-configuration`,
  ];
}

/** The first answer that has the `key`. Many sites answer any path with their front page, which counts as nothing there. */
async function firstOf<T>({ egress, limits }: Needs, urls: string[], key: string, schema: z.ZodType<T>): Promise<T | undefined> {
  let busy: string | undefined;
  for (const url of new Set(urls)) {
    const response = await egress.fetch(url);
    const { host } = new URL(url);
    if (response.status >= 500 || response.status === 429) busy = `${host} answered HTTP ${response.status}`;
    if (response.status !== 200 || response.body.length > limits.spec_bytes) continue;
    const { data } = readResponse(response, limits.nesting);
    if (!Object.hasOwn(Object(data), key)) continue;
    const parsed = schema.safeParse(data);
    if (parsed.success) return parsed.data;
    throw new UnusableOAuth(
      'unavailable',
      `The sign-in metadata of ${host} does not read at "${parsed.error.issues[0]?.path.join('.')}".`,
    );
  }
  if (busy) throw new Refusal('unavailable', `${busy} when asked how to sign in. Try again later.`);
  return undefined;
}

/** A server that could name another's resource would be handed tokens that are good there (RFC 9728, 7.3). */
function covers(resource: URL, server: URL): boolean {
  return resource.origin === server.origin && `${pathOf(server)}/`.startsWith(`${pathOf(resource)}/`);
}

/** The longest path first, and then one with the server's own query. */
function nearestTo(server: URL): (one: string, other: string) => number {
  const nearness = (url: URL): number => 2 * pathOf(url).length + Number(url.search === server.search);
  return (one, other) => nearness(new URL(other)) - nearness(new URL(one));
}

function pathOf({ pathname }: URL): string {
  return pathname.replace(/\/$/, '');
}

function unsafe({ host }: URL, why: string): Refusal {
  return new UnusableOAuth('unavailable', `The sign-in that ${host} describes ${why}, so the bot does not use it.`);
}
