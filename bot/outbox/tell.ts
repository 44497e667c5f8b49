import type { Message } from '../../core/cards.ts';
import { randomId } from '../../core/ids.ts';
import type { Tx } from '../../store/store.ts';
import { enqueue } from './outbox.ts';

export interface Telling extends Pick<Message, 'anyDevice'> {
  /** What has been told under this key is not told again. */
  key?: string;
  /** Their DM, unless given. */
  room?: string;
}

/** Tells an owner of something that answers no request. */
export function tell(tx: Tx, user: string, markdown: string, { key = randomId(), room, anyDevice }: Telling = {}): Promise<void> {
  const message: Message = { card: { kind: 'text', markdown }, user, tone: 'alert', anyDevice };
  return enqueue(tx, { key, room, user, urgency: 'card', payload: { kind: 'message', message } });
}
