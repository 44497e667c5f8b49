import { rangeReadingsOf, WHOLE_DAY } from '../../actions/time/clocks.ts';
import { readTime } from '../../actions/time/pieces.ts';
import { clockLabel, nowOf } from '../../actions/time/span.ts';
import { Refusal } from '../../core/refusal.ts';
import type { Tx } from '../../store/store.ts';
import { zoneAt } from '../stays.ts';
import { noteChangeForRules, type Workspace } from '../workspaces.ts';

// They are stored as they are shown: 22:00–07:00.

const two = (number: number): string => String(number).padStart(2, '0');
const labelOf = (minutes: number): string => `${two(Math.floor((minutes % WHOLE_DAY) / 60))}:${two(minutes % 60)}`;

/** `words` are two hours, such as "10pm to 7am", or "off". */
export async function setQuietHours(tx: Tx, workspace: Workspace, words: string): Promise<Workspace> {
  const { clock, ...others } = readTime(words) ?? {};
  // "10 to 7" is the night.
  const part = clock?.until && clock.at.minutes % 720 > clock.until.minutes % 720 ? 'evening' : undefined;
  const [hours] = clock?.until && !clock.zone ? rangeReadingsOf(clock.at, clock.until, part) : [];
  const isOff = /^(?:off|none|no|)$/i.test(words.trim());
  if (!isOff && (!hours || hours[1] - hours[0] >= WHOLE_DAY || Object.values(others).some(Boolean)))
    throw new Refusal(
      'invalid',
      'Quiet hours are the same each day. Give their start and their end, as in 10pm to 7am, or say off.',
    );
  const quiet_hours = hours?.map(labelOf).join('–') ?? null;
  await tx.db.updateTable('workspaces').set({ quiet_hours }).where('id', '=', workspace.id).execute();
  await noteChangeForRules(tx, workspace.id);
  return { ...workspace, quiet_hours };
}

/** When the quiet hours end, if this moment is in them. */
export function quietUntil(workspace: Workspace, at: number): number | undefined {
  const [from, until] = workspace.quiet_hours?.split('–') ?? [];
  if (!from || !until) return undefined;
  const now = nowOf({ sentAt: at, timezone: zoneAt(workspace, at) });
  const clock = clockLabel(now);
  if (!(from < until ? from <= clock && clock < until : from <= clock || clock < until)) return undefined;
  const [hour, minute] = until.split(':').map(Number);
  return +now
    .plus({ days: clock < until ? 0 : 1 })
    .set({ hour, minute })
    .startOf('minute');
}

export function quietSentence({ quiet_hours }: Workspace): string {
  return quiet_hours
    ? `Your quiet hours are ${quiet_hours}. Watches keep their news until those are over. Whatever you have asked for at a time still comes at that time.`
    : 'You have no quiet hours, so watches tell you their news at any hour.';
}
