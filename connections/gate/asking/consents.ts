import { DAY } from '../../../core/clock.ts';
import type { Db, Tx } from '../../../store/store.ts';
import type { Row } from '../../../store/tables.ts';

/** After this long, a metered tool asks again in the same conversation. */
export const CONSENT_LIFE = DAY;

type Use = Omit<Row<'metered_consents'>, 'at'>;

export async function hasConsent(db: Db, use: Use, now: number): Promise<boolean> {
  const consent = await db
    .selectFrom('metered_consents')
    .select('at')
    .where((row) => row.and(use))
    .executeTakeFirst();
  return consent !== undefined && consent.at > now - CONSENT_LIFE;
}

export async function noteConsent(tx: Tx, { connection, operation, conversation }: Use): Promise<void> {
  await tx.db
    .insertInto('metered_consents')
    .values({ connection, operation, conversation, at: tx.now })
    .onConflict((conflict) => conflict.columns(['connection', 'operation', 'conversation']).doUpdateSet({ at: tx.now }))
    .execute();
}
