import {
  buildClientSchema,
  buildSchema,
  type GraphQLArgument,
  type GraphQLField,
  type GraphQLInputField,
  type GraphQLInputType,
  type GraphQLNamedType,
  type GraphQLSchema,
  getNamedType,
  getNullableType,
  type IntrospectionQuery,
  isCompositeType,
  isEnumType,
  isInputObjectType,
  isListType,
  isRequiredArgument,
  isRequiredInputField,
  isUnionType,
} from 'graphql';
import { type JsonObject, own } from '../../json.ts';
import type { JsonSchema } from '../../operation.ts';
import { type Contents, DEFINITIONS, type GraphqlOperation } from '../compiled.ts';
import { snakeOf, withDistinctNames } from '../naming.ts';
import { firstSentence, lineOf } from '../prose.ts';
import { checkGraphqlNesting } from './language.ts';
import { defaultSelection, isPage } from './selection.ts';

const SCALARS: Record<string, JsonSchema> = {
  String: { type: 'string' },
  ID: { type: ['string', 'integer'] },
  Int: { type: 'integer', minimum: -(2 ** 31), maximum: 2 ** 31 - 1 },
  Float: { type: 'number' },
  Boolean: { type: 'boolean' },
};

export function readSdl(text: string, nesting: number): Contents {
  checkGraphqlNesting(text, nesting);
  return contentsOf(buildSchema(text, { assumeValid: true, noLocation: true }));
}

export function readIntrospection(result: JsonObject): Contents {
  return contentsOf(buildClientSchema(result as unknown as IntrospectionQuery, { assumeValid: true }));
}

function contentsOf(schema: GraphQLSchema): Contents {
  const [query, mutation] = [schema.getQueryType(), schema.getMutationType()];
  const roots: unknown[] = [query, mutation];
  const operations = [
    ...Object.values(query?.getFields() ?? {}).map((field) => operationOf('query', field, schema)),
    ...Object.values(mutation?.getFields() ?? {}).map((field) => ({
      ...operationOf('mutation', field, schema),
      // A schema cannot say which fields take a directive, so their descriptions do.
      ...(schema.getDirective('idempotent') && field.description?.includes('@idempotent') && { keyed: true }),
    })),
  ];
  const types = Object.values(schema.getTypeMap());
  const selectable = types.filter(isCompositeType).map((type) => {
    // From a root, a selection could run any other tool, whatever its level.
    const fields = isUnionType(type) || roots.includes(type) ? [] : Object.values(type.getFields());
    return [type.name, fields.map((field) => `${field.name}:${getNamedType(field.type).name}`).join(' ')];
  });
  return {
    format: 'graphql',
    operations: withDistinctNames(operations),
    definitions: Object.fromEntries(
      types.filter((type) => isEnumType(type) || isInputObjectType(type)).map((type) => [type.name, definitionOf(type)]),
    ),
    skipped: [],
    selectable: Object.fromEntries(selectable),
  };
}

function operationOf(
  method: GraphqlOperation['method'],
  field: GraphQLField<unknown, unknown>,
  schema: GraphQLSchema,
): GraphqlOperation {
  const returns = getNamedType(field.type);
  const description = lineOf(field.description, 400);
  return {
    kind: 'graphql',
    name: snakeOf(field.name) || method,
    id: field.name,
    method,
    summary: firstSentence(description) || field.name,
    description,
    tags: [],
    deprecated: Boolean(field.deprecationReason),
    arguments: field.args.map((argument) => ({
      name: argument.name,
      type: String(argument.type),
      required: isRequiredArgument(argument),
      schema: describedSchema(argument),
    })),
    returns: returns.name,
    selection: defaultSelection(returns, schema),
    paged:
      isPage(returns) &&
      field.args.some(({ name, type, defaultValue }) => name === 'first' && String(type) === 'Int' && defaultValue === undefined),
  };
}

function describedSchema({ type, description }: GraphQLArgument | GraphQLInputField): JsonSchema {
  return { ...schemaOf(type), ...(description && { description: lineOf(description, 300) }) };
}

function schemaOf(wrapped: GraphQLInputType): JsonSchema {
  const type = getNullableType(wrapped);
  if (isListType(type)) return { type: 'array', items: schemaOf(type.ofType) };
  const { name } = getNamedType(wrapped);
  if (isEnumType(type) || isInputObjectType(type)) return { $ref: DEFINITIONS + name };
  // What a custom scalar takes is known only to the service.
  return own(SCALARS, name) ?? { title: name };
}

function definitionOf(type: GraphQLNamedType): JsonSchema {
  if (isEnumType(type)) return { type: 'string', enum: type.getValues().map(({ name }) => name) };
  const fields = isInputObjectType(type) ? Object.values(type.getFields()) : [];
  const required = fields.filter(isRequiredInputField).map(({ name }) => name);
  return {
    type: 'object',
    properties: Object.fromEntries(fields.map((field) => [field.name, describedSchema(field)])),
    ...(required.length > 0 && { required }),
    ...(isInputObjectType(type) && type.isOneOf && { minProperties: 1, maxProperties: 1 }),
    additionalProperties: false,
  };
}
