import { randomBytes } from 'node:crypto';
import type { Account } from './service.ts';

export const OAUTH_CLIENT = { client_id: 'the-bot', client_secret: randomBytes(12).toString('hex') };

/** So short that the bot refreshes before every call. */
const ACCESS_SECONDS = 30;

/** A refresh token that came a second time, which ended its grant. */
export interface Reuse {
  account: string;
  /** When it was first exchanged, and when it came again. */
  spentAt: number;
  at: number;
  /** The bot had used what it got for the token, so that was not lost on its way. */
  successorUsed: boolean;
  /** The bot had been put back to an older state. */
  rewound: boolean;
}

interface Grant {
  account: Account;
  /** The account's `disconnects` when it was given. */
  era: number;
  pairs: { access: string; refresh: string; issuedAt: number; used: boolean }[];
  ended: boolean;
}

/** An OAuth provider that rotates refresh tokens, and ends the grant when one is used twice (RFC 9700, 4.14.2). */
export class Provider {
  readonly reuses: Reuse[] = [];
  refreshes = 0;
  readonly #codes = new Map<string, Account>();
  readonly #issued = new Map<string, { grant: Grant; at: number }>();

  /** The owner's visit to its page. Returns the code. */
  consent(account: Account) {
    const code = randomBytes(12).toString('hex');
    this.#codes.set(code, account);
    return code;
  }

  /** The token endpoint. */
  exchange({ client_secret, code, refresh_token }: Record<string, string>) {
    if (client_secret !== OAUTH_CLIENT.client_secret) return Response.json({ error: 'invalid_client' }, { status: 401 });
    const grant = code ? this.#redeem(code) : this.#rotate(refresh_token);
    if (!grant) return Response.json({ error: 'invalid_grant' }, { status: 400 });
    const [access, refresh] = ['a', 'r'].map((kind) => grant.account.keyStem + kind + randomBytes(6).toString('hex'));
    for (const token of [access, refresh]) this.#issued.set(token, { grant, at: grant.pairs.length });
    grant.pairs.push({ access, refresh, issuedAt: Date.now(), used: false });
    return Response.json({ access_token: access, refresh_token: refresh, token_type: 'Bearer', expires_in: ACCESS_SECONDS });
  }

  /** `ended`: the bot cannot know yet that it is no good. `wrong`: it was never an access token, or its owner has disconnected. */
  judge(token: string): 'good' | 'ended' | 'wrong' {
    const { grant, at = 0 } = this.#issued.get(token) ?? {};
    if (grant?.pairs[at].access !== token || grant.era !== grant.account.disconnects) return 'wrong';
    grant.pairs[at].used = true;
    return grant.ended ? 'ended' : 'good';
  }

  #redeem(code: string): Grant | undefined {
    const account = this.#codes.get(code);
    this.#codes.delete(code);
    return account && { account, era: account.disconnects, pairs: [], ended: false };
  }

  #rotate(token: string) {
    const { grant, at = 0 } = this.#issued.get(token) ?? {};
    if (grant?.pairs[at].refresh !== token || grant.ended) return undefined;
    const [successor, later] = grant.pairs.slice(at + 1);
    if (!successor) {
      this.refreshes++;
      return grant;
    }
    grant.ended = true;
    const { label: account, rewound } = grant.account;
    this.reuses.push({ account, spentAt: successor.issuedAt, at: Date.now(), successorUsed: successor.used || !!later, rewound });
    return undefined;
  }
}
