import type { LookupAddress } from 'node:dns';
import { isIP, type LookupFunction } from 'node:net';
import { Refusal } from '../../core/refusal.ts';
import { type AddressVerdict, classifyAddress } from './address.ts';

/** Every address of a host name. */
export type Lookup = (hostname: string) => Promise<LookupAddress[]>;

/** The host with its port, even the scheme's own: the form in which `allow_private` lists it. */
export function endpointOf(url: URL): string {
  return `${url.hostname}:${portOf(url)}`;
}

function portOf(url: URL): string {
  return url.port || (url.protocol === 'http:' ? '80' : '443');
}

/** Decides which URLs and addresses may be dialled. It dials nothing itself. */
export class Guard {
  readonly #listed: Set<string>;
  readonly #lookup: Lookup;

  constructor(allowPrivate: readonly string[], lookup: Lookup) {
    this.#listed = new Set(allowPrivate.map(listedEndpoint));
    this.#lookup = lookup;
  }

  isListed(url: URL): boolean {
    return this.#listed.has(endpointOf(url));
  }

  /** What the URL alone can tell. A socket looks nothing up for a literal address, so that is judged here. */
  admit(url: URL): void {
    if (url.protocol !== 'https:' && url.protocol !== 'http:') {
      throw new Refusal('host_refused', `Only https URLs are fetched, and this one starts with ${url.protocol}`);
    }
    if (url.username || url.password) {
      throw new Refusal('host_refused', `A URL for ${url.host} carries a user name or password. Leave that out.`);
    }
    if (this.isListed(url)) return;
    const literal = url.hostname.replace(/^\[|\]$/g, '');
    const verdict = isIP(literal) ? classifyAddress(literal) : 'public';
    if (verdict !== 'public') throw refusalOf(url, verdict);
    if (url.protocol === 'http:') {
      const cure = `Use https, or have the operator list ${endpointOf(url)} under egress.allow_private.`;
      throw new Refusal('host_refused', `${url.host} would be reached over plain http. ${cure}`);
    }
  }

  /** Those of the host's addresses that may be dialled, one at least. */
  async resolve(url: URL): Promise<[LookupAddress, ...LookupAddress[]]> {
    const found = await this.#lookup(url.hostname);
    const [first, ...others] = found.filter(({ address }) => this.#allows(url, address));
    if (first) return [first, ...others];
    if (found[0]) throw refusalOf(url, classifyAddress(found[0].address));
    throw Object.assign(new Error('no address'), { code: 'ENOTFOUND' });
  }

  /** The socket dials what this returns, so no second DNS answer can come between the check and the dial. */
  socketLookup(url: URL): LookupFunction {
    return (_hostname, options, callback) => {
      this.resolve(url).then(
        (allowed) => (options.all ? callback(null, allowed) : callback(null, allowed[0].address, allowed[0].family)),
        (error) => callback(error, []),
      );
    };
  }

  #allows(url: URL, address: string): boolean {
    const verdict = classifyAddress(address);
    if (verdict === 'public') return true;
    if (verdict === 'malformed') return false;
    if (this.#listed.has(`${isIP(address) === 6 ? `[${address}]` : address}:${portOf(url)}`)) return true;
    // Listing a name trusts its DNS with the private network, but not with the machine's cloud credentials.
    return verdict !== 'metadata' && this.isListed(url);
  }
}

function listedEndpoint(entry: string): string {
  const url = /^[^/@]+:\d+$/.test(entry) ? URL.parse(`http://${entry}`) : null;
  if (!url)
    throw new Refusal('invalid', `egress.allow_private lists "${entry}", which is not a host and a port such as 10.0.0.5:3000.`);
  return endpointOf(url);
}

function refusalOf(url: URL, verdict: AddressVerdict): Refusal {
  const cure = verdict === 'metadata' ? '' : ` The operator can list ${endpointOf(url)} under egress.allow_private.`;
  return new Refusal('host_refused', `${url.host} leads to a ${verdict} address, which the egress does not dial.${cure}`);
}
