export interface FileTables {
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
