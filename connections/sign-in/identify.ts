import { fillPlain } from '../../catalog/spec/fields.ts';
import { instanceField, ownInstance, shortAddress } from '../../catalog/spec/instance.ts';
import { digest } from '../../core/ids.ts';
import { Refusal } from '../../core/refusal.ts';
import type { Credential, Egress } from '../../egress/protocol.ts';
import { bindingOf } from '../accounts/accounts.ts';
import { isMcp } from '../remote-mcp/servers.ts';
import type { Toolsets } from '../toolsets/toolsets.ts';
import type { Target } from './binding.ts';

const LONGEST_LABEL = 80;

/** Proves a credential with the spec's check and learns whose it is. Without a check, it only makes sure that the seals open. */
export async function identify(
  { egress, toolsets }: { egress: Egress; toolsets: Toolsets },
  { spec, workspace }: Target,
  credential: Credential,
): Promise<{ label?: string; identity: string | null }> {
  const { check } = spec;
  if (isMcp(spec)) await toolsets.servers.list(spec, credential, true);
  if (!check) {
    await egress.reseal({ workspace, credential });
    return { identity: null };
  }
  const { fields } = bindingOf(credential);
  const toolset = await toolsets.having(spec, check.tool, credential);
  const request = toolset.request(check.tool, check.params, fields);
  const response = await toolsets.carrier(spec).call({ workspace, credential, request, effect: 'read' });
  const reading = toolset.read(check.tool, response);
  const isForbidden = response.status === 403 && reading.kind === 'failed' && ['other', 'scope'].includes(reading.cause);
  if (isForbidden && check.may_be_forbidden) return { identity: null };
  const instance = ownInstance(spec, fields);
  const elsewhere = instance && `${shortAddress(instance)} does not answer as ${spec.label} does. Check the address.`;
  if (reading.kind === 'failed') {
    const advice: Partial<Record<typeof reading.cause, string>> = {
      credential: `${spec.label} did not accept that. Check that you copied all of it, and that it is still valid.`,
      scope: `${spec.label} knows it, but it lacks a permission that is needed.`,
      rate_limit: `${spec.label} is limiting requests. Try again in a minute.`,
    };
    const lead = reading.cure ?? advice[reading.cause] ?? elsewhere ?? `${spec.label} could not confirm the sign-in.`;
    throw new Refusal('rejected', `${lead} It said: ${reading.message}`);
  }
  const [, objection] = Object.entries(check.refuses ?? {}).find(([path]) => textAt(reading.data, path)) ?? [];
  if (objection) throw new Refusal('rejected', objection);
  const named = check.label?.includes('{') ? fillPlain(check.label, fields) : textAt(reading.data, check.label);
  const id = textAt(reading.data, check.id) ?? named;
  // With another client, whose id is a part of the key, or a further host beside its instance, it is still the same account.
  const incidental = [spec.token?.form.client_id, ...(instanceField(spec) ? spec.hosts : [])];
  const whose = Object.entries(fields).filter(([name]) => !incidental.includes(`{${name}}`));
  // Many a web site answers every address with its front page.
  if (elsewhere && id === undefined && (check.id ?? check.label)) throw new Refusal('rejected', elsewhere);
  const label = named && instance ? `${named} on ${shortAddress(instance)}` : named;
  const identity = id === undefined ? null : digest(JSON.stringify([Object.fromEntries(whose), id]));
  return { label: label?.slice(0, LONGEST_LABEL).toWellFormed(), identity };
}

function textAt(data: unknown, path: string | undefined): string | undefined {
  if (path === undefined) return undefined;
  const value = path.split('.').reduce((inner, key) => (inner as Record<string, unknown> | null | undefined)?.[key], data);
  return String(value ?? '').trim() || undefined;
}
