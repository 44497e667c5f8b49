import { addressesIn } from './addresses.ts';
import { merged, type Sources, textsIn, wordsIn } from './exfiltration.ts';

/** What a model has been shown for one task. It is saved with the model's steps, and the model never sees or sets it. */
export interface Ledger {
  tainted: boolean;
  sources: Sources;
  /** The addresses that services returned. */
  addresses: string[];
  /** The addresses that the model sent, which a service may only have repeated. */
  sent: string[];
  served: boolean;
  usedOwnTools: boolean;
}

export const emptyLedger = (): Ledger => ({
  tainted: false,
  sources: [],
  addresses: [],
  sent: [],
  served: false,
  usedOwnTools: false,
});

/** A call of a service's. `answer` is absent if it failed: an error may repeat what was sent, so its words vouch for nothing. */
export function noteCall(ledger: Ledger, source: string, sent: unknown, answer?: { data: unknown }): void {
  ledger.served ||= answer !== undefined;
  ledger.sent = [...new Set([...ledger.sent, ...textsIn(sent).flatMap(addressesIn)])];
  ledger.sources = merged(ledger.sources, [[source, wordsIn(answer?.data)]]);
  // An answer may clip what it repeats.
  const isEcho = (address: string): boolean =>
    ledger.sent.some((own) => address.includes(own) || (address.includes('…') && own.includes(address.split('…')[0] ?? '')));
  const returned = textsIn(answer?.data).flatMap(addressesIn);
  ledger.addresses = [...new Set([...ledger.addresses, ...returned.filter((address) => !isEcho(address))])];
}
