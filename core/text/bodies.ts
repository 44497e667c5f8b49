import markdownIt, { type Token } from 'markdown-it';

/** No HTML, no tables (Element X garbles them) and no images (a client would fetch them). */
const parser = markdownIt({ html: false, breaks: true }).disable(['table', 'image', 'reference']);
parser.validateLink = (url: string): boolean => /^(https?:\/\/|mailto:)/i.test(url);

/** The two bodies of a Matrix message. The plain one is complete: it spells out every link. */
export function bodiesOf(markdown: string): { body: string; format: string; formatted_body: string } {
  const tokens = parser.parse(markdown, {});
  return {
    body: plainBlocks(tokens),
    format: 'org.matrix.custom.html',
    formatted_body: parser.renderer.render(tokens, parser.options, {}).trim(),
  };
}

/** All that stands in code blocks and code spans. */
export function codeOf(markdown: string): string {
  const tokens = parser.parse(markdown, {}).flatMap((token) => token.children ?? token);
  return tokens.flatMap(({ type, content }) => (['fence', 'code_block', 'code_inline'].includes(type) ? content : [])).join('\n');
}

function plainBlocks(tokens: readonly Token[]): string {
  let text = '';
  let depth = 0;
  for (const token of tokens) {
    if (token.type.endsWith('_list_open')) depth++;
    else if (token.type.endsWith('_list_close')) text += --depth === 0 ? '\n' : '';
    else if (token.type === 'list_item_open') text += `${'  '.repeat(depth - 1)}${token.info ? `${token.info}.` : '•'} `;
    else if (token.type === 'inline') text += `${plainLine(token.children ?? [])}${depth > 0 ? '\n' : '\n\n'}`;
    else if (token.type === 'fence' || token.type === 'code_block') text += `${token.content}\n`;
  }
  return text.trimEnd();
}

function plainLine(tokens: readonly Token[]): string {
  let text = '';
  let href = '';
  for (const [position, token] of tokens.entries()) {
    if (token.type === 'link_open') href = String(token.attrGet('href'));
    else if (token.type === 'link_close') text = text.endsWith(href) ? text : withAddress(text, href, endsLine(tokens, position));
    else text += token.type.endsWith('break') ? '\n' : token.content;
  }
  return text;
}

function withAddress(text: string, href: string, last: boolean): string {
  return last ? `${text.replace(/ →$/, '')}: ${href}` : `${text} (${href})`;
}

function endsLine(tokens: readonly Token[], position: number): boolean {
  let next = position + 1;
  while (tokens[next]?.content === '' && !tokens[next]?.type.endsWith('break')) next++;
  return tokens[next]?.type.endsWith('break') ?? true;
}
