import { lookup as systemLookup } from 'node:dns/promises';
import { LRUCache } from 'lru-cache';
import { type Clock, HOUR, MINUTE } from '../core/clock.ts';
import type { Admit } from '../core/concurrency/byte-budget.ts';
import { MOST_ENCODED_BYTES } from '../core/files.ts';
import type { ServiceResponse } from '../core/http.ts';
import { digest } from '../core/ids.ts';
import type { Limits } from '../core/limits.ts';
import type { Log } from '../core/log.ts';
import { ifRefused, Refusal } from '../core/refusal.ts';
import { Dialler } from './guard/dialler.ts';
import { Guard, type Lookup } from './guard/guard.ts';
import { type Allowance, Outbound, type Outgoing, type Route } from './guard/outbound.ts';
import { joined } from './guard/round-trip.ts';
import { Account } from './keys/account.ts';
import { Keyring, openSecrets, sealSecrets } from './keys/keyring.ts';
import { addCredentials, outgoingOf } from './keys/placement.ts';
import { type OAuthClient, OAuthExchange } from './oauth/exchange.ts';
import { registerClient } from './oauth/registration.ts';
import type { Tokens } from './oauth/token-answer.ts';
import { TokenCache } from './oauth/token-cache.ts';
import type { Order } from './protocol.ts';
import { type Credential, type Egress, type Exchanged, RedirectRefusal, type WorkspaceKey } from './protocol.ts';
import { bindingSchema, parseJson, parseUrl } from './schemas.ts';
import { checkedFile } from './scrub/file.ts';

export interface LocalEgressSettings {
  keyFile: string;
  /** Each a host and a port. */
  allowPrivate: string[];
  /** The operator's clients, by provider. */
  oauthClients: Record<string, OAuthClient>;
  limits: Limits;
  proxy?: string;
  caFile?: string;
}

export interface EgressParts {
  clock: Clock;
  log: Log;
  lookup?: Lookup;
}

/** Each comparison could be a guess at a stored password. */
const COMPARED_IN_AN_HOUR = 500;

const ANY_HOST: Route = { effect: 'read', signed: false, check: () => {}, addCredentials: (request) => request };

/** The egress itself, in this process. `startEgress` puts it behind a socket. */
export class LocalEgress implements Egress {
  readonly #keyring: Keyring;
  readonly #dialler: Dialler;
  readonly #outbound: Outbound;
  readonly #tokens: TokenCache;
  readonly #clients: ReadonlyMap<string, OAuthClient>;
  readonly #limits: Limits;
  readonly #log: Log;
  /** Opening a secret costs many times what the rest of a call does. */
  readonly #accounts = new LRUCache<string, Account>({ max: 1000, ttl: 5 * MINUTE, ttlAutopurge: true });
  /** By workspace: how many comparisons it has had in this hour of the clock. */
  readonly #compared = new Map<string, { hour: number; count: number }>();
  readonly #clock: Clock;

  private constructor(settings: LocalEgressSettings, { clock, log, lookup }: EgressParts, keyring: Keyring) {
    const guard = new Guard(settings.allowPrivate, lookup ?? ((hostname) => systemLookup(hostname, { all: true })));
    this.#keyring = keyring;
    this.#clock = clock;
    this.#dialler = new Dialler(guard, settings);
    this.#outbound = new Outbound(this.#dialler, settings.limits, clock);
    this.#tokens = new TokenCache(this.#outbound, clock);
    this.#clients = new Map(Object.entries(settings.oauthClients));
    this.#limits = settings.limits;
    this.#log = log;
  }

  static async open(settings: LocalEgressSettings, parts: EgressParts): Promise<LocalEgress> {
    return new LocalEgress(settings, parts, await Keyring.load(settings.keyFile));
  }

  async publicKey(workspace: string): Promise<WorkspaceKey> {
    const { key, publicKey } = await this.#keyring.current(workspace);
    return { key, publicKey };
  }

  async call(order: Order<'call'>, admit?: Admit): Promise<ServiceResponse> {
    const { workspace, credential, request, effect, preview, rpcId, download, upload } = order;
    if (preview) throw new Refusal('preview', 'A preview never opens a connection. Make this call from production.');
    const id = idOf(workspace, credential);
    const account = this.#accounts.get(id) ?? (await this.#open(workspace, credential));
    const outgoing = { ...outgoingOf(request), rpcId, ...(upload && { body: uploaded(upload) }) };
    account.checkHost(outgoing.url);
    const allowance = {
      ...this.#outbound.allowance('answer_bytes', download || upload ? 'file_seconds' : undefined),
      download,
      admit,
    };
    const exchange = account.binding.token;
    if (!exchange) return this.#send(account, undefined, outgoing, effect, allowance);

    // Other calls wait for the same token, so its answer must not wait for room that they hold.
    const forToken = { ...allowance, admit: undefined };
    const { token, fresh } = await this.#tokens.get(id, account, exchange, forToken);
    const answer = await this.#send(account, token, outgoing, effect, allowance);
    if (answer.status !== 401) return answer;
    this.#tokens.forget(id, token);
    if (fresh || effect === 'write') return answer;
    try {
      const renewed = await this.#tokens.get(id, account, exchange, forToken);
      return await this.#send(account, renewed.token, outgoing, effect, allowance);
    } catch (error) {
      throw error instanceof Refusal && error.code === 'unreachable' ? new Refusal('no_answer', error.message) : error;
    }
  }

  async exchange({ workspace, credential, grant }: Order<'exchange'>): Promise<Exchanged> {
    const account = await this.#open(workspace, credential);
    if (grant.type === 'register') {
      // The binding changes, so no secret that was sealed to the old one is carried over.
      const { binding, secret } = await registerClient(this.#outbound, account.binding, grant);
      const issued = new Map(secret ? [['client_secret', secret]] : []);
      return { credential: await sealSecrets(account.key, JSON.stringify(binding), issued) };
    }
    if (grant.type === 'token') {
      const { token } = account.binding;
      if (!token) throw new Refusal('invalid', `${account.binding.name} has no token exchange.`);
      await this.#tokens.get(idOf(workspace, credential), account, token, this.#outbound.allowance('answer_bytes'));
      return { credential };
    }
    const provider = new OAuthExchange(account, this.#clients, this.#outbound);
    if (grant.type === 'revoke') {
      await provider.revoke();
      this.#accounts.delete(idOf(workspace, credential));
      return { credential: await withTokens(account, credential) };
    }
    // Only tokens that this very exchange brings go to further bindings, and never a secret that was stored.
    const others: [Account, Credential][] = [];
    for (const other of (grant.type === 'code' && grant.together) || []) others.push([await this.#open(workspace, other), other]);
    for (const [other] of others) provider.checkSameClient(other);
    const tokens = await (grant.type === 'code' ? provider.redeem(grant) : provider.refresh());
    const together = others.length > 0 ? await Promise.all(others.map((other) => withTokens(...other, tokens))) : undefined;
    const { expiresIn, scopes } = tokens;
    return { credential: await withTokens(account, credential, tokens), expiresIn, scopes, together };
  }

  async fetch(url: string, { direct }: Omit<Order<'fetch'>, 'url'> = {}, admit?: Admit): Promise<ServiceResponse> {
    const request = { method: 'GET', url: parseUrl(url, 'address to fetch'), headers: {} };
    if (direct) return this.#outbound.once(request, { ...this.#outbound.allowance('answer_bytes'), admit });
    return this.#outbound.sendWithRedirects(request, ANY_HOST, { ...this.#outbound.allowance('document_bytes'), admit });
  }

  async reseal({ workspace, credential }: Order<'reseal'>): Promise<Credential> {
    const { secrets } = await this.#open(workspace, credential);
    return sealSecrets(await this.#keyring.current(workspace), credential.binding, secrets);
  }

  async compare({ workspace, credential, others }: Order<'compare'>): Promise<boolean[]> {
    const fingerprintOf = async (each: Credential): Promise<string> => {
      const { binding, secrets } = await this.#open(workspace, each);
      return digest(JSON.stringify([binding.connection, Object.entries(binding.fields).sort(), [...secrets].sort()]));
    };
    const own = await fingerprintOf(credential);
    const [hour, earlier] = [Math.floor(this.#clock.now() / HOUR), this.#compared.get(workspace)];
    const count = others.length + (earlier?.hour === hour ? earlier.count : 0);
    if (count > COMPARED_IN_AN_HOUR) throw new Refusal('unavailable', 'There have been too many sign-ins. Try again in an hour.');
    this.#compared.set(workspace, { hour, count });
    return Promise.all(others.map(async (other) => (await fingerprintOf(other).catch(ifRefused('sealed'))) === own));
  }

  async ping(): Promise<void> {}

  /** Drops the connections to services, and the opened secrets. */
  async close(): Promise<void> {
    this.#accounts.clear();
    await this.#dialler.close();
  }

  async #open(workspace: string, credential: Credential): Promise<Account> {
    const binding = parseJson(bindingSchema, credential.binding, 'binding');
    if (binding.workspace !== workspace)
      throw new Refusal('sealed', 'This account was sealed for another workspace. Connect again.');
    const key = await this.#keyring.named(workspace, credential.key);
    const client = binding.oauth?.client;
    const operatorSecret = client?.from === 'operator' ? this.#clients.get(client.provider)?.secret : undefined;
    const account = new Account(binding, key, await openSecrets(key, credential), operatorSecret);
    this.#accounts.set(idOf(workspace, credential), account);
    return account;
  }

  async #send(
    account: Account,
    token: string | undefined,
    request: Outgoing,
    effect: Route['effect'],
    allowance: Allowance,
  ): Promise<ServiceResponse> {
    const { placed, scrubber } = account.credentialsFor(token);
    const route: Route = {
      effect,
      signed: true,
      check: (url) => account.checkHost(url),
      addCredentials: (hop, home) => addCredentials(hop, placed, home),
    };
    const { connection } = account.binding;
    try {
      const answer = await this.#outbound.sendWithRedirects(request, route, allowance);
      this.#log.debug({ connection, host: request.url.host, status: answer.status }, 'called a service');
      const { download } = allowance;
      if (!download || answer.status >= 300) return await scrubber.answer(answer, this.#limits.answer_bytes);
      const body = await checkedFile(answer.body, download.field, scrubber);
      return { status: answer.status, headers: scrubber.headers(answer.headers), body };
    } catch (error) {
      // A redirect lets the service choose a host name, and so a part of the message.
      const message = scrubber.text((error as Error).message);
      if (error instanceof RedirectRefusal) throw new RedirectRefusal(message);
      throw error instanceof Refusal ? new Refusal(error.code, message) : new Error(message);
    }
  }
}

function uploaded(pieces: Uint8Array[]): Buffer {
  const body = joined(pieces.map((piece) => Buffer.from(piece.buffer, piece.byteOffset, piece.length)));
  if (body.length <= MOST_ENCODED_BYTES) return body;
  throw new Refusal('invalid', `A request with files may have ${MOST_ENCODED_BYTES} bytes in all. Send less.`);
}

/** Under the key that is already in hand: once the provider has rotated a token, nothing may fail before it is sealed. */
function withTokens(account: Account, { binding }: Credential, tokens?: Tokens): Promise<Credential> {
  const secrets = new Map(account.secrets);
  secrets.delete('token');
  secrets.delete('refresh_token');
  if (tokens) secrets.set('token', tokens.access);
  if (tokens?.refresh) secrets.set('refresh_token', tokens.refresh);
  return sealSecrets(account.key, binding, secrets);
}

/** Every character counts, so a changed credential never finds what the true one opened. */
function idOf(workspace: string, { key, binding, secrets }: Credential): string {
  return JSON.stringify([workspace, key, secrets]) + binding;
}
