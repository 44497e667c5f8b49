import type { App } from '../../catalog/spec/spec.ts';
import type { EgressConfig } from '../../config/load.ts';
import type { LocalEgressSettings } from '../../egress/local.ts';

/** An operator's client secret may go to the token and revocation URLs of the apps that it is for, and nowhere else. */
export function egressSettings({ apps, egress, limits }: EgressConfig, all: readonly App[]): LocalEgressSettings {
  const oauthClients: LocalEgressSettings['oauthClients'] = {};
  for (const [section, { client_id, client_secret }] of Object.entries(apps)) {
    const served = all.filter(({ name, spec }) => name === section || spec.oauth?.provider === section);
    const urls = served.flatMap(({ spec }) => [spec.oauth?.token_url, spec.oauth?.revoke_url]).filter((url) => url !== undefined);
    if (client_id) oauthClients[section] = { id: client_id, secret: client_secret, urls };
  }
  return {
    keyFile: egress.key_file,
    allowPrivate: egress.allow_private,
    oauthClients,
    limits,
    proxy: egress.proxy,
    caFile: egress.ca_file,
  };
}
