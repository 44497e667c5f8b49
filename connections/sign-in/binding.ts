import { checkPlainFields, fillPlain, hostsOf } from '../../catalog/spec/fields.ts';
import { instanceField, ownInstance, specAt, usualInstance } from '../../catalog/spec/instance.ts';
import type { Spec } from '../../catalog/spec/spec.ts';
import { Refusal } from '../../core/refusal.ts';
import { isSealed } from '../../core/seal.ts';
import type { Binding, OAuthBinding } from '../../egress/protocol.ts';
import { type Account, bindingOf, credentialOf } from '../accounts/accounts.ts';

/** The connection that a sign-in is for. */
export interface Target {
  workspace: string;
  connection: string;
  name: string;
  spec: Spec;
  /** No plain field may make a host under these. */
  appDomains?: readonly string[];
  /** Those that the connection has already. */
  accounts?: readonly Account[];
}

export function keyBinding(target: Target, typed: Record<string, string>): Binding {
  const base = baseOf(target, typed);
  const { headers, query, basic, token } = specAt(target.spec, base.fields);
  return { ...base, headers, query, basic, token: token && { url: fillPlain(token.url, base.fields), form: token.form } };
}

export function oauthBinding(
  target: Target,
  typed: Record<string, string>,
  client: OAuthBinding['client'],
  addedScopes?: string[],
): Binding {
  const base = baseOf(target, typed);
  const { oauth, label, mcp, query } = specAt(target.spec, base.fields);
  if (!oauth) throw new Refusal('invalid', `${label} has no OAuth sign-in. Use a key.`);
  if (client.from === 'operator' && ownInstance(target.spec, base.fields))
    throw new Refusal('invalid', `This bot’s OAuth client is not for that server. Use a key, or an OAuth client of your own.`);
  return {
    ...base,
    headers: oauth.headers,
    query: mcp ? query : [],
    oauth: {
      tokenUrl: fillPlain(oauth.token_url, base.fields),
      revokeUrl: oauth.revoke_url && fillPlain(oauth.revoke_url, base.fields),
      revokeStyle: oauth.revoke_style,
      client,
      clientAuth: oauth.client_auth,
      tokenBody: oauth.token_body,
      tokenPath: oauth.token_path,
      resource: oauth.discovered?.resource ?? (mcp && fillPlain(mcp.url, base.fields)),
      addedScopes,
    },
  };
}

function baseOf(
  { workspace, connection, name, spec, appDomains, accounts = [] }: Target,
  typed: Record<string, string>,
): Omit<Binding, 'headers' | 'query'> {
  for (const [field, { secret, label }] of Object.entries(spec.fields)) {
    if (secret && Object.hasOwn(typed, field)) throw inClear(label);
  }
  const fields = checkPlainFields(spec, typed, appDomains);
  // An account must be found again whether its usual instance was typed or left out, so that has one spelling.
  const usual = usualInstance(spec);
  if (usual && (ownInstance(spec, fields) ?? usual) === usual) {
    const field = instanceField(spec) ?? '';
    if (accounts.some((account) => ownInstance(spec, bindingOf(credentialOf(account)).fields) === usual)) fields[field] = usual;
    else delete fields[field];
  }
  return { workspace, connection, name, hosts: hostsOf(spec, fields), fields };
}

/** A spec that has OAuth and no secret field can only be signed in to with OAuth. */
export function takesKey(spec: Spec): boolean {
  return !spec.oauth || Object.values(spec.fields).some(({ secret }) => secret);
}

/** Keeps the values of the `wanted` secret fields, all of which must come sealed. */
export function checkSealed(wanted: Spec['fields'], values: Record<string, string>): Record<string, string> {
  const sealed: Record<string, string> = {};
  for (const [field, { secret, optional, label }] of Object.entries(wanted)) {
    const value = Object.hasOwn(values, field) ? values[field] : undefined;
    if (!secret || (optional && !value)) continue;
    if (!value) throw new Refusal('invalid', `${label} is missing.`);
    if (!isSealed(value)) throw inClear(label);
    sealed[field] = value;
  }
  return sealed;
}

function inClear(label: string): Refusal {
  return new Refusal(
    'invalid',
    `${label} came unsealed and was not kept. The page seals it before sending: reload it and try again.`,
  );
}
