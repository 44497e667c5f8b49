import type { Task } from '../state/tasks.ts';

type Audience = 'room' | 'private';

/**
 * One private call taints the whole answer: an agent may have mixed it into any sentence.
 * What was asked in a DM stays private even so, because that room may be shared by the time the answer is sent.
 */
export function audienceOf(asked: Task['channel_kind'], tainted: boolean): Audience {
  return asked === 'room' && !tainted ? 'room' : 'private';
}
