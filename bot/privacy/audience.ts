import type { Task } from '../state/tasks.ts';

/**
 * Who may hear a reply when it was asked for in a shared room.
 * `public` goes to the room. `private` goes to the DM, and the room is told so. Of `unseen`, the room gets nothing at all.
 */
export type Reach = 'public' | 'private' | 'unseen';

interface Answer {
  /** The responder was shown something private. That taints the whole answer, since it may be mixed into any sentence. */
  tainted: boolean;
  /** It is a question, and the request goes on with the reply. */
  holdsUp: boolean;
  /** What the responder itself says of it. */
  private?: boolean;
  unseen?: boolean;
}

export function reachOfAnswer(answer: Answer): Reach {
  const hidden = answer.tainted || answer.private === true;
  if (answer.unseen || (hidden && answer.holdsUp)) return 'unseen';
  return hidden ? 'private' : 'public';
}

/** What was asked in a DM stays private whatever its reach, because that room may be shared by the time the answer is sent. */
export function audienceOf(asked: Task['channel_kind'], reach: Reach): 'room' | 'private' {
  return asked === 'room' && reach === 'public' ? 'room' : 'private';
}
