/** A file, whose bytes are in SQL. This is what passes through parameters, approvals, the journal and cards. */
export interface FileRef {
  /** SHA-256 of the bytes. */
  digest: string;
  name: string;
  /** Its media type. */
  type: string;
  size: number;
}
