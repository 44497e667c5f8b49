import type { Sentence } from '../../core/cards.ts';
import { counted } from '../../core/text/plain.ts';
import type { Answered, Call } from '../calls.ts';
import type { Run } from '../run.ts';
import type { Change, Written } from './calendar.ts';

/** The card for a write, and the card and answer for its undoing. */
export interface Wording extends Required<Sentence> {
  undo: Required<Sentence> & { markdown: string };
}

/** Makes the changes under one card, and says how to undo them. */
export async function commit(
  run: Run,
  { undo, ...card }: Wording,
  changes: readonly (Change & { label?: string })[],
  careful: boolean,
): Promise<Written[]> {
  const answers = await run.write(
    card,
    changes.map(({ call, label }) => ({ ...call, label })),
    careful,
  );
  const written: Written[] = [];
  for (const [at, change] of changes.entries()) written.push(await change.after(answers[at] as Answered));
  const calls = written.flatMap((each, at) => (each.undo ? { ...each.undo, label: changes[at]?.label } : []));
  const cannot = `I can’t undo that safely. Please change it back in ${run.app.spec.label}.`;
  run.undoWith(calls.length === changes.length ? { ...undo, calls } : { cannot });
  return written;
}

/** The egress puts `{{app.field}}` where an answer held a secret. Such text is not what the service has. */
export function isScrubbed({ app }: Run, text: string): boolean {
  return text.includes(`{{${app.name}.`);
}

export function refuseScrubbed(run: Run): never {
  return run.fail(
    `That event holds this account’s password or token, which I never see, so I can’t write it back whole. Please change it in ${run.app.spec.label}.`,
  );
}

/** Nothing, if it would write scrubbed text back. */
export const unlessScrubbed = (run: Run, call: Call): Call | undefined =>
  isScrubbed(run, JSON.stringify(call)) ? undefined : call;

/** Who hears of a change to an event with so many guests. */
export function toldLabel(guests: number, tells: boolean): string | undefined {
  if (guests === 0) return undefined;
  return tells ? `${counted(guests, 'guest')} may be told` : 'its guests are not told, since this server sends no mail';
}
