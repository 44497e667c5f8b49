import type { Responder } from '../../handlers/responder.ts';
import { listCarried } from '../../state/carried.ts';
import { handOff } from './hand-off.ts';

/** Leaves every request to another program, which finds it as a file in the owner's agent workspace. */
export const externalResponder: Responder = {
  async run(_task, _state, tools, turn) {
    // The task file lists the request's files, so they are fetched first. Words are not handed on without the file that they are about.
    const content = await (await tools.chat?.())?.read('file');
    const hasFile = (await listCarried(turn.context.store.db, turn.task.id)).some(({ message }) => message?.attachment);
    if (hasFile && content && 'kind' in content) return { kind: 'answer', markdown: content.markdown };
    return { kind: 'handed_off', begin: (tx) => handOff(tx, turn) };
  },
};
