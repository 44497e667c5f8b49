import { Refusal } from '../../core/refusal.ts';
import { endpointOf } from '../guard/guard.ts';
import type { Binding } from '../protocol.ts';
import { Scrubber, type Secrets } from '../scrub/scrubber.ts';
import type { DerivedKey } from './keyring.ts';
import { type Placed, place } from './placement.ts';

/** What a call needs: the secrets in their places, and a scrubber that knows them all. */
interface Credentials {
  placed: Placed;
  scrubber: Scrubber;
}

/** An opened credential. */
export class Account {
  readonly binding: Binding;
  readonly key: DerivedKey;
  readonly secrets: ReadonlyMap<string, string>;
  /** Its own secrets and its operator's client secret: all that a service might send back. */
  readonly known: Secrets;
  /** What a format may name. */
  readonly values: ReadonlyMap<string, string>;
  #latest: (Credentials & { token?: string }) | undefined;

  constructor(binding: Binding, key: DerivedKey, secrets: ReadonlyMap<string, string>, operatorSecret = '') {
    this.binding = binding;
    this.key = key;
    this.secrets = secrets;
    this.known = [...secrets, ['client_secret', operatorSecret]];
    // These two are for the token URL alone.
    const placeable = [...secrets].filter(
      ([field]) => !binding.oauth || (field !== 'refresh_token' && field !== 'client_secret'),
    );
    // The plain fields win: they are part of the binding, while anyone with the public key can seal one more secret.
    this.values = new Map([...placeable, ...Object.entries(binding.fields).filter(([, value]) => value !== '')]);
  }

  checkHost(url: URL): void {
    const { hosts, name } = this.binding;
    if (hosts.includes(url.host) || hosts.includes(endpointOf(url))) return;
    throw new Refusal(
      'host_refused',
      `${url.host || url.protocol} is not one of ${name}'s hosts. Add it to "hosts" and connect again.`,
    );
  }

  /** `token` is the result of the binding's `token` exchange, if it has one. */
  credentialsFor(token?: string): Credentials {
    if (this.#latest && this.#latest.token === token) return this.#latest;
    const { binding } = this;
    if (binding.oauth && !this.secrets.get('token')) {
      throw new Refusal('connect_required', `Nobody is signed in to ${binding.name}. Connect it first.`);
    }
    const exchanged: Secrets = token ? [['token', token]] : [];
    const placed = place(binding, new Map([...this.values, ...exchanged]));
    const secrets = [...this.known, ...exchanged];
    // In base64, a short password is recognisable only together with its user name.
    const inBasic = secrets.find(([field]) => `${binding.basic?.username}${binding.basic?.password}`.includes(`{${field}}`));
    if (inBasic && placed.basic) secrets.push([inBasic[0], Buffer.from(placed.basic).toString('base64')]);
    this.#latest = { token, placed, scrubber: new Scrubber(binding.name, secrets) };
    return this.#latest;
  }
}
