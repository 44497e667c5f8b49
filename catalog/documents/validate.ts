import SwaggerParser from '@apidevtools/swagger-parser';
import type { JsonObject } from '../json.ts';
import { lineOf } from './prose.ts';

const MOST_SHOWN = 10;
/** By default it would read the file, or fetch the address, that a `$ref` names. The bot follows neither. */
const INSIDE_ONLY = { external: false, file: false, http: false } as const;
/** Each schema is checked where it is defined. To check it at every use as well takes exponential time. */
const IN_A_SCHEMA = /\/(properties|additionalProperties|items|allOf|anyOf|oneOf|not|schema)(\/|$)/;

type Document = Parameters<typeof SwaggerParser.validate>[1];

/** What the validator of JSON Schema says of one place. */
interface Detail {
  instancePath: string;
  message: string;
  params: { additionalProperty?: string; unevaluatedProperty?: string; missingProperty?: string };
}

/** Where a Swagger or OpenAPI document breaks its standard. */
export async function violationsOf(root: JsonObject): Promise<string[]> {
  const check = (options: SwaggerParser.Options): Promise<string[]> =>
    SwaggerParser.validate(structuredClone(root) as unknown as Document, { ...options, resolve: INSIDE_ONLY }).then(
      () => [],
      linesOf,
    );
  const dereference = { excludedPathMatcher: (path: string): boolean => IN_A_SCHEMA.test(path) };
  const found = new Set([
    ...(await check({ validate: { schema: false } })),
    ...(await check({ validate: { spec: false }, dereference })),
  ]);
  const shown = [...found].slice(0, MOST_SHOWN).map((line) => `The API document breaks its standard: ${lineOf(line, 300)}`);
  return found.size > MOST_SHOWN
    ? [...shown, `The API document breaks its standard in ${found.size - MOST_SHOWN} more places.`]
    : shown;
}

/** One fault also fails each alternative of everything around it, so only the first word on each innermost place is kept. */
function linesOf({ message, details }: Error & { details?: Detail[] }): string[] {
  if (!details) return [message.replace('[object Object]', 'It')];
  const settled = new Set<string>();
  return details.flatMap(({ instancePath, message, params }) => {
    if (settled.has(instancePath) || params.missingProperty === '$ref') return [];
    const steps = instancePath.split('/');
    for (let length = 1; length <= steps.length; length++) settled.add(steps.slice(0, length).join('/'));
    const extra = params.additionalProperty ?? params.unevaluatedProperty;
    return `#${instancePath} ${message}${extra ? ` (${extra})` : ''}.`;
  });
}
