import type { DocumentNode } from 'graphql';
import type { ServiceRequest } from '../../core/http.ts';
import type { Limits } from '../../core/limits.ts';
import { Refusal } from '../../core/refusal.ts';
import type { CompiledOperation } from '../documents/compiled.ts';
import { checkGraphqlNesting, graphqlLanguage } from '../documents/graphql/language.ts';
import { objectOf, parseJson, stringifyJson, textOf } from '../json.ts';
import type { Matched } from '../operation.ts';

const MOST_TOKENS = 15_000;

/** A tool is one field of `query` or `mutation`, so a request may have only one. */
export function matchGraphql(
  operations: readonly CompiledOperation[],
  url: string,
  given: ServiceRequest,
  limits: Limits,
): Matched {
  const { query, variables } = objectOf(parseJson(given.body ?? '', limits.nesting));
  const document = parsed(textOf(query), limits);
  const [definition, ...more] = document.definitions.filter(({ kind }) => kind !== 'FragmentDefinition');
  const roots = definition?.kind === 'OperationDefinition' ? definition.selectionSet.selections : [];
  const [field, ...others] = roots.filter((root) => root.kind !== 'Field' || root.name.value !== '__typename');
  if (definition?.kind !== 'OperationDefinition' || field?.kind !== 'Field' || more.length + others.length > 0) {
    throw new Refusal(
      'invalid',
      'Send one query or mutation with one field at its top, since each field has a level of its own.',
    );
  }
  const id = field.name.value;
  const operation = operations.find((one) => one.kind === 'graphql' && one.method === definition.operation && one.id === id);
  if (!operation) throw new Refusal('unknown_tool', `There is no ${definition.operation} named ${id.slice(0, 100)}.`);
  const headers = { accept: 'application/json', 'content-type': 'application/json' };
  const body = stringifyJson({ query: graphqlLanguage().print(document), variables: objectOf(variables) });
  return { operation: operation.name, request: { method: 'POST', url, headers, body } };
}

function parsed(query: string, limits: Limits): DocumentNode {
  try {
    checkGraphqlNesting(query, limits.nesting);
    return graphqlLanguage().parse(query, { noLocation: true, maxTokens: MOST_TOKENS });
  } catch (error) {
    throw error instanceof Refusal ? error : new Refusal('invalid', `query is not GraphQL: ${(error as Error).message}`);
  }
}
