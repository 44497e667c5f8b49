import { Refusal, type RefusalCode } from '../../core/refusal.ts';
import { md } from '../../core/text/markdown.ts';
import type { Reach } from '../privacy/audience.ts';
import type { Turn } from './turn.ts';

/** After these nothing has been done, and an edit may put the request right. */
const MISREAD: RefusalCode[] = ['invalid', 'unknown_app', 'unknown_tool'];

/** Does the work, and makes a refusal the task's reply. */
export async function refusing(turn: Turn, reach: Exclude<Reach, 'public'>, work: () => Promise<void>): Promise<void> {
  try {
    await work();
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    const ending = MISREAD.includes(error.code) && turn.task.pauses === 0 ? 'not_understood' : undefined;
    await turn.finish(async () => ({ reach, ending, markdown: md`${error.message}` }));
  }
}
