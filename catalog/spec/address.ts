import { Refusal } from '../../core/refusal.ts';
import type { Spec } from './spec.ts';

// A spec's hosts and URLs may hold a `{field}`, which `URL` would mangle, so they are taken apart as text.

export const SLOT = /\{([A-Za-z_][\w-]*)\}/g;

export function slotsOf(format: string): string[] {
  return format.match(SLOT)?.map((slot) => slot.slice(1, -1)) ?? [];
}

export interface Address {
  /** Scheme and host. Empty for a relative URL. */
  origin: string;
  host: string;
  /** With the query, and without a closing slash. */
  path: string;
}

export function splitUrl(url: string): Address {
  const [, origin = '', host = '', path = ''] = /^((?:[a-z]+:)?\/\/([^/?#]*))?(.*)$/is.exec(url) ?? [];
  return { origin, host, path: path.replace(/(?<!\/)\/+$/, '') };
}

/** A host as the egress compares it: lower-case, in punycode, without port 443. Nothing if it is no host. */
export function normalHost(host: string): string | undefined {
  const probe = host.replace(/:\{[\w-]+\}$/, ':1').replace(SLOT, 'x');
  const url = /[\s/\\?#@*%,{}]/.test(probe) ? null : URL.parse(`https://${probe}`);
  if (!url || !/^(\[.*\]|[\w-]+(\.[\w-]+)*\.?)$/.test(url.hostname)) return undefined;
  if (probe === host) return url.host.replace(/\.(?=:|$)/, '');
  return host.replace(/\{[^}]*\}|[^{]+/g, (part) => (part.startsWith('{') ? part : part.toLowerCase())).replace(/:443$/, '');
}

/** The URLs that get a secret, or the owner's sign-in, each with its place in the spec. */
export function secretUrlsOf(spec: Spec): [path: string[], url: string][] {
  const urls: [string[], string | undefined][] = [
    [['base_url'], spec.base_url],
    [['graphql', 'url'], spec.graphql?.url],
    [['mcp', 'url'], spec.mcp?.url],
    [['token', 'url'], spec.token?.url],
    [['oauth', 'authorize_url'], spec.oauth?.authorize_url],
    [['oauth', 'token_url'], spec.oauth?.token_url],
    [['oauth', 'revoke_url'], spec.oauth?.revoke_url],
  ];
  return urls.filter((entry): entry is [string[], string] => entry[1] !== undefined);
}

/** Agent-written code runs under these domains, so no secret may go there. */
export function checkAppHost(host: string, appDomains: readonly string[], part: () => string): void {
  const name = host.replace(/:[^:\]]*$/, '');
  const domain = appDomains
    .map((listed) => normalHost(listed.replace(/^\*?\./, '')) ?? listed)
    .find((listed) => name === listed || name.endsWith(`.${listed}`));
  if (!domain) return;
  throw new Refusal(
    'app_host',
    `${part()} names ${host}, under ${domain}, where agent-written code runs. No secret may go there.`,
  );
}
