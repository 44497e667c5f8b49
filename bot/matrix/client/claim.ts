import * as z from 'zod';
import type { Db, Store } from '../../../store/store.ts';
import type { Stamp } from '../../outbox/stamp.ts';
import { ifStatus, path } from './homeserver.ts';
import type { Session } from './session.ts';

// Only one database may run the bot's account. The account data says which, and each start writes it anew.

export const CLAIM_TYPE = 'matrix-connect-bot.claim';

const claimSchema = z.object({ generation: z.int().min(0), starts: z.int().min(0) });
export type Claim = z.infer<typeof claimSchema>;

type Api = Pick<Session, 'user' | 'get' | 'put'>;

/** Whether account data of `CLAIM_TYPE` was written by a later start than `own`. */
export function supersedes(content: unknown, own: Claim): boolean {
  const other = claimSchema.safeParse(content).data;
  return other !== undefined && (other.generation - own.generation || other.starts - own.starts) > 0;
}

/** What the homeserver knows of this database. `stamps` gives those of the bot's newest events. */
export async function standingOfDatabase(
  api: Api,
  db: Db,
  stamps: () => Promise<Stamp[]>,
): Promise<'current' | 'old_copy' | 'replaced'> {
  const own = await db.selectFrom('account_claim').selectAll().executeTakeFirst();
  if (!own) return 'current';
  const published = await publishedClaim(api);
  if (own.replaced || (published && published.generation > own.generation)) return 'replaced';
  if (supersedes(published, own)) return 'old_copy';
  const unknown = (await stamps()).some(({ generation, time }) => generation === own.generation && time > own.last_sent);
  return unknown ? 'old_copy' : 'current';
}

/** A database with no claim takes the account over. The claim is stored first, so that no crash leaves it behind its own. */
export async function claimAccount(api: Api, store: Store): Promise<Claim> {
  const own = await store.db.selectFrom('account_claim').selectAll().executeTakeFirst();
  const claim = own
    ? { generation: own.generation, starts: own.starts + 1 }
    : { generation: ((await publishedClaim(api))?.generation ?? 0) + 1, starts: 1 };
  await store.write(async ({ db }) => {
    if (own) await db.updateTable('account_claim').set(claim).execute();
    else
      await db
        .insertInto('account_claim')
        .values({ ...claim, last_sent: 0, replaced: 0 })
        .execute();
  });
  await api.put(endpointOf(api), claim);
  return claim;
}

async function publishedClaim(api: Api): Promise<Claim | undefined> {
  return claimSchema.safeParse(await api.get(endpointOf(api)).catch(ifStatus(404))).data;
}

function endpointOf({ user }: Api): string {
  return path`/user/${user}/account_data/${CLAIM_TYPE}`;
}
