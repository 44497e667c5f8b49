import { isObject, type JsonObject, listOf, objectOf, textOf } from '../json.ts';
import { isJsonType, readBody } from './bodies.ts';
import type { Body, Contents, HttpOperation, Parameter, Server } from './compiled.ts';
import { snakeOf, withDistinctNames } from './naming.ts';
import { firstSentence, lineOf } from './prose.ts';
import { flattened, membersOf } from './schemas/composition.ts';
import { resolved } from './schemas/references.ts';
import { scalarRules } from './schemas/scalars.ts';
import { SchemaReader } from './schemas/schemas.ts';
import { swaggerBody, swaggerParameter, swaggerServers } from './swagger.ts';

/** The last two are WebDAV's. */
const METHODS = ['get', 'put', 'post', 'delete', 'options', 'head', 'patch', 'trace', 'propfind', 'report'];
const PLACES = ['path', 'query', 'header', 'cookie'];
const LONGEST_URL = 2000;
const CREDENTIAL_NAME = /^((access|oauth|auth)[_-]?)?token$|^(x-)?api[_-]?key$/i;

/** `{+name}` is Google's way to say that a value keeps its slashes, and `{name+}` Amazon's. */
export const PATH_SLOT = /\{(\+?)([^{}+]+)(\+?)\}/g;

interface Place {
  path: string;
  method: string;
  item: JsonObject;
  operation: JsonObject;
  /** The path's and the operation's, resolved. */
  parameters: JsonObject[];
}

/** Swagger 2, or OpenAPI 3.0 or 3.1. The document never has to be valid. */
export function readOpenApi(root: JsonObject): Contents {
  const places: Place[] = [];
  const skipped: string[] = [];
  for (const [path, entry] of Object.entries(objectOf(root.paths))) {
    if (path.startsWith('x-') || !isObject(entry)) continue;
    const target = resolved(root, entry);
    if (!target) skipped.push(`${path}: ${unfollowed(entry.$ref).slice(0, -1)}`);
    const item = { ...target, ...entry };
    for (const method of METHODS.filter((key) => item[key] !== undefined)) {
      const operation = resolved(root, item[method]);
      if (operation)
        places.push({ path, method: method.toUpperCase(), item, operation, parameters: parametersOf(root, item, operation) });
      else skipped.push(`${method.toUpperCase()} ${path}: it is no operation`);
    }
  }
  const reader = new OperationReader(root, places);
  const operations = places.flatMap((place) => {
    try {
      return [reader.read(place)];
    } catch (error) {
      skipped.push(`${place.method} ${place.path.slice(0, 200)}: ${(error as Error).message}`);
      return [];
    }
  });
  const format = root.swagger === undefined ? 'openapi' : 'swagger';
  const definitions = reader.schemas.definitions();
  const { lost, unchecked } = reader.schemas;
  const losses = [
    ...reader.losses,
    ...Array.from(lost, (reference) => `A schema is not checked: ${unfollowed(reference)}`),
    ...(unchecked.size > 0 ? [`Only the service checks these keywords: ${[...unchecked].sort().join(', ')}.`] : []),
  ];
  return { format, operations: withDistinctNames(operations), definitions, skipped, losses };
}

function unfollowed(reference: unknown): string {
  const [file] = textOf(reference).split('#');
  const cure = file ? ' To follow it, list that file and its digest under openapi.files.' : '';
  return `its $ref ${lineOf(reference, 200)} leads to nothing.${cure}`;
}

function keyOf(parameter: JsonObject): string {
  return `${textOf(parameter.in)} ${parameter.in === 'header' ? textOf(parameter.name).toLowerCase() : textOf(parameter.name)}`;
}

function parametersOf(root: JsonObject, item: JsonObject, operation: JsonObject): JsonObject[] {
  const all = [...listOf(item.parameters), ...listOf(operation.parameters)].map((parameter) => resolved(root, parameter) ?? {});
  const named = all.filter((parameter) => textOf(parameter.name) || parameter.in === 'body');
  return [...new Map(named.map((parameter) => [keyOf(parameter), parameter])).values()];
}

/** The parameters that carry the key: those of a security scheme, and a `token` that most operations list, as Slack's do. */
function signInKeys(root: JsonObject, places: Place[]): Set<string> {
  const schemes = Object.values(objectOf(root.securityDefinitions ?? objectOf(root.components).securitySchemes)).map(objectOf);
  const keys = new Set(schemes.filter(({ type }) => type === 'apiKey').map(keyOf));
  const likely = places.flatMap(({ parameters }) =>
    parameters.filter((one) => one.in !== 'path' && CREDENTIAL_NAME.test(textOf(one.name))),
  );
  const uses = new Map<unknown, number>();
  for (const { name } of likely) uses.set(name, (uses.get(name) ?? 0) + 1);
  for (const parameter of likely) {
    const count = uses.get(parameter.name) ?? 0;
    if (count > places.length / 2 && (count > 1 || /auth/i.test(textOf(parameter.description)))) keys.add(keyOf(parameter));
  }
  return keys;
}

class OperationReader {
  readonly schemas: SchemaReader;
  readonly losses: string[] = [];
  readonly #root: JsonObject;
  readonly #swagger: boolean;
  readonly #signIn: Set<string>;
  readonly #servers: Server[];
  readonly #parameters = new Map<JsonObject, Parameter>();

  constructor(root: JsonObject, places: Place[]) {
    this.schemas = new SchemaReader(root);
    this.#root = root;
    this.#swagger = root.swagger !== undefined;
    this.#signIn = signInKeys(root, places);
    this.#servers = serversOf(root.servers);
  }

  read({ path, method, item, operation, parameters }: Place): HttpOperation {
    if (path.length > LONGEST_URL) throw new Error(`its path has more than ${LONGEST_URL} characters`);
    const root = this.#root;
    const id = textOf(operation.operationId);
    const description = lineOf(operation.description ?? item.description, 400);
    const own = [operation.servers, item.servers].map(serversOf).find((servers) => servers.length > 0);

    const inPath = new Set(Array.from(path.replace(/#.*/s, '').matchAll(PATH_SLOT), (slot) => slot[2]));
    const declared = new Map(
      parameters.filter((parameter) => parameter.in === 'path').map((parameter) => [parameter.name, parameter]),
    );
    const placed = [
      ...Array.from(inPath, (name) => declared.get(name) ?? { name, in: 'path', schema: { type: 'string' } }),
      ...parameters.filter((parameter) => parameter.in !== 'path' && PLACES.includes(textOf(parameter.in))),
    ];
    const requestBody = this.#swagger
      ? swaggerBody(
          root,
          operation,
          parameters.filter((parameter) => !this.#signIn.has(keyOf(parameter))),
        )
      : resolved(root, operation.requestBody);
    const loses = (what: string): unknown => this.losses.push(`${method} ${path.slice(0, 200)} goes without ${what}`);
    for (const given of [...listOf(item.parameters), ...listOf(operation.parameters)].filter(isObject)) {
      const { name, in: place } = resolved(root, given) ?? {};
      if (given.$ref && !resolved(root, given)) loses(`a parameter: ${unfollowed(given.$ref)}`);
      else if (place !== 'body' && !(textOf(name) && [...PLACES, 'formData'].includes(textOf(place))))
        loses(`the parameter ${lineOf(name, 100) || 'with no name'}, which has no place that a request has.`);
    }
    if (objectOf(operation.requestBody).$ref && !requestBody)
      loses(`its body: ${unfollowed(objectOf(operation.requestBody).$ref)}`);

    return {
      kind: 'http',
      name: snakeOf(id) || snakeOf(`${method.toLowerCase()} ${path}`),
      id,
      method,
      path,
      summary: lineOf(operation.summary, 200) || firstSentence(description) || lineOf(item.summary, 200) || `${method} ${path}`,
      description,
      tags: listOf(operation.tags)
        .slice(0, 10)
        .map((tag) => lineOf(tag, 100)),
      deprecated: operation.deprecated === true,
      servers: own ?? (this.#swagger ? serversOf(swaggerServers(root, operation)) : this.#servers),
      ownServers: own !== undefined,
      parameters: placed.map((parameter) => this.#parameter(parameter)),
      body: requestBody && this.#body(method, requestBody, loses),
      accept: this.#accept(operation),
      uploadPath: textOf(operation['x-upload-path']) || undefined,
    };
  }

  /** Some documents give every GET an empty or a form body that it never reads. */
  #body(method: string, requestBody: JsonObject, loses: (what: string) => unknown): Body | undefined {
    const offers = Object.entries(objectOf(requestBody.content));
    const filled = offers.filter(([, media]) =>
      membersOf(this.#root, objectOf(objectOf(media).schema)).some(
        ({ type, properties }) => (type !== undefined && type !== 'object') || Object.keys(objectOf(properties)).length > 0,
      ),
    );
    const isSent = requestBody.required === true || filled.some(([mediaType]) => isJsonType(mediaType));
    if (method === 'GET' ? isSent : method !== 'HEAD') return readBody(this.#root, requestBody, this.schemas);
    if (filled.length > 0) loses('its body.');
    return undefined;
  }

  #parameter(given: JsonObject): Parameter {
    const known = this.#parameters.get(given);
    if (known) return known;
    const raw = this.#swagger ? swaggerParameter(given) : given;
    const place = raw.in as Parameter['in'];
    const [mediaType = '', media] = Object.entries(objectOf(raw.content))[0] ?? [];
    const rawSchema = raw.schema ?? objectOf(media).schema;
    const style = isJsonType(mediaType)
      ? 'json'
      : textOf(raw.style) || (place === 'path' || place === 'header' ? 'simple' : 'form');
    const required = place === 'path' || raw.required === true;
    const description = lineOf(raw.description, 300);
    const rules = scalarRules(flattened(this.#root, rawSchema));
    const choices = listOf(rules.enum);
    const usual = rules.default ?? (required && choices.length === 1 ? choices[0] : undefined);
    const parameter: Parameter = {
      name: textOf(raw.name),
      in: place,
      required,
      style,
      explode: Boolean(raw.explode ?? style === 'form'),
      allowReserved: raw.allowReserved === true,
      schema: { ...this.schemas.read(rawSchema), ...(description && { description }) },
      // A header's default is most often a version, which the service insists on although its document does not.
      fallback: (required || place === 'header') && usual !== '' ? usual : undefined,
      signsIn: this.#signIn.has(keyOf(raw)),
    };
    this.#parameters.set(given, parameter);
    return parameter;
  }

  /** JSON, where a success can be had as that. */
  #accept(operation: JsonObject): string | undefined {
    const responses = objectOf(operation.responses);
    const successes = Object.keys(responses).filter((status) => status.startsWith('2'));
    const types = this.#swagger
      ? listOf(operation.produces ?? this.#root.produces).map(textOf)
      : successes.flatMap((status) => Object.keys(objectOf(resolved(this.#root, responses[status])?.content)));
    return types.includes('application/json')
      ? 'application/json'
      : types.find((type) => isJsonType(type) && /^[ -~]+$/.test(type));
  }
}

function serversOf(list: unknown): Server[] {
  const servers = listOf(list)
    .map(objectOf)
    .filter(({ url }) => typeof url === 'string' && url.length <= LONGEST_URL);
  return servers.map(({ url, variables }) => {
    const defaults = Object.entries(objectOf(variables)).map(([name, variable]) => [name, objectOf(variable).default]);
    const usable = defaults.filter(([, value]) => typeof value === 'string' || typeof value === 'number');
    return { url: textOf(url).trim(), defaults: Object.fromEntries(usable.map(([name, value]) => [name, String(value)])) };
  });
}
