import type { Reading } from '../../catalog/operation.ts';
import { failureIn } from '../../catalog/responses/parse-response.ts';
import type { Spec } from '../../catalog/spec/spec.ts';
import type { ServiceResponse } from '../../core/http.ts';
import type { Account } from './accounts.ts';

/** `doubted`: the owner is asked to reconnect, while other calls may still be tried. `this_call`: the key is good for others. */
export type RefusalMeaning = 'signed_out' | 'doubted' | 'this_call';

interface Refused {
  operation: string;
  response: ServiceResponse;
  reading: Reading & { kind: 'failed' };
  /** The service issued the token a moment ago. */
  isRenewed: boolean;
}

/** The operations that have taken this sign-in, where its spec has no `check`. */
export function acceptedBy({ accepted }: Pick<Account, 'accepted'>): string[] {
  return accepted ? (JSON.parse(accepted) as string[]) : [];
}

/** What it means that an operation has turned a credential down, once no `check` has shown it to be good. */
export function meaningOf(spec: Spec, account: Account, { operation, response, reading, isRenewed }: Refused): RefusalMeaning {
  const hasOneEndpoint = spec.mcp ?? spec.graphql;
  const namesCredential = failureIn({ ...response, status: 400 }, reading.data, {}).cause === 'credential';
  const accepted = acceptedBy(account);
  if (spec.check || hasOneEndpoint || namesCredential || accepted.includes(operation)) return 'signed_out';
  return accepted.length > 0 || isRenewed ? 'this_call' : 'doubted';
}

/** It is signed out, or its service has refused it and has never yet taken it. */
export function needsSignIn({ status, refusal }: Pick<Account, 'status' | 'refusal'>): boolean {
  return status !== 'active' || refusal !== null;
}

export function untestedNote(label: string): string {
  return `The key for ${label} is not tested yet. The first request will show whether it works.`;
}
