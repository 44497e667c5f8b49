import { Refusal } from '../../core/refusal.ts';
import type { Contents, HttpOperation } from '../documents/compiled.ts';
import { lineOf } from '../documents/prose.ts';
import { resolved } from '../documents/schemas/references.ts';
import { swaggerServers } from '../documents/swagger.ts';
import { type JsonObject, listOf, objectOf, textOf } from '../json.ts';
import { fromSwagger, withOneKey } from './schemes.ts';
import { isPlaceholder, LeftOut, rawOperationsOf, urlOf } from './servers.ts';
import { signInOf } from './sign-in.ts';

/** A spec as a file would have it, less its label and its document. */
export interface Draft {
  title: string;
  spec: JsonObject;
}

/** They keep the files of others, and serve no API of theirs. */
const FILE_HOSTS = /(^|\.)(githubusercontent\.com|github\.io|jsdelivr\.net|unpkg\.com)$/;
const LOOPBACK = /^(localhost|127\.[\d.]+|0\.0\.0\.0|\[::1\])$/;
const WHO_AM_I = /^(\/(api|v\d+))*(\/users?\/(me|current|self)|\/(user|me|myself|whoami))\/?$/;
const NAMES = ['login', 'username', 'email', 'name'];

const ADDRESS = {
  label: 'Server address',
  instance: true,
  hint: 'The document does not say where the API runs. Give the address that its paths start at.',
};
const UNSTATED_KEY = {
  fields: {
    key: {
      label: 'API key',
      secret: true,
      optional: true,
      hint: 'The document names no sign-in. A key is sent as a bearer token.',
    },
  },
  headers: [{ name: 'Authorization', format: 'Bearer {key}' }],
};

/** From a Swagger 2 or OpenAPI 3 document that is served at `address`. What it does not say is left for the owner to type. */
export function draftOf(given: JsonObject, contents: Contents, address: URL): Draft {
  const operations = contents.operations as HttpOperation[];
  if (operations.length === 0) throw new Refusal('invalid', 'That API document has no operations.');
  const isSwagger = contents.format === 'swagger';
  const base = serverOf(isSwagger ? swaggerServers(given, {}) : listOf(given.servers), address);
  const signIn = draftSignIn(withOneKey(isSwagger ? fromSwagger(given) : given), operations, base ?? address);
  const spec = {
    about: `${operations.length} ${operations.length === 1 ? 'operation' : 'operations'}, from the document at ${address.host}.`,
    ...signIn,
    ...(base
      ? { hosts: [base.host], base_url: base.origin + base.pathname.replace(/\/+$/, '') }
      : { fields: { server_address: ADDRESS, ...objectOf(signIn.fields) } }),
    check: signIn === UNSTATED_KEY || !(signIn.fields ?? signIn.oauth) ? undefined : checkOf(given, operations),
  };
  return { title: lineOf(objectOf(given.info).title, 60).replace(/\p{C}/gu, ''), spec };
}

/** The one that serves the document, else the first that is a real address. */
function serverOf(servers: unknown[], address: URL): URL | undefined {
  const written = (servers.length > 0 ? servers.map(urlOf) : ['/']).filter((url) => !/[{}]/.test(url));
  const urls = written.flatMap((url) => URL.parse(url, address.href) ?? []).filter((url) => /^https?:$/.test(url.protocol));
  const home = urls.find(({ host, hostname }) => host === address.host && !FILE_HOSTS.test(hostname));
  if (home) return new URL(address.origin + home.pathname);
  const real = urls.filter(({ hostname }) => !FILE_HOSTS.test(hostname) && isReal(hostname, address));
  return real.find(({ protocol }) => protocol === 'https:') ?? real[0];
}

/** A document from elsewhere that names the loopback means its author's machine. */
function isReal(hostname: string, address: URL): boolean {
  return hostname === address.hostname || !(isPlaceholder(hostname) || LOOPBACK.test(hostname));
}

function draftSignIn(root: JsonObject, operations: HttpOperation[], base: URL): JsonObject {
  const parameters = operations.flatMap((operation) => operation.parameters.map(({ name }) => name));
  const usable = (url: string): string | undefined => {
    const whole = url && !/[{}]/.test(url) ? URL.parse(url, base.href) : null;
    return whole && isReal(whole.hostname, base) ? whole.href : undefined;
  };
  try {
    return signInOf(root, rawOperationsOf(root), parameters, usable);
  } catch (error) {
    if (!(error instanceof LeftOut)) throw error;
    if (Object.keys(objectOf(objectOf(root.components).securitySchemes)).length === 0) return UNSTATED_KEY;
    throw new Refusal(
      'invalid',
      'That API’s document names only sign-ins that I can’t make, such as a cookie or a signature. It needs a spec that someone writes.',
    );
  }
}

/** The operation that says whose key it is, where the API has one at a usual path. */
function checkOf(root: JsonObject, operations: HttpOperation[]): JsonObject | undefined {
  const asksWho = ({ method, path, parameters }: HttpOperation): boolean =>
    method === 'GET' && WHO_AM_I.test(path) && !parameters.some(({ required }) => required);
  const operation = operations.find(asksWho);
  if (!operation) return undefined;
  const { responses } = objectOf(resolved(root, objectOf(root.paths)[operation.path])?.get);
  const response = resolved(root, objectOf(responses)['200']);
  const schema = resolved(root, response?.schema ?? objectOf(objectOf(response?.content)['application/json']).schema);
  const has = (name: string): boolean => textOf(resolved(root, objectOf(schema?.properties)[name])?.type) !== '';
  // A key may be good, and still not be allowed to read its own user.
  return { tool: operation.name, label: NAMES.find(has), id: ['id'].find(has), may_be_forbidden: true };
}
