import type { Write } from '../store/store.ts';
import type { Account } from './accounts/accounts.ts';
import { type Disconnected, removeAccounts } from './accounts/disconnect.ts';
import { Refresher } from './accounts/refresh.ts';
import { Resealer } from './accounts/reseal.ts';
import { runApproved } from './builtin-tools/run.ts';
import type { Approval } from './gate/approvals.ts';
import type { CallResult } from './gate/call.ts';
import { Gate } from './gate/gate.ts';
import type { Parts } from './parts.ts';
import { SignIn } from './sign-in/sign-in.ts';
import { Specs } from './toolsets/specs.ts';
import { Tools } from './toolsets/tools.ts';
import { Toolsets } from './toolsets/toolsets.ts';

/** The parts of this folder that reach beyond SQL, wired together. The rest are functions of a transaction. */
export class Connections {
  readonly parts: Parts;
  readonly specs: Specs;
  readonly toolsets: Toolsets;
  readonly tools: Tools;
  readonly gate: Gate;
  readonly signIn: SignIn;
  readonly resealer: Resealer;

  constructor(parts: Parts) {
    this.resealer = new Resealer(parts);
    const refresher = new Refresher(parts, this.resealer);
    this.parts = parts;
    this.specs = new Specs(parts);
    this.toolsets = new Toolsets(parts, refresher);
    this.tools = new Tools(parts, this.specs, this.toolsets);
    this.gate = new Gate(parts, this.specs, this.toolsets, refresher);
    this.signIn = new SignIn(parts, this.specs, this.toolsets);
  }

  /** Runs what the owner approved for a caller without a request. `write` is the lease of the job that does so. */
  runApproved(approval: Approval, write: Write): Promise<CallResult> {
    return runApproved(this, approval, write);
  }

  /** Forgets the accounts, then asks their providers to end the grants. */
  async disconnect(accounts: readonly Account[], actor: string): Promise<Disconnected[]> {
    const revoke = await this.parts.store.write((tx) => removeAccounts(tx, this, accounts, actor));
    return revoke();
  }
}
