import { enqueue } from '../../bot/outbox/outbox.ts';
import { randomId } from '../../core/ids.ts';
import type { Tx } from '../../store/store.ts';

/** Tells an owner, privately, of something that the operator did. */
export function tell(tx: Tx, user: string, markdown: string): Promise<void> {
  const message = { card: { kind: 'text', markdown }, user, tone: 'alert' } as const;
  return enqueue(tx, { key: randomId(), user, urgency: 'card', payload: { kind: 'message', message } });
}
