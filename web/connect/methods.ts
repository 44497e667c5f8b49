import { SLOT, splitUrl } from '../../catalog/spec/address.ts';
import { checkPlainFields, fillPlain } from '../../catalog/spec/fields.ts';
import type { Spec } from '../../catalog/spec/spec.ts';
import { bindingOf, credentialOf } from '../../connections/accounts/accounts.ts';
import { takesKey } from '../../connections/sign-in/binding.ts';
import type { Step } from '../../connections/sign-in/visit.ts';
import { Refusal } from '../../core/refusal.ts';

/** `oauth` uses the operator's client or one that the bot registers, and `client` the owner's own. */
export type Method = 'oauth' | 'key' | 'client';

/** How the page offers a sign-in, and what it knows already. */
export interface Offer {
  method: Method;
  others: Method[];
  fields: Record<string, string>;
  clientId?: string;
}

/** The easiest method comes first, unless the owner asked for one or an account signs in again the way it did before. */
export function offerOf({ spec, client, accounts, app }: Step, asked: string | undefined): Offer {
  const usable = { oauth: client ?? spec.oauth?.discovered?.registration, key: takesKey(spec), client: spec.oauth && !client };
  // That a discovered server takes a key is only a guess.
  const order: Method[] = spec.oauth?.discovered ? ['oauth', 'client', 'key'] : ['oauth', 'key', 'client'];
  const methods = order.filter((method) => usable[method]);
  const account = accounts.find(({ id }) => id === app.account);
  const before = account && bindingOf(credentialOf(account));
  const ownClient = before?.oauth?.client.from === 'owner' ? before.oauth.client.id : undefined;
  const earlier = before && (ownClient ? 'client' : before.oauth ? 'oauth' : 'key');
  const [method = 'key'] = [asked, earlier, methods[0]].flatMap((wanted) => methods.filter((each) => each === wanted));
  return { method, others: methods.filter((each) => each !== method), fields: before?.fields ?? {}, clientId: ownClient };
}

/** Every host that the secret will reach. A field that is empty or does not read yet stands as its name: its label could pass for a host. */
export function destinationsOf(spec: Spec, method: 'key' | 'oauth', typed: Record<string, string>): string[] {
  const fields: Record<string, string> = {};
  for (const [name, field] of Object.entries(spec.fields)) {
    try {
      Object.assign(fields, checkPlainFields({ ...spec, fields: { [name]: field } }, typed));
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
    }
  }
  const exchanges = method === 'key' ? [spec.token?.url] : [spec.oauth?.token_url, spec.oauth?.revoke_url];
  const formats = [...spec.hosts, ...exchanges.flatMap((url) => (url ? splitUrl(url).host : []))];
  return [...new Set(formats.map((format) => fillPlain(format, fields).replace(SLOT, '‹$1›')))];
}
