import { HOUR } from '../../core/clock.ts';
import type { Db, Tx } from '../../store/store.ts';
import { closeLink, type LinkApp } from './links.ts';

/** An offer that nobody has acted on by then is no longer what an agent means by that name. */
const OFFER_LIFE = HOUR;

/** A spec that `connection_ask` was given, and that the owner has not taken yet. */
export interface Offer {
  link: string;
  name: string;
  spec: string;
  /** It is to replace the spec of a live connection. */
  isChange: boolean;
}

/** Those of one name all have the same spec. */
export async function listOffers(db: Db, workspace: string, now: number): Promise<Offer[]> {
  const links = await db
    .selectFrom('links')
    .select(['id', 'purpose', 'apps'])
    .where('workspace', '=', workspace)
    .where('state', '=', 'open')
    .where('wait', 'is', null)
    .where('created_at', '>', now - OFFER_LIFE)
    .execute();
  return links.flatMap(({ id, purpose, apps }) =>
    (JSON.parse(apps) as LinkApp[]).flatMap(({ name, spec }) =>
      spec ? { link: id, name, spec, isChange: purpose === 'reconnect' } : [],
    ),
  );
}

/** Withdraws the offers of that name. The links of those that have the spec `keeping` go on working. */
export async function withdrawOffers(tx: Tx, workspace: string, name: string, keeping?: string): Promise<void> {
  for (const offer of await listOffers(tx.db, workspace, tx.now))
    if (offer.name === name && offer.spec !== keeping) await closeLink(tx, offer.link, 'revoked');
}
