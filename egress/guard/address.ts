import { isIP } from 'node:net';
import ipaddr from 'ipaddr.js';

export type AddressVerdict = 'public' | 'loopback' | 'private' | 'link-local' | 'metadata' | 'reserved' | 'malformed';

/** Where clouds hand out a machine's credentials. Azure's second address lies in public space. */
const METADATA = new Set([
  '169.254.169.254',
  '169.254.170.2',
  '168.63.129.16',
  '100.100.100.200',
  '192.0.0.192',
  'fd00:ec2::254',
]);

const VERDICTS: Record<string, AddressVerdict> = {
  unicast: 'public',
  loopback: 'loopback',
  private: 'private',
  carrierGradeNat: 'private',
  uniqueLocal: 'private',
  deprecatedSiteLocal: 'private',
  linkLocal: 'link-local',
};

const GLOBAL_UNICAST = ipaddr.IPv6.parseCIDR('2000::/3');
const NAT64 = ipaddr.IPv6.parseCIDR('64:ff9b::/96');

/** Judges an address as a resolver or the URL parser writes it. The octal, hex and short spellings are `malformed` here. */
export function classifyAddress(text: string): AddressVerdict {
  if (!isIP(text) || !ipaddr.isValid(text)) return 'malformed';
  const address = destinationOf(ipaddr.parse(text.replace(/%.*/, '')));
  if (METADATA.has(address.toString())) return 'metadata';
  const verdict = VERDICTS[address.range()] ?? 'reserved';
  return verdict === 'public' && address instanceof ipaddr.IPv6 && !address.match(GLOBAL_UNICAST) ? 'reserved' : verdict;
}

/** A mapped or NAT64 (RFC 6052) address leads to the IPv4 address inside it. */
function destinationOf(address: ipaddr.IPv4 | ipaddr.IPv6): ipaddr.IPv4 | ipaddr.IPv6 {
  const wraps = address instanceof ipaddr.IPv6 && (address.isIPv4MappedAddress() || address.match(NAT64));
  return wraps ? ipaddr.fromByteArray(address.toByteArray().slice(12)) : address;
}
