import type { Generated } from 'kysely';

export interface OutsideTables {
  /** Each time that a request is in an outside agent's hands. The request itself has one ending, however many of these it has. */
  handoffs: {
    id: Generated<number>;
    owner: string;
    workspace: string;
    /** The id under which the agent knows it, and so the name of its task and result files. */
    name: string;
    task: string;
    /** A `claim` has no file. A `dropped` task's was written by another program. */
    kind: 'request' | 'resume' | 'claim' | 'dropped';
    /** The wait that a resume or a claim comes from. */
    wait: string | null;
    /** For a claim: the handoff whose answer is to answer this request too. */
    carrier: number | null;
    /** Only an `open` one can still answer. One that is `waiting` or `answered` has yet to get its result file. */
    state: 'open' | 'waiting' | 'answered' | 'closed';
    file: 'due' | 'there' | 'gone';
    /** The most private kind of call that the workspace's agents made while it was open. */
    saw: 'nothing' | 'public' | 'private';
    /** What the gate last said was missing while it was open. */
    needs: string | null;
    /** Where the agent's answer went, and under which of the agent's operation ids. */
    delivered: 'room' | 'private' | null;
    operation: string | null;
    created_at: number;
    deadline_at: number;
    closed_at: number | null;
  };
  /** What an owner's outside agent has been shown. It outlives a workspace, as the agent's memory does. */
  agent_knowledge: {
    owner: string;
    fact: 'private' | `${'room' | 'shown' | 'called'} ${string}`;
    /** The newest handoff that was live when it was shown, or 0. */
    handoff: number;
  };
}
