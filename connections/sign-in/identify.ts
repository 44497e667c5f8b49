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
  const reading = toolset.read(check.tool, await toolsets.carrier(spec).call({ workspace, credential, request, effect: 'read' }));
  if (reading.kind === 'failed') {
    const advice: Partial<Record<typeof reading.cause, string>> = {
      credential: `${spec.label} did not accept that. Check that you copied all of it, and that it is still valid.`,
      scope: `${spec.label} knows it, but it lacks a permission that is needed.`,
      rate_limit: `${spec.label} is limiting requests. Try again in a minute.`,
    };
    const lead = reading.cure ?? advice[reading.cause] ?? `${spec.label} could not confirm the sign-in.`;
    throw new Refusal('rejected', `${lead} It said: ${reading.message}`);
  }
  const label = textAt(reading.data, check.label);
  const id = textAt(reading.data, check.id) ?? label;
  // A client's id is a part of the key: with another client, it is still the same account.
  const whose = Object.entries(fields).filter(([name]) => spec.token?.form.client_id !== `{${name}}`);
  const identity = id === undefined ? null : digest(JSON.stringify([Object.fromEntries(whose), id]));
  return { label: label?.slice(0, LONGEST_LABEL).toWellFormed(), identity };
}

function textAt(data: unknown, path: string | undefined): string | undefined {
  if (path === undefined) return undefined;
  const value = path.split('.').reduce((inner, key) => (inner as Record<string, unknown> | null | undefined)?.[key], data);
  return String(value ?? '').trim() || undefined;
}
