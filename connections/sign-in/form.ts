import { Refusal } from '../../core/refusal.ts';
import type { Binding } from '../../egress/protocol.ts';
import type { LevelChoice } from '../toolsets/levels.ts';
import { addedScopes, clientFor } from './authorization.ts';
import { keyBinding, oauthBinding, takesKey } from './binding.ts';
import type { Step } from './visit.ts';

/** The plain part of the page's form. */
export interface Form {
  /** The app that the page showed, in case another tab has moved the link on. */
  app: string;
  method: 'key' | 'oauth';
  fields: Record<string, string>;
  /** The owner's own OAuth client. Its secret is sealed as `client_secret`. */
  clientId?: string;
  /** As the step had it. */
  shown?: string;
  revision?: string;
  /** The other apps that the page showed as sharing this sign-in. */
  together?: string[];
}

export interface SealedForm extends Form {
  /** `key` as `prepare` gave it. */
  key: string;
  secrets: Record<string, string>;
  /** The same, sealed for each of those other apps. */
  secretsOf?: Record<string, Record<string, string>>;
  levels: LevelChoice;
}

export function bindingFor(step: Step, { method, fields, clientId, shown }: Form): Binding {
  if (method === 'oauth' && step.shown && shown !== step.shown)
    throw new Refusal(
      'invalid',
      `${step.spec.label} has changed where you sign in. Reload the page, and look at its hosts again.`,
    );
  if (method === 'key') {
    if (!takesKey(step.spec)) throw new Refusal('invalid', `${step.spec.label} takes no key. Sign in with OAuth.`);
    return keyBinding(step, fields);
  }
  return oauthBinding(step, fields, clientFor(step, clientId?.trim()), addedScopes(step));
}
