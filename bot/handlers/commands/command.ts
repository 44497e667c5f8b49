import { Refusal } from '../../../core/refusal.ts';
import type { Reach } from '../../privacy/audience.ts';
import type { Turn } from '../turn.ts';
import type { Intent } from './reading/intent.ts';

/** A command finishes its turn, unless it finds that a sentence only looked like one. */
type Run = (turn: Turn, intent: Intent) => Promise<unknown>;

export interface Command {
  /** Who hears of a refusal. */
  reach: Exclude<Reach, 'public'>;
  run: Run;
  /**
   * It passes the queue and the limit on messages, since it can take authority away. Commands that undo each other share a lane,
   * and so keep their order.
   */
  lane?: 'cards' | 'levels' | 'browsers' | 'status';
  /** It first needs a proven "yes", where its message is unproven. The others only read or take away, or see to it themselves. */
  widens?(intent: Intent): boolean;
}

export const NOT_A_COMMAND = 'not_a_command';

export function usage(form: string, example: string): Refusal {
  return new Refusal('invalid', `That takes the form ${form}, as in ${example}`);
}
