import * as z from 'zod';
import type { Row } from '../../../store/tables.ts';

/** How far the bot has read a room. The time counts only until an event is known. */
export type ReadMark = Pick<Row<'matrix_rooms'>, 'last_event' | 'read_until'>;

const header = z.object({ event_id: z.string(), origin_server_ts: z.number() });

/** The events that came after the mark, and whether the mark itself was among those given. */
export function afterMark(newestFirst: readonly unknown[], mark: ReadMark | undefined): { newer: unknown[]; reached: boolean } {
  const at = newestFirst.findIndex((raw) => {
    const event = header.safeParse(raw).data;
    if (!event || !mark) return false;
    if (mark.last_event !== null) return event.event_id === mark.last_event;
    return mark.read_until !== null && event.origin_server_ts <= mark.read_until;
  });
  return { newer: newestFirst.slice(0, at < 0 ? undefined : at), reached: at >= 0 };
}

export function lastEventOf(oldestFirst: readonly unknown[]): string | undefined {
  return header.safeParse(oldestFirst.at(-1)).data?.event_id;
}
