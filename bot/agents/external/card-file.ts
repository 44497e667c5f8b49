import { type ConnectCard, slugFor } from '../../../core/cards.ts';
import { MINUTE } from '../../../core/clock.ts';
import type { Log } from '../../../core/log.ts';
import type { Store } from '../../../store/store.ts';
import { listCards, type StoredCard } from '../../state/cards.ts';
import { AgentFolder } from './folder.ts';

const FILE_STATUS: Partial<Record<ConnectCard['status'], string>> = { claim: 'claimed', cancelled: 'expired' };
const seconds = (milliseconds: number): number => Math.floor(milliseconds / 1000);

/** A card as the AG2 Space client reads it. It never holds the request. Approvals have no form there. */
export function fileEntry({ id, room, origin, owner, card, absorbed_by, created_at, updated_at }: StoredCard): object[] {
  if (card.kind !== 'connect') return [];
  const entry = {
    id,
    room,
    event: origin?.event,
    for: owner,
    toolkits: card.apps.map(({ name, label }) => ({ slug: slugFor(name), name: label })),
    lines: card.lines.map(({ at, text }) => ({ ts: seconds(at), text })),
    status: FILE_STATUS[card.status] ?? card.status,
    created: seconds(created_at),
    updated: seconds(updated_at),
    mode: card.mode === 'switch' ? 'switch' : undefined,
    into: absorbed_by ?? undefined,
  };
  return [entry];
}

/** Brings each owner's `state/connect-cards.json` in step with their private cards. Returns when to try again, if it must. */
export async function fileCards(store: Store, template: string, log: Log): Promise<number | undefined> {
  const unfiled = store.db.selectFrom('cards').select(['id', 'owner', 'revision', 'hidden']).where('filed_at', 'is', null);
  const stale = await unfiled.execute();
  let retryAt: number | undefined;
  for (const owner of new Set(stale.map((card) => card.owner))) {
    try {
      const cards = (await listCards(store.db, owner)).flatMap(fileEntry);
      await new AgentFolder(template, owner).writeCards(JSON.stringify({ version: 1, cards }));
    } catch (err) {
      log.error({ err }, 'a cards file cannot be written; check agent.workspace');
      retryAt = store.clock.now() + MINUTE;
      continue;
    }
    await store.write(async ({ db, now }) => {
      for (const seen of stale.filter((card) => card.owner === owner)) {
        await db
          .updateTable('cards')
          .set({ filed_at: now })
          .where((row) => row.and(seen))
          .execute();
      }
    });
  }
  return retryAt;
}
