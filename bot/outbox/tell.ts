import type { Message } from '../../core/cards.ts';
import { randomId } from '../../core/ids.ts';
import type { Tx } from '../../store/store.ts';
import { enqueue, type Outgoing } from './outbox.ts';

export interface Telling
  extends Partial<Pick<Message, 'anyDevice' | 'origin' | 'tone'>>,
    Pick<Outgoing, 'room' | 'task' | 'purpose'> {
  /** What has been told under this key is not told again. */
  key?: string;
}

/** Tells an owner of something that is no request's answer. */
export function tell(tx: Tx, user: string, markdown: string, telling: Telling = {}): Promise<void> {
  const { key = randomId(), tone = 'alert', origin, anyDevice, ...row } = telling;
  const message: Message = { card: { kind: 'text', markdown }, user, origin, tone, anyDevice };
  return enqueue(tx, { ...row, key, user, urgency: 'card', payload: { kind: 'message', message } });
}
