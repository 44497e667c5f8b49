import type { Db } from '../../../store/store.ts';
import type { TimelineEvent } from '../sync/timeline.ts';

// Anyone who can post as a user can post one of their old ciphertexts again, and it decrypts as it did the first time.

const SIGNATURE_BYTES = 64;

/**
 * A Megolm message ends in its session's signature over the message's index and text. That names the index as well as the
 * number does, and unlike the number it cannot be written in a second way. Half of it is enough to tell messages apart.
 */
function rowOf({ content, event_id }: TimelineEvent): { id: string; event_id: string } {
  const signature = Buffer.from(String(content.ciphertext), 'base64').subarray(-SIGNATURE_BYTES);
  return { id: signature.toString('base64', 0, SIGNATURE_BYTES / 2), event_id };
}

/** For an event that has been decrypted: whether an earlier one had the same ciphertext. */
export async function isReplay(db: Db, event: TimelineEvent): Promise<boolean> {
  const first = await db
    .insertInto('matrix_ciphertexts')
    .values(rowOf(event))
    .onConflict((conflict) =>
      conflict.column('id').doUpdateSet((kept) => ({ event_id: kept.ref('matrix_ciphertexts.event_id') })),
    )
    .returning('event_id')
    .executeTakeFirstOrThrow();
  return first.event_id !== event.event_id;
}

/** Records events from a room's history, which is read backwards: the oldest with a ciphertext is its original. */
export async function noteHistory(db: Db, newestFirst: readonly TimelineEvent[]): Promise<void> {
  for (const row of newestFirst.map(rowOf)) {
    await db
      .insertInto('matrix_ciphertexts')
      .values(row)
      .onConflict((conflict) => conflict.column('id').doUpdateSet(row))
      .execute();
  }
}
