import type { Message } from '../../core/cards.ts';
import { SECOND } from '../../core/clock.ts';
import { randomId } from '../../core/ids.ts';
import { isOwner } from '../../core/people.ts';
import { md } from '../../core/text/markdown.ts';
import type { Tx } from '../../store/store.ts';
import type { Row } from '../../store/tables.ts';
import { enqueue } from '../outbox/outbox.ts';
import type { BotSettings } from '../settings.ts';
import type { RoomFacts } from '../transport.ts';

/** Some clients invite a room's members just after they have upgraded it. */
const INVITATION_PATIENCE = 5 * SECOND;

/**
 * An owner's upgrade of a room counts as their invitation to the new one, and they are asked for a real one if that is needed.
 * After anybody else's, the owners who have used the bot in that room are asked.
 */
export async function followUpgrade(
  tx: Tx,
  settings: BotSettings,
  old: Row<'rooms'>,
  { replaced, members }: RoomFacts,
): Promise<void> {
  if (!replaced || (await tx.db.selectFrom('rooms').select('id').where('id', '=', replaced.room).executeTakeFirst())) return;
  const { room, by } = replaced;
  const asking = (user: string): Message => {
    const place = old.dm_of === user ? 'Our chat' : old.name ? md`The room “${old.name}”` : 'A room that we share';
    const markdown = `${place} was upgraded, and I’m not in the new one. To use me there, invite ${md`${settings.user}`} to it.`;
    return { card: { kind: 'text', markdown }, user, tone: 'alert' };
  };
  if (by && isOwner(by, settings.people)) {
    const payload = { kind: 'join', via: by.slice(by.indexOf(':') + 1), refused: asking(by) } as const;
    return enqueue(tx, { key: randomId(), room, user: by, urgency: 'card', payload, heldUntil: tx.now + INVITATION_PATIENCE });
  }
  for (const user of members.filter((member) => isOwner(member, settings.people))) {
    const asked = tx.db.selectFrom('tasks').select('id').where('user_id', '=', user).where('room', '=', old.id).limit(1);
    if (old.dm_of !== user && !(await asked.executeTakeFirst())) continue;
    await enqueue(tx, { key: randomId(), user, urgency: 'card', payload: { kind: 'message', message: asking(user) } });
  }
}
