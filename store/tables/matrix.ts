import type { Generated } from 'kysely';

export interface MatrixTables {
  /** The login, the sync position and the layout of the key store, as JSON. */
  matrix_state: { key: string; value: string };
  /** The records of the device's IndexedDB databases. */
  matrix_keys: { database: string; store: string; key: string; value: Uint8Array };
  /** The rooms that the bot is in, as of the stored sync position. */
  matrix_rooms: {
    room: string;
    /** The newest event that a sync has shown. A gap reaches back no further. */
    last_event: string | null;
    /** Stands in for `last_event` until there is one: a time up to which the room has been read. */
    read_until: number | null;
  };
  /** This database's claim to be the one that runs the bot's account. It has one row, or none before its first start. */
  account_claim: {
    /** Counts the databases that have taken the account over. */
    generation: number;
    starts: number;
    /** The time in the newest stamp. */
    last_sent: number;
    /** Another database has taken the account over. */
    replaced: number;
  };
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
