/** The text, or its first `most` characters and an ellipsis. */
export function clipped(text: string, most: number): string {
  return text.length > most ? `${text.slice(0, most).toWellFormed()}…` : text;
}

/** The first `most` lines of a Markdown list, and one more that counts the rest and ends with `note`. */
export function abridged(lines: readonly string[], most: number, note = ''): string[] {
  return lines.length > most ? [...lines.slice(0, most), `- and ${lines.length - most} more${note}`] : [...lines];
}
