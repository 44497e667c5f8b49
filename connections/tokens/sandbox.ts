import { Refusal } from '../../core/refusal.ts';
import { bindingOf, credentialOf, listAccounts } from '../accounts/accounts.ts';
import { liveConnection } from '../accounts/connections.ts';
import type { Connections } from '../connections.ts';
import { type Caller, PRIVATE_RESULT } from '../gate/call.ts';
import { createToken } from './tokens.ts';

/** What sandboxed code is given in place of a connection's secrets. */
interface Sandbox {
  /** Stands for the service's scheme and host. */
  base_url: string;
  token: string;
  /** For `token revoke`. */
  id: string;
  variables: Record<string, string>;
}

export function proxyUrl(publicUrl: string, name: string): string {
  return `${publicUrl}/proxy/${name}`;
}

/** `parent` is the id of the caller's own token, if it has one. */
export async function openSandbox(connections: Connections, caller: Caller, name: string, parent?: string): Promise<Sandbox> {
  const { store, catalog, publicUrl } = connections;
  const { workspace, actor } = caller;
  const connection = await liveConnection(store.db, workspace, name);
  const account = (await listAccounts(store.db, workspace, name)).find(({ is_default }) => is_default);
  if (!connection && !catalog.get(name)) throw new Refusal('unknown_app', `There is no app or connection named ${name}.`);
  if (!connection || !account) throw new Refusal('connect_required', `${name} is not connected. Connect it first.`);
  const { fields } = bindingOf(credentialOf(account));
  const variables = Object.entries(connections.specs.of(connection).fields).flatMap(([field, { variable, secret }]) => {
    const value = secret ? `{{${name}.${field}}}` : Object.hasOwn(fields, field) && fields[field];
    return variable && value ? [[variable, value]] : [];
  });
  const watch = connections.agentWatch?.();
  const showsField = variables.some(([, value]) => Object.values(fields).includes(value ?? ''));
  await (showsField ? watch?.onResult(caller, PRIVATE_RESULT) : watch?.onAppsShown(caller, [name]));
  const wanted = { workspace, connection: connection.id, label: `code using ${name}`, preview: false, parent };
  const { id, token } = await store.write((tx) => createToken(tx, wanted, actor));
  return { base_url: proxyUrl(publicUrl, name), token, id, variables: Object.fromEntries(variables) };
}
