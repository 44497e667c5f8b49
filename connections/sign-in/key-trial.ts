import { readOutcome } from '../../catalog/responses/outcome.ts';
import { fillPlain } from '../../catalog/spec/fields.ts';
import type { Spec } from '../../catalog/spec/spec.ts';
import type { ServiceRequest } from '../../core/http.ts';
import { ifRefused, Refusal } from '../../core/refusal.ts';
import type { Credential } from '../../egress/protocol.ts';
import { bindingOf, credentialOf } from '../accounts/accounts.ts';
import type { Parts } from '../parts.ts';
import { isMcp } from '../remote-mcp/servers.ts';
import type { Toolsets } from '../toolsets/toolsets.ts';
import type { Target } from './binding.ts';
import type { Step } from './visit.ts';

const MOST_COMPARED = 100;

type TrialParts = Pick<Parts, 'egress' | 'limits'> & { toolsets: Toolsets };

/** Whether the spec takes a key and offers nothing to try it with. */
export function cannotTryKey({ check, token, graphql, mcp, fields }: Spec): boolean {
  return !(check ?? token ?? graphql ?? mcp) && Object.values(fields).some(({ secret }) => secret);
}

/** Tries a key that no `check` has, and says whether that has proven it. Throws `rejected` if the service turns it down. */
export async function tryKey(parts: TrialParts, { spec, workspace, shown }: Step, credential: Credential): Promise<boolean> {
  const { oauth, token, fields } = bindingOf(credential);
  if (spec.check || oauth) return true;
  if (token) await parts.egress.exchange({ workspace, credential, grant: { type: 'token' } });
  if (spec.graphql) {
    const request = typenameRequest(fillPlain(spec.graphql.url, fields));
    const ask = async (secrets: Credential['secrets']): Promise<{ isOk: boolean; refusal?: string }> => {
      const response = await parts.egress.call({ workspace, credential: { ...credential, secrets }, request, effect: 'read' });
      const reading = readOutcome(response, spec, 'read', parts.limits.nesting);
      if (reading.kind === 'ok') return { isOk: true };
      const isRefused = reading.cause === 'credential' || (response.status === 403 && reading.cause === 'other');
      return { isOk: false, refusal: isRefused ? reading.message : undefined };
    };
    const { isOk, refusal } = await ask(credential.secrets);
    if (refusal !== undefined)
      throw new Refusal(
        'rejected',
        `${spec.label} did not accept that. Check that you copied all of it, and that it is still valid. It said: ${refusal}`,
      );
    // An endpoint that answers anybody has said nothing about the key.
    if (!token && hasSecrets(credential)) return isOk && !(await ask({})).isOk;
  }
  if (token || !hasSecrets(credential)) return true;
  if (!isMcp(spec)) return false;
  // Discovery has asked without a key already, and made it optional where the server did without.
  if (shown) return !spec.fields.api_key?.optional;
  return !(await parts.toolsets.servers.list(spec, { ...credential, secrets: {} }, true).catch(ifRefused()));
}

/** The id of the account that has this very key already. */
export async function findSameKey(
  { egress }: TrialParts,
  { workspace, accounts = [] }: Target,
  credential: Credential,
): Promise<string | undefined> {
  if (accounts.length === 0 || bindingOf(credential).oauth) return undefined;
  const same = await egress.compare({ workspace, credential, others: accounts.slice(0, MOST_COMPARED).map(credentialOf) });
  return accounts.find((_, at) => same[at])?.id;
}

/** The one query that every GraphQL endpoint has, also where introspection is off. */
export function typenameRequest(url: string): ServiceRequest {
  const headers = { accept: 'application/json', 'content-type': 'application/json' };
  return { method: 'POST', url, headers, body: JSON.stringify({ query: '{ __typename }' }) };
}

function hasSecrets({ secrets }: Credential): boolean {
  return Object.keys(secrets).length > 0;
}
