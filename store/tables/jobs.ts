import type { Generated } from 'kysely';

export interface JobTables {
  jobs: {
    id: Generated<number>;
    /** Jobs that share a key run one at a time, oldest first. */
    key: string;
    /** Jobs that have one share take only so many slots at once. */
    share: Generated<string>;
    payload: string;
    due_at: number;
    failures: number;
    /** How often its lease was taken from a process that had gone. */
    takeovers: Generated<number>;
    lease: string | null;
  };
}
