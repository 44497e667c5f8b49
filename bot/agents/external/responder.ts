import type { Agent, Outcome } from '../../handlers/responder.ts';

/** Leaves every request to another program, which finds it as a file in the owner's agent workspace. */
export class ExternalResponder implements Agent {
  async run(): Promise<Outcome> {
    return { kind: 'handed_off' };
  }
}
