import { type ConnectCard, slugFor } from '../../../core/cards.ts';
import { MINUTE } from '../../../core/clock.ts';
import type { Log } from '../../../core/log.ts';
import { Pump } from '../../../store/pump.ts';
import type { Store } from '../../../store/store.ts';
import { CARDS_TOPIC, listCards, type StoredCard } from '../../state/cards.ts';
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

/** Keeps each owner's `state/connect-cards.json` in step with their private cards. */
export class CardFiles {
  readonly #store: Store;
  readonly #template: string;
  readonly #log: Log;
  readonly #pump: Pump;
  #stopListening: (() => void) | undefined;

  constructor(store: Store, template: string, log: Log) {
    this.#store = store;
    this.#template = template;
    this.#log = log;
    this.#pump = new Pump(() => this.#step(), store.clock, log);
  }

  get busy(): boolean {
    return this.#pump.busy;
  }

  start(): void {
    this.#stopListening = this.#store.listen(CARDS_TOPIC, this.#pump.wake);
    this.#pump.wake();
  }

  stop(): Promise<void> {
    this.#stopListening?.();
    return this.#pump.stop();
  }

  async #step(): Promise<number | undefined> {
    const stale = await this.#store.db
      .selectFrom('cards')
      .select(['id', 'owner', 'revision', 'hidden'])
      .where('filed_at', 'is', null)
      .execute();
    let retryAt: number | undefined;
    for (const owner of new Set(stale.map((card) => card.owner))) {
      try {
        await this.#write(owner);
      } catch (err) {
        this.#log.error({ err }, 'a cards file cannot be written; check agent.workspace');
        retryAt = this.#store.clock.now() + MINUTE;
        continue;
      }
      await this.#store.write(async ({ db, now }) => {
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

  async #write(owner: string): Promise<void> {
    const cards = (await listCards(this.#store.db, owner)).flatMap(fileEntry);
    await new AgentFolder(this.#template, owner).writeCards(JSON.stringify({ version: 1, cards }));
  }
}
