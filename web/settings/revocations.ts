import { listed } from '../../bot/cards/wording.ts';
import type { Disconnected } from '../../connections/accounts/disconnect.ts';

export function isStillValid({ revocation }: Disconnected): boolean {
  return revocation.kind !== 'revoked';
}

/** What became of these sign-ins at their services. Those that came to the same share a sentence. */
export function revocationSentences(disconnected: readonly Disconnected[]): string[] {
  const alike = (one: Disconnected, other: Disconnected): boolean =>
    one.app === other.app && one.revocation.kind === other.revocation.kind;
  const firsts = disconnected.filter((each) => disconnected.find((other) => alike(each, other)) === each);
  return firsts.map((first) => {
    const accounts = disconnected.filter((other) => alike(first, other)).map(({ account }) => account);
    return sentenceFor(first, listed(accounts));
  });
}

function sentenceFor({ app, revocation }: Disconnected, accounts: string): string {
  switch (revocation.kind) {
    case 'revoked':
      return `${app} has ended its access.`;
    case 'left':
      return `The access for ${accounts} stays valid until you revoke it at ${app}.`;
    case 'unconfirmed':
      return `${app} did not confirm the revocation, so the access for ${accounts} may still be valid. Revoke it at ${app}.`;
    case 'held':
      return `The access for ${accounts} is not revoked yet, since that could sign ${listed(revocation.for)} out too.`;
  }
}
