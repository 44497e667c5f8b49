/** Makes text from a user, a service or a model read as itself inside a line of Markdown. */
export function escapeMarkdown(text: string): string {
  return text.replace(/[\s\u0085]+/g, ' ').replace(/[!-/:-@[-`{-~]/g, '\\$&');
}

/** For a program that reads our Markdown as text. What comes out must never be rendered as it is. */
export function unescapeMarkdown(markdown: string): string {
  return markdown.replace(/\\([!-/:-@[-`{-~])/g, '$1');
}

/** Markdown that we wrote, with every interpolated value escaped. */
export function md(parts: TemplateStringsArray, ...values: (string | number)[]): string {
  return String.raw({ raw: parts }, ...values.map((value) => escapeMarkdown(String(value))));
}

/** Code within a line, which no content can close. */
export function codeSpan(text: string): string {
  return `\`${text.replace(/[`\s\u0085]+/g, ' ').trim() || ' '}\``;
}
