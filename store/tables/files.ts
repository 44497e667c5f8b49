import type { Generated } from 'kysely';

export interface FileTables {
  /** The messages that "this" can mean in a request. */
  carried: {
    id: Generated<number>;
    task: string;
    room: string;
    event: string;
    /** Null until it has been fetched. */
    message: string | null;
    /** It is the owner's own, proven, and they are known to mean it. */
    own: number;
    /** What the Matrix device is to fetch. */
    wanted: 'message' | 'file' | null;
    /** The reference to its file, once that has been fetched. */
    file: string | null;
    /** Why it cannot be had, as a sentence. */
    problem: string | null;
  };
  /** The bytes of files, in pieces, so that no statement holds the database for long. */
  files: {
    workspace: string;
    digest: string;
    /** From 0. */
    part: number;
    /** The task that needs it. For a caller with no task, its approval or its token. */
    holder: string;
    /** It stays until then, even if no task needs it. */
    kept_until: number;
    bytes: Uint8Array;
  };
}
