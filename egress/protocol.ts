import type * as z from 'zod';
import type { Admit } from '../core/concurrency/byte-budget.ts';
import type { ServiceResponse } from '../core/http.ts';
import { Refusal } from '../core/refusal.ts';
import type { bindingSchema, orderSchemas } from './schemas.ts';

export type Binding = z.infer<typeof bindingSchema>;
export type OAuthBinding = NonNullable<Binding['oauth']>;
export type Placement = Pick<Binding, 'headers' | 'query' | 'basic'>;
export type Order<Method extends keyof typeof orderSchemas> = z.infer<(typeof orderSchemas)[Method]>;
export type Credential = Order<'call'>['credential'];
export type Grant = Order<'exchange'>['grant'];

export interface WorkspaceKey {
  key: string;
  /** base64url */
  publicKey: string;
}

export interface Exchanged {
  /** The credential with its new tokens sealed in, or after a revocation with none. */
  credential: Credential;
  /** Seconds. */
  expiresIn?: number;
  /** The scopes that were granted, if the provider said. */
  scopes?: string[];
  /** For those that came with a code, in their order. */
  together?: Credential[];
}

/** Every method throws a `Refusal` for an expected failure; an answer with an error status is no failure of `call` or `fetch`. */
export interface Egress {
  publicKey(workspace: string): Promise<WorkspaceKey>;
  /** With `admit`, a large answer is taken in only once that has made room for it. */
  call(order: Order<'call'>, admit?: Admit): Promise<ServiceResponse>;
  /** Throws `rejected` when the provider turns the grant down for good, as with `invalid_grant`. */
  exchange(order: Order<'exchange'>): Promise<Exchanged>;
  /**
   * A GET with no secret, under the same address guard, of at most `limits.document_bytes`.
   * A `direct` one follows no redirect, and is of at most `limits.answer_bytes`.
   */
  fetch(url: string, options?: Omit<Order<'fetch'>, 'url'>, admit?: Admit): Promise<ServiceResponse>;
  /** The same secrets and binding, sealed under the current master key. */
  reseal(order: Order<'reseal'>): Promise<Credential>;
  /** For each of the others, whether it is of the same connection and has the same fields and secrets. */
  compare(order: Order<'compare'>): Promise<boolean[]>;
  /** Resolves if the egress answers. */
  ping(): Promise<void>;
}

/** Where a client finds the egress. */
export type EgressAddress = { socket: string } | { url: string; token: string };

/** A `host_refused` for a redirect. The first request was sent, so a write may have taken effect, as with `no_answer`. */
export class RedirectRefusal extends Refusal {
  constructor(message: string) {
    super('host_refused', message);
  }
}
