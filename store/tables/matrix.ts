import type { Generated } from 'kysely';

export interface MatrixTables {
  /** The login, the sync position and the layout of the key store, as JSON. */
  matrix_state: { key: string; value: string };
  /** The records of the device's IndexedDB databases. */
  matrix_keys: { database: string; store: string; key: string; value: Uint8Array };
  /** The rooms that the bot is in, as of the stored sync position. */
  matrix_rooms: { room: string };
  /** What has been synced and not yet handed over. Each room's is worked through by `batch`, then `position`. */
  matrix_inbox: { room: string; batch: number; position: number; item: string };
  /** Events that wait for their room key. `tell_at` is null once they have been reported. */
  matrix_locked: {
    id: Generated<number>;
    room: string;
    event_id: string;
    session: string;
    event: string;
    locked_at: number;
    tell_at: number | null;
  };
  /** Events already taken from the inbox: a homeserver may give one twice. */
  matrix_seen: { event_id: string; seen_at: number };
  /** Each ciphertext of an owner's, with the event that first held it. Kept for good, as the keys that open it are. */
  matrix_ciphertexts: { id: string; event_id: string };
}
