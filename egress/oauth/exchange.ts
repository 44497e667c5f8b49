import { Refusal } from '../../core/refusal.ts';
import type { Allowance, Outbound } from '../guard/outbound.ts';
import type { Account } from '../keys/account.ts';
import { place } from '../keys/placement.ts';
import type { Grant, OAuthBinding } from '../protocol.ts';
import { parseUrl } from '../schemas.ts';
import type { Secrets } from '../scrub/scrubber.ts';
import { readTokenAnswer, type TokenAnswer, type Tokens, tokenRequest } from './token-answer.ts';

export interface OAuthClient {
  id: string;
  secret?: string;
  /** The only token and revocation URLs at which this client is used. */
  urls: string[];
}

/** `invalid_grant` (RFC 6749, 5.2), and what GitHub and Slack say in its place. */
const DEAD_GRANT = new Set([
  'invalid_grant',
  'bad_verification_code',
  'bad_refresh_token',
  'invalid_code',
  'code_already_used',
  'invalid_refresh_token',
  'token_revoked',
  'token_expired',
]);

/** Gitea says `unauthorized_client` both for a wrong client secret and for a dead grant. Only the description tells which. */
const DEAD_GRANT_DESCRIPTIONS = new Set(['token was already used', 'unable to parse refresh token', 'client is not authorized']);

/** On revocation these mean that the token is dead already, which is what was wanted. */
const DEAD_TOKEN = new Set([...DEAD_GRANT, 'invalid_token', 'invalid_auth']);

/** One account's dealings with its OAuth provider. No redirect is followed, and nothing is sent twice. */
export class OAuthExchange {
  readonly #account: Account;
  readonly #oauth: OAuthBinding;
  readonly #clients: ReadonlyMap<string, OAuthClient>;
  readonly #outbound: Outbound;
  readonly #allowance: Allowance;

  constructor(account: Account, clients: ReadonlyMap<string, OAuthClient>, outbound: Outbound) {
    const { oauth, name } = account.binding;
    if (!oauth) throw new Refusal('invalid', `${name} was not connected with OAuth, so it has no grant to exchange.`);
    this.#account = account;
    this.#oauth = oauth;
    this.#clients = clients;
    this.#outbound = outbound;
    this.#allowance = outbound.allowance('answer_bytes');
  }

  /** RFC 6749, 4.1.3, with RFC 7636, 4.5. */
  redeem({ code, verifier, redirectUri }: Extract<Grant, { type: 'code' }>): Promise<Tokens> {
    const proof = verifier ? { code_verifier: verifier } : undefined;
    const fields = { grant_type: 'authorization_code', code, redirect_uri: redirectUri, ...proof };
    return this.#grant(fields, Object.entries({ code, ...proof }));
  }

  /** RFC 6749, 6. */
  async refresh(): Promise<Tokens> {
    const old = this.#account.secrets.get('refresh_token');
    if (!old) throw new Refusal('rejected', `${this.#account.binding.name} gave no refresh token. Connect it again.`);
    const tokens = await this.#grant({ grant_type: 'refresh_token', refresh_token: old }, []);
    return { ...tokens, refresh: tokens.refresh ?? old };
  }

  /** RFC 7009. Both tokens are named, since a provider need not end one with the other, and may know only one kind. */
  async revoke(): Promise<void> {
    if (!this.#oauth.revokeUrl) return;
    const url = parseUrl(this.#oauth.revokeUrl, 'revocation URL');
    if (this.#oauth.revokeStyle === 'github') return this.#deleteGrant(url);
    const answers: TokenAnswer[] = [];
    for (const [field, hint] of [
      ['refresh_token', 'refresh_token'],
      ['token', 'access_token'],
    ] as const) {
      const token = this.#account.secrets.get(field);
      if (token) answers.push(await this.#post(url, { token, token_type_hint: hint }, []));
    }
    const ended = answers.some(({ outcome, error }) => outcome === 'ok' || DEAD_TOKEN.has(error));
    const failed = answers.find(({ outcome }) => outcome === 'busy') ?? (ended ? undefined : answers[0]);
    if (failed) throw notRevoked(url, failed);
  }

  /** GitHub's "Delete an app authorization", under `applications`. */
  async #deleteGrant(applications: URL): Promise<void> {
    const { binding, known, secrets } = this.#account;
    const { id } = this.#oauth.client;
    const pair = `${id}:${this.#clientSecret(applications) ?? ''}`;
    const url = new URL(`${applications.href}/${encodeURIComponent(id)}/grant`);
    const { headers, body } = tokenRequest({ access_token: secrets.get('token') ?? '' }, 'json');
    headers.authorization = `Basic ${Buffer.from(pair).toString('base64')}`;
    const answer = await this.#outbound.once({ method: 'DELETE', url, headers, body }, this.#allowance);
    const read = readTokenAnswer(answer, binding.name, [...known, ['client_secret', pair]]);
    if (read.outcome !== 'ok') throw notRevoked(url, read);
  }

  /** Throws unless the other account's sign-in would be the very same, by somebody who holds the same client secret. */
  checkSameClient(other: Account): void {
    const clientOf = ({ binding: { oauth }, secrets }: Account): string =>
      JSON.stringify([oauth?.client, oauth?.tokenUrl, oauth?.revokeUrl, oauth?.resource, secrets.get('client_secret')]);
    if (clientOf(other) === clientOf(this.#account)) return;
    throw new Refusal('invalid', `${other.binding.name} has another OAuth client, so it needs a sign-in of its own.`);
  }

  async #grant(fields: Record<string, string>, passing: Secrets): Promise<Tokens> {
    const url = parseUrl(this.#oauth.tokenUrl, 'token URL');
    const { resource, client } = this.#oauth;
    const { outcome, tokens, error, description, summary } = await this.#post(
      url,
      { ...fields, ...(resource && { resource }) },
      passing,
    );
    if (tokens) return tokens;
    if (outcome === 'busy')
      throw new Refusal('unavailable', `${url.host} cannot give a token just now (${summary}). Try again later.`);
    // A registration may lapse, and connecting again makes a new one.
    const forgotten = error === 'invalid_client' && client.from === 'registered';
    if (forgotten || DEAD_GRANT.has(error) || (error === 'unauthorized_client' && DEAD_GRANT_DESCRIPTIONS.has(description))) {
      throw new Refusal('rejected', `${url.host} turned the sign-in down (${summary}). Connect again.`);
    }
    throw new Refusal('unavailable', `${url.host} gave no token (${summary}). Check the OAuth client's id, secret and URLs.`);
  }

  async #post(url: URL, fields: Record<string, string>, passing: Secrets): Promise<TokenAnswer> {
    const { clientAuth, tokenBody, tokenPath, client } = this.#oauth;
    const secret = this.#clientSecret(url);
    // Not percent-encoded first, whatever RFC 6749, 2.3.1 says: providers that do not decode are the more common.
    const pair = secret && clientAuth === 'basic' ? `${client.id}:${secret}` : undefined;
    const identity = pair ? undefined : { client_id: client.id, ...(secret ? { client_secret: secret } : undefined) };
    const { headers, body } = tokenRequest({ ...fields, ...identity }, tokenBody);
    if (pair) headers.authorization = `Basic ${Buffer.from(pair).toString('base64')}`;

    // An endpoint inside the API wants the API's fixed headers too, such as its version. They are those that hold no field.
    const { binding } = this.#account;
    const fixed = binding.hosts.includes(url.host) ? place(binding, new Map()).headers : undefined;
    const answer = await this.#outbound.once({ method: 'POST', url, headers: { ...fixed, ...headers }, body }, this.#allowance);
    const secrets: Secrets = [...this.#account.known, ...passing, ['client_secret', pair ?? '']];
    return readTokenAnswer(answer, binding.name, secrets, tokenPath);
  }

  /** Anyone can write a binding, so the operator's secret goes by the operator's own list of URLs. */
  #clientSecret(url: URL): string | undefined {
    const { client } = this.#oauth;
    if (client.from !== 'operator') return this.#account.secrets.get('client_secret')?.trim();
    const configured = this.#clients.get(client.provider);
    if (configured?.id !== client.id) {
      const cure = `Restore apps.${client.provider}.client_id, or connect again.`;
      throw new Refusal('unavailable', `The OAuth client of this sign-in is not in the egress's configuration. ${cure}`);
    }
    if (!configured.urls.some((listed) => URL.parse(listed)?.href === url.href)) {
      throw new Refusal(
        'host_refused',
        `The client under apps.${client.provider} is not for use at ${url.origin}${url.pathname}.`,
      );
    }
    return configured.secret;
  }
}

function notRevoked({ host }: URL, { summary }: TokenAnswer): Refusal {
  return new Refusal('unavailable', `${host} did not revoke the sign-in (${summary}). Remove it in that account's settings.`);
}
