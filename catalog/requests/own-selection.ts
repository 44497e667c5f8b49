import { closest } from 'fastest-levenshtein';
import type { DefinitionNode, SelectionSetNode } from 'graphql';
import { Refusal } from '../../core/refusal.ts';
import type { Contents } from '../documents/compiled.ts';
import { checkGraphqlNesting, graphqlLanguage } from '../documents/graphql/language.ts';
import { own } from '../json.ts';

const MOST_TOKENS = 5000;

function wrong(message: string): Refusal {
  return new Refusal('invalid', `selection ${message}.`);
}

/** Parsed alone and printed again, so that it cannot close its braces and run another operation. */
export function checkedSelection(text: string, type: string, contents: Contents, nesting: number): string {
  const { parse, print } = graphqlLanguage();
  const source = text.startsWith('{') ? text : `{${text}\n}`;
  let definitions: readonly DefinitionNode[];
  try {
    checkGraphqlNesting(source, nesting);
    ({ definitions } = parse(source, { noLocation: true, maxTokens: MOST_TOKENS }));
  } catch (error) {
    throw error instanceof Refusal ? error : wrong(`is not GraphQL: ${(error as Error).message.replace(/\.$/, '')}`);
  }
  const [only] = definitions;
  if (definitions.length > 1 || only?.kind !== 'OperationDefinition')
    throw wrong('must be one set of fields, such as { id name }');
  checkFields(only.selectionSet, type, contents.selectable ?? {});
  return print(only.selectionSet);
}

function checkFields({ selections }: SelectionSetNode, type: string, selectable: Readonly<Record<string, string>>): void {
  const listed = own(selectable, type);
  if (listed === undefined) throw wrong(`selects from ${type}, which has no fields`);
  const fields = new Map(
    `__typename:String ${listed}`
      .trim()
      .split(' ')
      .map((field) => field.split(':') as [string, string]),
  );
  for (const selection of selections) {
    if (selection.kind === 'FragmentSpread') throw wrong('cannot use a named fragment');
    if (selection.kind === 'InlineFragment') {
      checkFields(selection.selectionSet, selection.typeCondition?.name.value ?? type, selectable);
      continue;
    }
    const name = selection.name.value.slice(0, 100);
    const inner = fields.get(name);
    if (!inner) throw wrong(`names ${name}, which is no field of ${type}. The nearest is ${closest(name, [...fields.keys()])}`);
    if (selection.selectionSet) checkFields(selection.selectionSet, inner, selectable);
    else if (own(selectable, inner) !== undefined) throw wrong(`must say which fields of ${name} it wants, as in ${name} { id }`);
  }
}
