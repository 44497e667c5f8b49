import { X509Certificate } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { createSecureContext, rootCertificates, type SecureContext } from 'node:tls';
import { Agent, type buildConnector, type Dispatcher, Pool, ProxyAgent } from 'undici';
import { Refusal } from '../../core/refusal.ts';
import type { Guard } from './guard.ts';

/** A call has one deadline for all its steps, which takes the place of undici's timers for each. */
const POOL: Pool.Options = { headersTimeout: 0, bodyTimeout: 0 };

/** The pooled connections to services. Every new one passes the guard. */
export class Dialler {
  readonly #guard: Guard;
  readonly #direct: Dispatcher;
  readonly #proxied: Dispatcher | undefined;

  constructor(guard: Guard, { proxy, caFile }: { proxy?: string; caFile?: string }) {
    const tls = caFile ? { secureContext: trusting(caFile) } : {};
    this.#guard = guard;
    this.#direct = new Agent({
      factory: (origin) => new Pool(origin, { ...POOL, connect: { ...tls, lookup: guard.socketLookup(new URL(origin)) } }),
    });
    this.#proxied = proxy
      ? new ProxyAgent({
          uri: proxy,
          requestTls: tls,
          proxyTls: tls,
          factory: (origin, options) => {
            const { connect } = options as { connect: buildConnector.connector };
            return new Pool(origin, { ...POOL, connect: guardedTunnel(guard, new URL(origin), connect) });
          },
        })
      : undefined;
  }

  /** Throws `host_refused` for a URL that may not be dialled. */
  dispatcherFor(url: URL): Dispatcher {
    this.#guard.admit(url);
    return this.#proxied && !this.#guard.isListed(url) ? this.#proxied : this.#direct;
  }

  async close(): Promise<void> {
    await Promise.all([this.#direct.destroy(), this.#proxied?.destroy()]);
  }
}

/** The proxy does the dialling, and on many networks only it can resolve outside names, so a failed look-up is no refusal. */
function guardedTunnel(guard: Guard, url: URL, tunnel: buildConnector.connector): buildConnector.connector {
  return (options, callback) => {
    guard.resolve(url).then(
      () => tunnel(options, callback),
      (error) => (error instanceof Refusal ? callback(error, null) : tunnel(options, callback)),
    );
  };
}

/** The public authorities and the operator's own. OpenSSL skips what it cannot read, so each certificate is parsed first. */
function trusting(caFile: string): SecureContext {
  try {
    const file = readFileSync(caFile);
    const blocks = file.toString().match(/-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g) ?? [file];
    return createSecureContext({ ca: [...rootCertificates, ...blocks.map((block) => new X509Certificate(block).toString())] });
  } catch (error) {
    throw new Refusal('invalid', `egress.ca_file: no certificate can be read from ${caFile} (${(error as Error).message}).`);
  }
}
