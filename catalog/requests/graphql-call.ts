import { randomUUID } from 'node:crypto';
import type { ServiceRequest } from '../../core/http.ts';
import { Refusal } from '../../core/refusal.ts';
import type { Contents, GraphqlOperation } from '../documents/compiled.ts';
import { type JsonObject, stringifyJson, textOf } from '../json.ts';
import type { JsonSchema } from '../operation.ts';
import type { Spec } from '../spec/spec.ts';
import { closedObject } from './input-schema.ts';
import { checkedSelection } from './own-selection.ts';
import { filledUrl, onOwnHost } from './server.ts';
import { validateParams } from './validate-params.ts';

/** Some services refuse a list that is asked for without a size. */
const PAGE_SIZE = 25;

function selectionKey(operation: GraphqlOperation): string {
  return operation.arguments.some(({ name }) => name === 'selection') ? '__selection' : 'selection';
}

export function graphqlSchema(operation: GraphqlOperation): JsonSchema {
  const properties: [string, JsonSchema][] = operation.arguments.map(({ name, schema }) => [name, schema]);
  const description = `The fields of ${operation.returns} to answer with, in GraphQL.`;
  if (operation.selection)
    properties.push([selectionKey(operation), { type: 'string', description, default: operation.selection }]);
  const required = operation.arguments.filter((argument) => argument.required).map(({ name }) => name);
  return closedObject(properties, required);
}

interface Setting {
  spec: Spec;
  fields: Readonly<Record<string, string>>;
  nesting: number;
}

/** Arguments travel as variables, so no value is ever part of the document. */
export function graphqlRequest(
  operation: GraphqlOperation,
  contents: Contents,
  { spec, fields, nesting }: Setting,
  given: JsonObject,
): ServiceRequest {
  if (!spec.graphql) throw new Refusal('invalid', `The document is GraphQL, so ${spec.label}'s spec needs "graphql" with a url.`);
  const params = validateParams(graphqlSchema(operation), given, contents.definitions, { optionalTakesNull: true });
  const { [selectionKey(operation)]: wanted, ...variables } = params;
  if (operation.paged && variables.first == null && variables.last == null) variables.first = PAGE_SIZE;
  const selection = textOf(wanted).trim()
    ? checkedSelection(textOf(wanted).trim(), operation.returns, contents, nesting)
    : operation.selection;

  const used = operation.arguments.filter(({ name }) => Object.hasOwn(variables, name));
  const inBrackets = (parts: string[]): string => (parts.length > 0 ? `(${parts.join(', ')})` : '');
  const declared = inBrackets(used.map(({ name, type }) => `$${name}: ${type}`));
  const passed = inBrackets(used.map(({ name }) => `${name}: $${name}`));
  const key = operation.keyed ? ` @idempotent(key: "${randomUUID()}")` : '';
  return {
    method: 'POST',
    url: onOwnHost(filledUrl(spec.graphql.url, fields), spec, fields),
    headers: { accept: 'application/json', 'content-type': 'application/json' },
    body: stringifyJson({
      query: `${operation.method}${declared} { ${operation.id}${passed}${key} ${selection && `${selection} `}}`,
      variables,
    }),
  };
}
