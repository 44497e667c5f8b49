import { Refresher } from './accounts/refresh.ts';
import { Resealer } from './accounts/reseal.ts';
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
}
