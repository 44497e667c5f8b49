import type { Intake } from '../../transport.ts';
import { FACT_TYPES } from '../client/room-state.ts';
import type { KeyNews, RoomKey } from '../crypto/device.ts';
import { type Entry, eventEntries, FRONT, type Item } from './inbox.ts';
import { afterMark, lastEventOf, type ReadMark } from './read-mark.ts';
import { readBack } from './timeline.ts';

interface Events {
  events?: { type?: string; state_key?: string; sender?: string; content?: { membership?: unknown } }[];
}

interface RoomNews {
  state?: Events;
  timeline?: Events & { limited?: boolean; prev_batch?: string };
}

export interface SyncAnswer extends KeyNews {
  next_batch: string;
  account_data?: { events?: { type?: string; content?: unknown }[] };
  rooms?: {
    join?: Record<string, RoomNews>;
    leave?: Record<string, RoomNews>;
    invite?: Record<string, { invite_state?: Events }>;
  };
}

interface Standpoint {
  bot: string;
  /** `undefined` for the first sync ever. */
  since: string | undefined;
  batch: number;
  /** The rooms that the bot was in at `since`, and how far it had read each. */
  joined: ReadonlyMap<string, ReadMark>;
  mask: Intake['mask'];
}

interface Plan {
  entries: Entry[];
  entered: string[];
  left: string[];
  /** Each room's newest event. */
  lastEvents: Map<string, string>;
}

/** What a sync adds to the inbox. */
export function planSync(answer: SyncAnswer, keys: readonly RoomKey[], { bot, since, batch, joined, mask }: Standpoint): Plan {
  const plan: Plan = { entries: [], entered: [], left: [], lastEvents: new Map() };
  const { join = {}, leave = {}, invite = {} } = answer.rooms ?? {};
  let front = FRONT;
  const put = (room: string, item: Item): void => void plan.entries.push({ room, batch, position: front++, item });
  const putTimeline = (room: string, { timeline = {} }: RoomNews): void => {
    const newestFirst = (timeline.events ?? []).toReversed();
    const { events, reachedInvitation } = readBack(newestFirst, bot, mask);
    const until = joined.get(room);
    if ((timeline.limited || !until) && timeline.prev_batch && !reachedInvitation && !afterMark(newestFirst, until).reached) {
      put(room, { kind: 'gap', from: timeline.prev_batch, to: until && since, until, above: -events.length });
    }
    plan.entries.push(...eventEntries(room, batch, 0, events));
  };

  // A room that the bot was put out of and asked back into may be listed as an invitation only.
  for (const room of new Set([...Object.keys(leave), ...Object.keys(invite)])) {
    if (!joined.has(room) || room in join) continue;
    plan.left.push(room);
    put(room, { kind: 'ready', incoming: { kind: 'room', room, facts: undefined } });
  }
  for (const [room, news] of Object.entries(join)) {
    if (!joined.has(room)) plan.entered.push(room);
    if (!joined.has(room) || changesFacts(news)) put(room, { kind: 'facts' });
    const last = lastEventOf(news.timeline?.events ?? []);
    if (last) plan.lastEvents.set(room, last);
  }
  for (const { room, session } of keys) if (joined.has(room)) put(room, { kind: 'key', session });
  for (const room of plan.left) putTimeline(room, leave[room] ?? {});
  if (since !== undefined) for (const [room, news] of Object.entries(join)) putTimeline(room, news);
  for (const [room, { invite_state }] of Object.entries(invite)) {
    // The last one, since the server appends the real invitation to whatever state the inviter supplied.
    const sender = invite_state?.events?.findLast(
      (event) => event.type === 'm.room.member' && event.state_key === bot && event.content?.membership === 'invite',
    )?.sender;
    if (sender)
      plan.entries.push({ room, batch, position: 0, item: { kind: 'ready', incoming: { kind: 'invite', room, sender } } });
  }
  return plan;
}

function changesFacts({ state, timeline }: RoomNews): boolean {
  const events = [...(state?.events ?? []), ...(timeline?.events ?? [])];
  return (
    timeline?.limited === true || events.some(({ type = '', state_key }) => state_key !== undefined && FACT_TYPES.includes(type))
  );
}
