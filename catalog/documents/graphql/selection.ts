import {
  type GraphQLAbstractType,
  type GraphQLField,
  type GraphQLNamedType,
  type GraphQLSchema,
  getNamedType,
  isAbstractType,
  isInterfaceType,
  isLeafType,
  isObjectType,
  isRequiredArgument,
} from 'graphql';

type Field = GraphQLField<unknown, unknown>;

/** What people want to know of a thing first, in that order. */
const TELLING = [
  ...[
    'id',
    'identifier',
    'key',
    'number',
    'name',
    'title',
    'displayName',
    'login',
    'handle',
    'email',
    'success',
    'message',
    'field',
  ],
  ...['state', 'status', 'url', 'body', 'amount', 'currencyCode', 'priority', 'dueDate', 'createdAt', 'updatedAt'],
];
/** The related things that are worth a name beside it. */
const RELATED = ['state', 'status', 'assignee', 'author'];

const MOST_SCALARS = 12;
const MOST_PARTS = 6;
const DEEPEST = 3;
const FEW_MEMBERS = 8;
const MOST_MEMBERS = 200;
const BRIEF_SCALARS = 4;

/** In a large schema, each type is met on the way from thousands of fields. */
function oncePerType<T>(compute: (type: GraphQLNamedType) => T): (type: GraphQLNamedType) => T {
  const known = new WeakMap<GraphQLNamedType, T>();
  return (type) => {
    if (!known.has(type)) known.set(type, compute(type));
    return known.get(type) as T;
  };
}

/** Those that can be selected as they are. */
const fieldsOf = oncePerType((type): Field[] => {
  if (!isObjectType(type) && !isInterfaceType(type)) return [];
  return Object.values(type.getFields()).filter((field) => !field.deprecationReason && !field.args.some(isRequiredArgument));
});

/** A page of a list, in the manner of Relay. */
export const isPage = oncePerType((type): boolean => {
  const names = fieldsOf(type).map(({ name }) => name);
  return names.includes('pageInfo') && (names.includes('nodes') || names.includes('edges'));
});

/** A field, and what is selected from it. */
interface Chosen {
  field: Field;
  inner?: string;
}

const written = ({ field, inner }: Chosen): string => (inner ? `${field.name} ${inner}` : field.name);

const isRoot = (type: unknown, schema: GraphQLSchema): boolean =>
  type === schema.getQueryType() || type === schema.getMutationType();

const selectionsByDepth = oncePerType((): string[] => []);

/** A small selection that is always valid, with its braces; nothing for a scalar. The schema's roots are never entered. */
export function defaultSelection(type: GraphQLNamedType, schema: GraphQLSchema, depth = 1): string {
  if (isLeafType(type)) return '';
  const known = selectionsByDepth(type);
  if (known[depth]) return known[depth];
  const picks = isRoot(type, schema) ? [] : picksOf(type, schema, depth);
  const chosen = isAbstractType(type)
    ? ['__typename', ...picks.map(written), ...fragmentsOf(type, picks, schema, depth)]
    : picks.map(written);
  known[depth] = `{ ${chosen.join(' ') || '__typename'} }`;
  return known[depth];
}

function picksOf(type: GraphQLNamedType, schema: GraphQLSchema, depth: number): Chosen[] {
  const fields = fieldsOf(type).filter((field) => !isRoot(getNamedType(field.type), schema));
  const rank = ({ name }: Field): number => (TELLING.includes(name) ? TELLING.indexOf(name) : TELLING.length);
  const scalars = fields.filter((field) => isLeafType(getNamedType(field.type))).sort((one, other) => rank(one) - rank(other));
  return [
    ...scalars.slice(0, MOST_SCALARS).map((field) => ({ field })),
    ...(depth > DEEPEST ? [] : partsOf(type, fields, schema, depth)),
  ];
}

/** What each member of a union or an interface has beyond the `common` fields. Of many members, or deep down, only its first scalars. */
function fragmentsOf(type: GraphQLAbstractType, common: Chosen[], schema: GraphQLSchema, depth: number): string[] {
  const members = schema.getPossibleTypes(type).filter((member) => !isRoot(member, schema));
  const isBrief = members.length > FEW_MEMBERS || depth > DEEPEST;
  const shapes = new Map<string, string>();
  const names = new Set([type, ...members].flatMap((each) => fieldsOf(each).map(({ name }) => name)));
  return members.slice(0, MOST_MEMBERS).flatMap((member) => {
    // A member's own parts count as deeper, or unions within unions would multiply.
    const all = picksOf(member, schema, isBrief ? DEEPEST + 1 : Math.min(depth + 1, DEEPEST));
    const picks = all.filter((pick) => !common.some(({ field }) => field.name === pick.field.name));
    const fields = picks.slice(0, isBrief ? BRIEF_SCALARS : undefined).map((pick) => {
      // Two members may not answer under one name with different types (GraphQL, 5.3.2).
      const [{ name }, shape] = [pick.field, `${pick.field.type} ${pick.inner}`];
      if ((shapes.get(name) ?? shape) === shape) {
        shapes.set(name, shape);
        return written(pick);
      }
      let alias = `${name}_${member.name}`;
      while (names.has(alias)) alias += '_';
      names.add(alias);
      return `${alias}: ${written(pick)}`;
    });
    return fields.length > 0 ? `... on ${member.name} { ${fields.join(' ')} }` : [];
  });
}

function partsOf(type: GraphQLNamedType, fields: Field[], schema: GraphQLSchema, depth: number): Chosen[] {
  const whole = (field: Field): Chosen => ({ field, inner: defaultSelection(getNamedType(field.type), schema, depth + 1) });
  // A list inside a thing needs its own `first`, and multiplies what the call costs.
  const parts = fields.filter((field) => !isLeafType(getNamedType(field.type)) && !isPage(getNamedType(field.type)));
  const has = (name: string): boolean => fields.some((field) => field.name === name);
  if (isPage(type))
    return parts.filter(({ name }) => name === 'pageInfo' || name === (has('nodes') ? 'nodes' : 'edges')).map(whole);
  // With no id it is a wrapper, such as a mutation's payload, and what it wraps is the answer.
  if (!has('id')) {
    const errorsFirst = parts.toSorted((one, other) => Number(/errors$/i.test(other.name)) - Number(/errors$/i.test(one.name)));
    return errorsFirst.slice(0, MOST_PARTS).map(whole);
  }
  return parts.flatMap((field) => {
    const name = fieldsOf(getNamedType(field.type)).find(
      (inner) => inner.name === 'name' && isLeafType(getNamedType(inner.type)),
    );
    return RELATED.includes(field.name) && name ? { field, inner: '{ name }' } : [];
  });
}
