import { normalHost, splitUrl } from './address.ts';
import type { Spec } from './spec.ts';

/** What the configuration may change of an app, under `apps.<name>`. */
export interface AppOverride {
  base_url?: string;
  authorize_url?: string;
  token_url?: string;
  revoke_url?: string;
}

function withUrls(spec: Spec, change: (url: string) => string): Spec {
  const changed = structuredClone(spec);
  for (const part of [changed.token, changed.openapi, changed.graphql, changed.mcp]) if (part) part.url = change(part.url);
  if (changed.help) changed.help = change(changed.help);
  for (const key of ['authorize_url', 'token_url', 'revoke_url'] as const) {
    if (changed.oauth?.[key]) changed.oauth[key] = change(changed.oauth[key]);
  }
  return changed;
}

function originOf(spec: Spec): string {
  return splitUrl(spec.base_url ?? spec.graphql?.url ?? spec.mcp?.url ?? '').origin || `https://${spec.hosts[0]}`;
}

/** A URL that is only a path counts from the origin of `base_url`, or else from the first host. */
export function withAbsoluteUrls(spec: Spec): Spec {
  return withUrls(spec, (url) => (url.startsWith('/') ? originOf(spec) + url : url));
}

/** The spec as the operator has set it up: at their own instance, or with their own sign-in. */
export function withOverride(spec: Spec, override: AppOverride): Spec {
  const moved = override.base_url ? atInstance(spec, override.base_url) : structuredClone(spec);
  for (const key of ['authorize_url', 'token_url', 'revoke_url'] as const) {
    if (moved.oauth && override[key]) moved.oauth[key] = override[key];
  }
  return moved;
}

/** `instance` may be given with the API's own path (`/api/v1`) or without it. */
function atInstance(spec: Spec, instance: string): Spec {
  const { origin, host, path } = splitUrl(instance);
  const apiPath = splitUrl(spec.base_url ?? '').path;
  const root = origin + (path.endsWith(apiPath) ? path.slice(0, path.length - apiPath.length) : path);
  const home = originOf(spec);
  const moved = withUrls(spec, (url) => (splitUrl(url).origin === home ? root + url.slice(home.length) : url));
  // The vendor's other hosts go too: a key for one instance is nothing that they should see.
  return { ...moved, base_url: root + apiPath, hosts: [normalHost(host) ?? host] };
}
