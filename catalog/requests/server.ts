import { Refusal } from '../../core/refusal.ts';
import type { HttpOperation, Server } from '../documents/compiled.ts';
import { own } from '../json.ts';
import { type Address, normalHost, slotsOf, splitUrl } from '../spec/address.ts';
import { fillPlain, hostsOf } from '../spec/fields.ts';
import { specAt } from '../spec/instance.ts';
import type { Spec } from '../spec/spec.ts';
import { percentEncode } from './styles.ts';

type Fields = Readonly<Record<string, string>>;

/** A spec's URL with the account's plain fields in it. */
export function filledUrl(url: string, fields: Fields): string {
  const missing = slotsOf(url).find((name) => !own(fields, name));
  if (missing) throw new Refusal('invalid', `The address ${url} needs the field ${missing}.`);
  return fillPlain(url, fields);
}

/** The egress checks this too. Refusing here says what to change, and does so before an approval is asked for. */
export function onOwnHost(url: string, spec: Spec, fields: Fields): string {
  const parsed = URL.parse(url);
  if (!parsed) throw new Refusal('invalid', `The document gives ${url} as the address, which is no URL. Set "base_url".`);
  const { href, host } = parsed;
  if (hostsOf(spec, fields).includes(host)) return href;
  throw new Refusal('host_refused', `${host} is not one of ${spec.label}'s hosts. Add it to "hosts", or set "base_url".`);
}

/** What an operation's path is added to: its own server, else `base_url`, else the document's server on one of the spec's hosts. */
export function baseOf(operation: HttpOperation, app: Spec, fields: Fields): string {
  const [spec, hosts] = [specAt(app, fields), hostsOf(app, fields)];
  const servers = operation.servers.map((server) => splitUrl(expanded(server, fields, hosts)));
  const listed = servers.filter((one) => hosts.includes(hostOf(one)));
  const server =
    listed.find(({ origin }) => origin.startsWith('https:')) ??
    listed[0] ??
    servers.find(({ host }) => !host) ??
    servers[0] ??
    splitUrl('');
  const path = server.path.replace(/^\.(\/|$)/, '').replace(/^(?=[^/])/, '/');

  if (spec.base_url && !(operation.ownServers && server.host)) {
    const base = splitUrl(filledUrl(spec.base_url, fields));
    if (`${path}/`.startsWith(`${base.path}/`)) return base.origin + path;
    return base.origin + (server.host || base.path.endsWith(path) ? base.path : base.path + path);
  }
  if (server.host) {
    // The egress speaks plain http only to an address that the operator listed, which has a port.
    const host = hostOf(server);
    return `${/^http:/i.test(server.origin) && /:\d+$/.test(host) ? 'http' : 'https'}://${host}${path}`;
  }
  const document = splitUrl(fillPlain(spec.openapi?.url ?? '', fields));
  return (
    (hosts.includes(document.host) ? document.origin : `https://${hosts[0] ?? filledUrl(spec.hosts[0] ?? '', fields)}`) + path
  );
}

function hostOf({ host }: Address): string {
  return normalHost(host.replace(/:80$/, '')) ?? host;
}

/** A variable takes the plain field of its name, or else its default; in the host, whatever makes it one of the spec's hosts. */
function expanded({ url, defaults }: Server, fields: Fields, hosts: string[]): string {
  const fill = (text: string, encode: (value: string) => string): string =>
    text.replace(/\{([^{}]+)\}/g, (slot, name: string) => {
      const given = own(fields, name);
      return given && !/^\.+$/.test(given) ? encode(given) : (own(defaults, name) ?? slot);
    });
  const { origin, host, path } = splitUrl(url);
  const filled = splitUrl(fill(origin, String));
  const [before = '', ...rest] = host.toLowerCase().split(/\{[^{}]+\}/);
  const fitting =
    rest.length > 0 &&
    !hosts.includes(filled.host) &&
    hosts.find((one) => one.startsWith(before) && one.endsWith(rest.at(-1) ?? ''));
  return (fitting ? `https://${fitting}` : filled.origin) + filled.path + fill(path, percentEncode);
}
