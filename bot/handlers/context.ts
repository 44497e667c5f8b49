import type { Connections } from '../../connections/connections.ts';
import type { Store } from '../../store/store.ts';
import type { Model } from '../agents/model/types.ts';
import type { BotSettings } from '../settings.ts';
import type { Agent } from './responder.ts';

/** What handlers are given. They hold no transport: whatever they say goes through the outbox. */
export interface Context {
  store: Store;
  settings: BotSettings;
  connections: Connections;
  agent: Agent;
  /** Where there is one, it answers in the agent's place. */
  model?: Model;
  /** Lays a service's JSON out as Markdown. */
  describe(data: unknown): string;
}
