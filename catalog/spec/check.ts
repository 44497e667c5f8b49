import { closest, distance } from 'fastest-levenshtein';
import type * as z from 'zod';
import type { Limits } from '../../core/limits.ts';
import { Refusal } from '../../core/refusal.ts';
import { knownKeys, wrongValue } from '../../core/validation/issues.ts';
import type { Path } from '../../core/validation/yaml-path.ts';
import { own } from '../json.ts';
import { checkAppHost, secretUrlsOf, slotsOf, splitUrl } from './address.ts';
import { instanceField, withAbsoluteUrls } from './instance.ts';
import type { Spec } from './spec.ts';
import { parseSpecYaml } from './yaml.ts';

export interface SpecRules {
  limits: Limits;
  /** Domains where agent-written code runs. */
  appDomains: readonly string[];
}

type Mistake = [path: Path, message: string];

const MISTAKES_SHOWN = 5;

/** `readSpec`, with a schema from `specSchemaWith`. */
export function checkedSpec(source: string, specSchema: z.ZodType<Spec>, { limits, appDomains }: SpecRules): Spec {
  if (Buffer.byteLength(source) > limits.spec_bytes) {
    throw new Refusal('too_large', `The spec has more than ${limits.spec_bytes} bytes (limits.spec_bytes).`);
  }
  const { value, place } = parseSpecYaml(source, limits.nesting);
  const refusal = (mistakes: Mistake[]): Refusal => {
    const lines = mistakes.slice(0, MISTAKES_SHOWN).map(([path, message]) => `${place(path)} ${message}.`);
    return new Refusal('invalid', lines.join('\n'));
  };

  const result = specSchema.safeParse(value, { error: explain });
  if (!result.success) {
    const pathOf = (issue: z.core.$ZodIssue): Path => [
      ...issue.path,
      ...(issue.code === 'unrecognized_keys' ? issue.keys.slice(0, 1) : []),
    ];
    throw refusal(result.error.issues.map((issue) => [pathOf(issue), issue.message]));
  }
  const spec = withAbsoluteUrls(result.data);
  if (spec.mcp && spec.hosts.length === 0) spec.hosts = [splitUrl(spec.mcp.url).host];
  for (const [position, host] of spec.hosts.entries()) {
    checkAppHost(host, appDomains, () => place(['hosts', position]));
  }
  for (const [path, url] of secretUrlsOf(spec)) checkAppHost(splitUrl(url).host, appDomains, () => place(path));
  const mistakes = [...addressMistakes(spec), ...formatMistakes(spec), ...instanceMistakes(spec), ...clashes(spec)];
  if (mistakes.length > 0) throw refusal(mistakes);
  return spec;
}

const SHAPES: Record<string, string> = {
  string: 'text',
  array: 'a list',
  object: 'a section of keys',
  record: 'a section of keys',
};

function explain(issue: z.core.$ZodRawIssue): string | undefined {
  if (issue.code === 'invalid_key') return 'must be named with letters, digits, dashes and underscores, starting with a letter';
  if (issue.code !== 'unrecognized_keys') return wrongValue(issue, SHAPES);
  const [key, known] = [(issue.keys[0] ?? '').toLowerCase().slice(0, 50), knownKeys(issue)];
  const nearest = closest(key, known);
  return `is not a key here. ${distance(key, nearest) <= 3 ? `The nearest is ${nearest}` : `The keys are ${known.join(', ')}`}`;
}

function* addressMistakes(spec: Spec): Iterable<Mistake> {
  if (spec.hosts.length === 0 && !instanceField(spec) && !spec.coming_soon && !spec.prefer_skill) {
    yield [['hosts'], 'needs one host at least, such as api.example.org'];
    return;
  }
  const urls = secretUrlsOf(spec);
  for (const [path, address] of [...spec.hosts.map((host, position): Mistake => [['hosts', position], host]), ...urls]) {
    for (const name of slotsOf(address)) {
      const field = own(spec.fields, name);
      if (!field) yield [path, `names {${name}}, which is not under fields`];
      else if (field.secret) yield [path, `names the secret {${name}}. An address holds plain fields only`];
      else if (field.optional && path[0] !== 'hosts') yield [path, `names {${name}}, so that field cannot be optional`];
    }
  }
  for (const [path, url] of urls.filter(([[key]]) => key === 'base_url' || key === 'graphql' || key === 'mcp')) {
    const { host } = splitUrl(url);
    if (!spec.hosts.includes(host)) yield [path, `is on ${host}, which is not under hosts`];
  }
}

function* instanceMistakes(spec: Spec): Iterable<Mistake> {
  const [first, second] = Object.entries(spec.fields).filter(([, { instance }]) => instance);
  if (second) yield [['fields', second[0], 'instance'], 'is set on a second field, and an account has one instance'];
  if (first?.[1].secret) yield [['fields', first[0], 'instance'], 'cannot be secret: an address is shown to its owner'];
  if (first && (spec.graphql ?? spec.mcp)) yield [['fields', first[0], 'instance'], 'cannot stand beside graphql or mcp'];
  if (first && slotsOf(spec.base_url ?? '').length > 0) yield [['base_url'], 'cannot name a field where one takes an instance'];
  for (const [position, { instance }] of spec.aliases.entries()) {
    if (instance && !first) yield [['aliases', position, 'instance'], 'needs a field with instance: true'];
  }
}

function* formatMistakes(spec: Spec): Iterable<Mistake> {
  const formats: Mistake[] = [
    ...spec.headers.map(({ format }, position): Mistake => [['headers', position, 'format'], format]),
    ...spec.query.map(({ format }, position): Mistake => [['query', position, 'format'], format]),
    ...Object.entries(spec.basic ?? {}).map(([key, format]): Mistake => [['basic', key], format]),
    ...Object.entries(spec.token?.form ?? {}).map(([key, format]): Mistake => [['token', 'form', key], format]),
    ...(spec.oauth?.headers ?? []).map(({ format }, position): Mistake => [['oauth', 'headers', position, 'format'], format]),
  ];
  for (const [path, format] of formats) {
    const hasToken = path[0] === 'oauth' || (path[0] !== 'token' && (spec.token ?? spec.oauth) !== undefined);
    for (const name of slotsOf(format)) {
      if (own(spec.fields, name) || (name === 'token' && hasToken)) continue;
      const exchange = name === 'token' && !spec.token ? ', and the spec has no token exchange' : '';
      yield [path, `names {${name}}, which is not under fields${exchange}`];
    }
  }
}

function* clashes(spec: Spec): Iterable<Mistake> {
  const [first, second] = (['openapi', 'discovery', 'graphql', 'mcp'] as const).filter((key) => spec[key]);
  if (second) yield [[second], `cannot stand beside ${first}: a spec has one document`];
  if (spec.mcp && spec.operations) yield [['operations'], 'cannot stand beside mcp: the server lists its own tools'];
  if (spec.token && spec.fields.token) yield [['fields', 'token'], 'needs another name: {token} is what the exchange gives'];
  const placed = new Set(spec.basic ? ['authorization'] : []);
  for (const [position, { name }] of spec.headers.entries()) {
    if (placed.has(name.toLowerCase())) yield [['headers', position, 'name'], `sets ${name} a second time`];
    placed.add(name.toLowerCase());
  }
  const variables = new Set<string | undefined>();
  for (const [name, { variable }] of Object.entries(spec.fields)) {
    if (variable && variables.has(variable)) yield [['fields', name, 'variable'], "is another field's too"];
    variables.add(variable);
  }
}
