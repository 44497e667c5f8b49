import * as z from 'zod';
import type { Log } from '../../../core/log.ts';
import type { Content, Intake, RoomEvent } from '../../transport.ts';
import { FACT_TYPES } from '../client/room-state.ts';

export const SPOKEN_TYPES = ['m.room.message', 'm.sticker', 'm.reaction', 'm.room.redaction'];
export const ENCRYPTED = 'm.room.encrypted';
/** A sync and a gap ask for the same, so that a gap meets the last event of the sync before it. */
export const SYNCED_TYPES = [...SPOKEN_TYPES, ENCRYPTED, ...FACT_TYPES];

/** All that is kept of an event. `unsigned` is left behind, as it can hold the unmasked text of an edit. */
export interface TimelineEvent {
  event_id: string;
  type: string;
  sender: string;
  origin_server_ts: number;
  content: Content;
}

const wireEvent = z.object({
  event_id: z.string(),
  type: z.string(),
  sender: z.string(),
  origin_server_ts: z.number(),
  content: z.record(z.string(), z.unknown()),
  state_key: z.string().optional(),
  redacts: z.string().optional().catch(undefined),
  unsigned: z
    .object({
      /** The bot's own, when the event was sent. */
      membership: z.string().optional().catch(undefined),
      prev_content: z.object({ membership: z.string() }).optional().catch(undefined),
      redacted_because: z.unknown().optional(),
    })
    .optional()
    .catch(undefined),
});

type WireEvent = z.infer<typeof wireEvent>;

interface Stretch {
  /** Newest first. */
  events: TimelineEvent[];
  /** Whatever lies further back is history. */
  reachedInvitation: boolean;
}

/** What others said in a stretch of timeline, given newest first, as far back as the bot's invitation. */
export function readBack(newestFirst: readonly unknown[], bot: string, mask: Intake['mask']): Stretch {
  const events: TimelineEvent[] = [];
  for (const raw of newestFirst) {
    const event = wireEvent.safeParse(raw).data;
    if (!event) continue;
    if (beginsStay(event, bot)) return { events, reachedInvitation: true };
    if (event.sender === bot || event.state_key !== undefined || event.unsigned?.redacted_because) continue;
    if (event.type !== ENCRYPTED && !SPOKEN_TYPES.includes(event.type)) continue;
    // Where the invitation itself is missing, as it can be after a join over federation, this still tells.
    if (event.unsigned?.membership && !isPresent(event.unsigned.membership)) return { events, reachedInvitation: true };
    const { event_id, type, sender, origin_server_ts } = event;
    // Before room version 11 the target lies outside the content, and only that one is checked by the server.
    const content = type === 'm.room.redaction' && event.redacts ? { ...event.content, redacts: event.redacts } : event.content;
    events.push({ event_id, type, sender, origin_server_ts, content: type === ENCRYPTED ? content : mask(content) });
  }
  return { events, reachedInvitation: false };
}

export function headerOf(room: string, event: TimelineEvent): RoomEvent {
  return { room, id: event.event_id, sender: event.sender, sentAt: event.origin_server_ts };
}

/** One sync or transaction carries every room, so content that `mask` chokes on is emptied rather than left to stop them all. */
export function guarded(intake: Intake, log: Log): Intake {
  return {
    isOwner: (user) => intake.isOwner(user),
    accept: (tx, incoming) => intake.accept(tx, incoming),
    mask(content): Content {
      try {
        return intake.mask(content);
      } catch (err) {
        log.error({ err }, "an event's content could not be masked, and is left out");
        return {};
      }
    },
  };
}

/** The bot's invitation, or its join where it came uninvited. */
function beginsStay({ type, state_key, content, unsigned }: WireEvent, bot: string): boolean {
  return (
    type === 'm.room.member' &&
    state_key === bot &&
    isPresent(content.membership) &&
    !isPresent(unsigned?.prev_content?.membership)
  );
}

function isPresent(membership: unknown): boolean {
  return membership === 'invite' || membership === 'join';
}
