import { Refusal } from '../../core/refusal.ts';
import { own } from '../json.ts';
import { keyOf, wordsOf } from '../names.ts';
import { normalHost, slotsOf, splitUrl } from './address.ts';
import type { Alias, Spec } from './spec.ts';

type Fields = Readonly<Record<string, string>>;

/** What the configuration may change of an app, under `apps.<name>`. */
export interface AppOverride {
  base_url?: string;
  authorize_url?: string;
  token_url?: string;
  revoke_url?: string;
}

const OAUTH_URLS = ['authorize_url', 'token_url', 'revoke_url'] as const;

function withUrls(spec: Spec, change: (url: string) => string): Spec {
  const changed = { ...spec };
  for (const key of ['token', 'openapi', 'graphql', 'mcp'] as const) {
    const part = spec[key];
    if (part) Object.assign(changed, { [key]: { ...part, url: change(part.url) } });
  }
  if (spec.help) changed.help = change(spec.help);
  for (const key of OAUTH_URLS) {
    if (changed.oauth?.[key]) changed.oauth = { ...changed.oauth, [key]: change(changed.oauth[key]) };
  }
  return changed;
}

/** Empty for an app that is nowhere until its owner names an instance. */
function originOf(spec: Spec): string {
  const { origin } = splitUrl(spec.base_url ?? spec.graphql?.url ?? spec.mcp?.url ?? '');
  return origin || (instanceField(spec) ? '' : `https://${spec.hosts[0]}`);
}

/** A URL that is only a path counts from the origin of `base_url`, or else from the first host. */
export function withAbsoluteUrls(spec: Spec): Spec {
  return withUrls(spec, (url) => (url.startsWith('/') ? originOf(spec) + url : url));
}

/** The spec as the operator has set it up: at their own instance, or with their own sign-in. */
export function withOverride(spec: Spec, override: AppOverride): Spec {
  const moved = override.base_url ? atInstance(spec, override.base_url) : { ...spec };
  for (const key of OAUTH_URLS) {
    if (moved.oauth && override[key]) moved.oauth = { ...moved.oauth, [key]: override[key] };
  }
  return instanceField(spec) ? { ...moved, written: spec } : moved;
}

/** The name of the field in which an owner names their own instance, if the spec has one. */
export function instanceField(spec: Spec): string | undefined {
  return Object.keys(spec.fields).find((name) => spec.fields[name]?.instance);
}

/** The instance that the account's owner named, if they named one. */
export function ownInstance(spec: Spec, fields: Fields): string | undefined {
  return own(fields, instanceField(spec) ?? '');
}

/** Where an account is that names no instance: at the operator's, or else the vendor's. */
export function usualInstance(spec: Spec): string | undefined {
  return spec.base_url && rootOf(spec.written ?? spec, spec.base_url);
}

/** The spec for one account. Nothing that the operator set for their instance holds at an owner's. */
export function specAt(spec: Spec, fields: Fields): Spec {
  const instance = ownInstance(spec, fields);
  return instance ? atInstance(spec.written ?? spec, instance) : spec;
}

/** `instance` may be given with the API's own path (`/api/v1`) or without it. */
function rootOf(spec: Spec, instance: string): string {
  const { origin, path } = splitUrl(instance);
  const apiPath = splitUrl(spec.base_url ?? '').path;
  return origin + (path.endsWith(apiPath) ? path.slice(0, path.length - apiPath.length) : path);
}

function atInstance(spec: Spec, instance: string): Spec {
  const [root, home, { host }] = [rootOf(spec, instance), originOf(spec), splitUrl(instance)];
  const moved = withUrls(spec, (url) => (splitUrl(url).origin === home ? root + url.slice(home.length) : url));
  // The vendor's other hosts go too: a key for one instance is nothing that they should see.
  const typed = spec.hosts.filter((format) => slotsOf(format).some((name) => format === `{${name}}`));
  return { ...moved, base_url: root + splitUrl(spec.base_url ?? '').path, hosts: [normalHost(host) ?? host, ...typed] };
}

/** An address as people type or paste it, in the one spelling that is stored. The egress decides whether it may be reached. */
export function instanceIn(spec: Spec, typed: string, label: string): string {
  const url = /[\s\\]/.test(typed) ? null : URL.parse(/^[a-z][a-z\d+.-]*:\/\//i.test(typed) ? typed : `https://${typed}`);
  const host = url && /^https?:$/.test(url.protocol) && !/[{}]/.test(url.host) && normalHost(url.host);
  if (!url || !host)
    throw new Refusal('invalid', `${label} must be a web address, such as example.org or example.org:8443/path.`);
  if (url.username || url.password) throw new Refusal('invalid', `${label} must hold no user name or password.`);
  const written = spec.written ?? spec;
  const address = `${url.protocol}//${host}${splitUrl(url.pathname.replace(/\/{2,}/g, '/')).path}`;
  // The page on which the key was made is the one that the owner is likely to have open.
  const help = splitUrl(written.help ?? '');
  const isHelp = help.origin === originOf(written) && help.path && address.endsWith(help.path);
  return rootOf(written, isHelp ? address.slice(0, -help.path.length) : address);
}

/** As a person would say it: with no `https://`. */
export function shortAddress(instance: string): string {
  return instance.replace(/^https?:\/\//, '');
}

/** Its label, and then its other names. */
export function namesOf({ label, aliases = [] }: { label: string; aliases?: readonly Alias[] }): string[] {
  return [label, ...aliases.map(({ name }) => name)];
}

/** The first of the app's other names that the text has. */
export function aliasIn(spec: Spec, text: string): Alias | undefined {
  const said = ` ${wordsOf(text).join(' ')} `;
  return spec.aliases.find(({ name }) => [wordsOf(name).join(' '), keyOf(name)].some((each) => said.includes(` ${each} `)));
}

/** Whether an account could be meant by that name. One with no address of its own means any instance but the vendor's. */
export function fitsAlias(spec: Spec, fields: Fields, { instance }: Alias): boolean {
  const at = ownInstance(spec, fields) ?? usualInstance(spec);
  return instance ? at === instance : at !== usualInstance(spec.written ?? spec);
}
