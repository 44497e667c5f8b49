import { type JsonObject, listOf, objectOf, textOf } from '../json.ts';
import { LeftOut } from './servers.ts';

/** The whole URL, if a secret may be sent there. */
type Usable = (url: string) => string | undefined;

const CREDENTIAL = /key|token|secret|passw|auth|signature|credential|session|app_?id|client_?id/i;

/** A security requirement: the schemes that go together, each with its scopes. */
type Requirement = Record<string, unknown>;

interface KeyMethod {
  fields: Record<string, { label: string; secret?: true; optional?: true }>;
  headers?: { name: string; format: string }[];
  query?: { name: string; format: string }[];
  basic?: { username: string; password: string };
  token?: { url: string; form: Record<string, string> };
}

/** What OpenAPI has no place for, by the host of a provider's sign-in page. */
const OAUTH_HABITS: Record<string, JsonObject> = {
  'accounts.google.com': {
    authorize_params: { access_type: 'offline', prompt: 'consent' },
    revoke_url: 'https://oauth2.googleapis.com/revoke',
  },
};

/** The keys of a spec that say how to sign in, from an OpenAPI 3 document's security schemes. */
export function signInOf(root: JsonObject, operations: JsonObject[], parameters: string[], usable: Usable): JsonObject {
  const schemes = objectOf(objectOf(root.components).securitySchemes);
  if (Object.keys(schemes).length === 0) return keyless(root, operations, parameters);
  const choices = operations.map(({ security }) => listOf(security ?? root.security).map(objectOf));
  const stated = choices.flat().filter((requirement) => Object.keys(requirement).length > 0);
  const known = stated.map(Object.keys).filter((group) => group.every((id) => Object.hasOwn(schemes, id)));
  const groups = stated.length > 0 ? known : Object.keys(schemes).map((name) => [name]);
  const wanted = byFrequency(groups.map((group) => JSON.stringify(group))).map((group) => JSON.parse(group) as string[]);

  const key = wanted.map((group) => keyMethod(group, schemes, choices, usable)).find(Boolean);
  const oauth = wanted
    .flat()
    .map((name) => oauthMethod(name, objectOf(schemes[name]), choices, usable))
    .find(Boolean);
  if (!key && !oauth) throw new LeftOut('its only sign-in is one that the egress does not make');
  return { ...key, oauth };
}

/** Many documents state no scheme although their API wants a key, which would then be typed into the chat as a parameter. */
function keyless({ info }: JsonObject, operations: JsonObject[], parameters: string[]): JsonObject {
  const refuses = operations.some(({ responses }) => '401' in objectOf(responses) || '403' in objectOf(responses));
  const writes = operations.some(({ method }) => method !== 'get');
  const words = [textOf(objectOf(info).description), ...parameters];
  if (refuses || writes || words.some((word) => CREDENTIAL.test(word)))
    throw new LeftOut('it states no sign-in, and seems to need one');
  return {};
}

function byFrequency(items: string[]): string[] {
  const counts = new Map<string, number>();
  for (const item of items) counts.set(item, (counts.get(item) ?? 0) + 1);
  return [...counts].sort(([, one], [, other]) => other - one).map(([item]) => item);
}

function keyMethod(group: string[], schemes: JsonObject, choices: Requirement[][], usable: Usable): KeyMethod | undefined {
  const method: KeyMethod = { fields: {} };
  const header = (name: string, format: string): void => {
    method.headers = [...(method.headers ?? []), { name, format }];
  };
  // Documents often give keys that go together as alternatives, and a tool takes none of them as a parameter.
  const isKey = (id: string): boolean => objectOf(schemes[id]).type === 'apiKey' && objectOf(schemes[id]).in !== 'cookie';
  const nameOf = (id: string): string => textOf(objectOf(schemes[id]).name).toLowerCase();
  const ids = [...group];
  for (const id of group.every(isKey) ? Object.keys(schemes).filter(isKey) : []) {
    if (!ids.some((other) => nameOf(other) === nameOf(id))) ids.push(id);
  }
  for (const [position, id] of ids.entries()) {
    const optional = position >= group.length || undefined;
    const scheme = objectOf(schemes[id]);
    const [field, name] = [position === 0 ? 'key' : `key_${position + 1}`, textOf(scheme.name)];
    const kind = [scheme.type, scheme.in, scheme.scheme].map(textOf).filter(Boolean).join(' ').toLowerCase();
    const tokenUrl = usable(textOf(objectOf(objectOf(scheme.flows).clientCredentials).tokenUrl));
    // Amazon gives its request signatures as a key in a header.
    if (id === 'hmac') return undefined;
    if (kind === 'apikey header' && !scheme.prefix) {
      const whole = /^authorization$/i.test(name);
      method.fields[field] = {
        label: whole ? 'Authorization header (with any prefix, such as Bearer)' : `Key (${name})`,
        secret: true,
        optional,
      };
      header(name, `{${field}}`);
    } else if (kind === 'apikey query') {
      method.fields[field] = { label: `Key (${name})`, secret: true, optional };
      method.query = [...(method.query ?? []), { name, format: `{${field}}` }];
    } else if (kind === 'http bearer' || kind === 'apikey header') {
      method.fields[field] = { label: 'Access token', secret: true };
      header('Authorization', `${kind === 'http bearer' ? 'Bearer' : textOf(scheme.prefix)} {${field}}`);
    } else if (kind === 'http basic') {
      // Many services take their key as the user name, so that is sealed too.
      method.fields.username = { label: 'User name or key', secret: true };
      method.fields.password = { label: 'Password', secret: true, optional: true };
      method.basic = { username: '{username}', password: '{password}' };
    } else if (tokenUrl) {
      const scope = scopesFor(id, choices).join(' ');
      method.fields.app_id = { label: 'Client ID' };
      method.fields.app_secret = { label: 'Client secret', secret: true };
      const form = { grant_type: 'client_credentials', client_id: '{app_id}', client_secret: '{app_secret}' };
      method.token = { url: tokenUrl, form: scope ? { ...form, scope } : form };
      header('Authorization', 'Bearer {token}');
    } else return undefined;
  }
  const placed = [...(method.headers ?? []).map(({ name }) => name.toLowerCase()), ...(method.basic ? ['authorization'] : [])];
  return new Set(placed).size === placed.length ? method : undefined;
}

function oauthMethod(id: string, { flows }: JsonObject, choices: Requirement[][], usable: Usable): JsonObject | undefined {
  const { authorizationUrl, tokenUrl } = objectOf(objectOf(flows).authorizationCode);
  const [authorize_url, token_url] = [usable(textOf(authorizationUrl)), usable(textOf(tokenUrl))];
  if (!authorize_url || !token_url) return undefined;
  return {
    authorize_url,
    token_url,
    scopes: scopesFor(id, choices),
    ...OAUTH_HABITS[new URL(authorize_url).host],
  };
}

/** Few scopes that between them allow every operation: each round takes those that allow most of the rest. */
function scopesFor(id: string, choices: Requirement[][]): string[] {
  const scopes = new Set<string>();
  let left = choices.map((choice) => choice.filter((one) => id in one).map((one) => listOf(one[id]).map(textOf)));
  for (;;) {
    left = left.filter((ways) => ways.length > 0 && !ways.some((way) => way.every((scope) => scopes.has(scope))));
    const [best] = byFrequency(left.flat().map((way) => JSON.stringify(way)));
    if (!best) return [...scopes].filter(Boolean).sort();
    for (const scope of JSON.parse(best) as string[]) scopes.add(scope);
  }
}
