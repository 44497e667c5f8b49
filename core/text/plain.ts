/** The text, or its first `most` characters and an ellipsis. */
export function clipped(text: string, most: number): string {
  return text.length > most ? `${text.slice(0, most).toWellFormed()}…` : text;
}

/** The first `most` lines of a Markdown list, and one more that counts the rest and ends with `note`. */
export function abridged(lines: readonly string[], most: number, note = ''): string[] {
  return lines.length > most ? [...lines.slice(0, most), `- and ${lines.length - most} more${note}`] : [...lines];
}

export function capitalised(text: string): string {
  return text.replace(/^./u, (first) => first.toUpperCase());
}

/** "1 event", "2 events". */
export function counted(count: number, noun: string, plural = `${noun}s`): string {
  return `${count} ${count === 1 ? noun : plural}`;
}
