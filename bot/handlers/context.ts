import type { Catalog } from '../../catalog/catalog.ts';
import type { Connections } from '../../connections/connections.ts';
import type { Log } from '../../core/log.ts';
import type { Store } from '../../store/store.ts';
import type { BotSettings } from '../settings.ts';

/** What handlers are given. They hold no transport: whatever they say goes through the outbox. */
export interface Context {
  store: Store;
  log: Log;
  catalog: Catalog;
  /** An origin, with no slash at the end. */
  publicUrl: string;
  settings: BotSettings;
  connections: Connections;
  /** Something other than recipes answers requests, and may put a question into whatever it writes. */
  converses: boolean;
  /** Lays a service's JSON out as Markdown. */
  describe(data: unknown): string;
}
