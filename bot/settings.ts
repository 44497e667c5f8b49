import type { Limits } from '../core/limits.ts';
import type { People } from '../core/people.ts';

type Surface = 'dm' | 'panel' | 'ag2';

/** How long things are kept once they are over. Named as under `retention` in the configuration. */
interface Retention {
  /** Requests, waits, approvals and whatever was said in private. */
  conversation_days: number;
  /** Enough to recognise a reply to the bot, or a thread with it. */
  room_days: number;
  event_days: number;
}

export interface BotSettings {
  /** The bot's own Matrix id. */
  user: string;
  /** The source that tasks from Matrix get. */
  source: 'matrix' | 'ag2space';
  people: People;
  /** The transport can tell an owner's devices apart. */
  checksDevices: boolean;
  limits: Limits;
  retention: Retention;
  /** How long an outside agent has for a task, in milliseconds. */
  agentTimeout: number;
  /** The operator has declared that an outside agent starts each task with no memory of others. */
  agentIsFresh: boolean;
  /** Where private cards show. */
  surfaces: readonly Surface[];
}
