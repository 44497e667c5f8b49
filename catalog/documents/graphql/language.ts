import { createRequire } from 'node:module';
import { tooDeep } from '../../json.ts';

/** Loaded on first use: most connections are not GraphQL. */
export function graphqlLanguage(): typeof import('graphql/language/index.js') {
  return createRequire(import.meta.url)('graphql/language/index.js');
}

/** Refuses GraphQL text that nests too deeply, before the parser recurses into it. */
export function checkGraphqlNesting(text: string, nesting: number): void {
  const { Lexer, Source } = graphqlLanguage();
  const lexer = new Lexer(new Source(text));
  let depth = 0;
  for (let token = lexer.advance(); token.kind !== '<EOF>'; token = lexer.advance()) {
    if (token.kind === '}' || token.kind === ']') depth--;
    else if ((token.kind === '{' || token.kind === '[') && ++depth > nesting) throw tooDeep(nesting);
  }
}
