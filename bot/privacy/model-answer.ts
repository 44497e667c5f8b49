import type { Reach } from './audience.ts';
import { speaksOfConnecting } from './connecting.ts';

interface Circumstances {
  /** The model was shown something private. */
  tainted: boolean;
  /** A service answered one of its calls. */
  served: boolean;
  /** The request or the answer names an app, or the model used one of the built-in tools. */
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
export function reachOfModelAnswer({ tainted, served, aboutApps, askedOfApp, answer }: Circumstances): Reach {
  const connecting = speaksOfConnecting(answer);
  if (connecting && aboutApps && !served) return 'unseen';
  return tainted || connecting || (askedOfApp && !served) ? 'private' : 'public';
}
