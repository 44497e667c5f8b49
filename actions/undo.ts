import type { Action, Answer } from './action.ts';
import type { ActionApp, Undo } from './calls.ts';

export type Reversal = Exclude<Undo, { cannot: string }>;

/** The action that makes the calls which an earlier one left for "undo". */
export function undoAction(app: ActionApp, { summary, details, calls, markdown }: Reversal): Action {
  return {
    id: 'undo',
    about: 'Reverse the last write.',
    sample: 'undo',
    effect: 'write',
    slots: {},
    examples: [],
    promise: () => 'undo that',
    offers: [
      {
        app,
        aloud: false,
        fits: () => true,
        missing: () => undefined,
        async run(_, run): Promise<Answer> {
          await run.write({ summary: `Undo: ${summary}`, details }, calls, true);
          run.undoWith({ cannot: 'That was itself an undo, and I go back no further. Ask for what you want instead.' });
          return { markdown, private: true };
        },
      },
    ],
  };
}
