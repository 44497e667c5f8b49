// A shared room hears no word about connecting, signing in, accounts or approvals.

const CONNECTING =
  /connect(?!icut)|\b(?:sign|log)(?:s|ed|ged|ing|ging)?[ -]?(?:in|out|on)(?:to)?\b|authori[sz]|authenticat|\bapprov|\baccounts?\b|\b(?:un)?linked\b|\blink (?:your|it)\b|\baccess to\b/i;

export function speaksOfConnecting(text: string): boolean {
  return CONNECTING.test(text.normalize('NFKC').replace(/\p{Cf}/gu, ''));
}

/** Whether one sentence of the text has both an app's name and such a word. */
export function speaksOfConnectingApp(text: string, labels: readonly string[]): boolean {
  return text
    .toLowerCase()
    .split(/\n|[.!?]\s/)
    .some((sentence) => speaksOfConnecting(sentence) && labels.some((label) => sentence.includes(label.toLowerCase())));
}
