import markdownIt from 'markdown-it';

const { unescapeAll } = markdownIt('zero').utils;

/** HTML's character references as their characters. Given the whole text, the library would undo backslashes too. */
export function decodeEntities(html: string): string {
  return html.replace(/&#?\w{1,32};/g, unescapeAll);
}
