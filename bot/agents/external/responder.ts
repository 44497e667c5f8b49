import type { Responder } from '../../handlers/responder.ts';
import { handOff } from './hand-off.ts';

/** Leaves every request to another program, which finds it as a file in the owner's agent workspace. */
export const externalResponder: Responder = {
  run: async (_task, _state, _tools, turn) => ({ kind: 'handed_off', begin: (tx) => handOff(tx, turn) }),
};
