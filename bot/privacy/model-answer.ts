import type { Reach } from '../handlers/reply.ts';

const CONNECTING =
  /connect(?!icut)|\b(?:sign|log)(?:s|ed|ged|ing|ging)?[ -]?(?:in|out|on)(?:to)?\b|authori[sz]|authenticat|\bapprov|\baccounts?\b|\b(?:un)?linked\b|\blink (?:your|it)\b|\baccess to\b/i;

interface Circumstances {
  /** The model was shown something private. */
  tainted: boolean;
  /** A service answered one of its calls. */
  served: boolean;
  /** The request or the answer names an app, or the model used one of our own tools. */
  aboutApps: boolean;
  /** The request names an app. */
  askedOfApp: boolean;
  /** As a reader gets it. */
  answer: string;
}

/**
 * Who may hear a model's answer to a request in a shared room. Words alone can only make it more private.
 * A request for an app that no call served may be answered with "connect it first" in any language, so that stays out too.
 */
export function reachOf({ tainted, served, aboutApps, askedOfApp, answer }: Circumstances): Reach {
  const connecting = CONNECTING.test(answer.normalize('NFKC').replace(/\p{Cf}/gu, ''));
  if (connecting && aboutApps && !served) return 'unseen';
  return tainted || connecting || (askedOfApp && !served) ? 'private' : 'public';
}
