import type { Content, RoomFacts } from '../../transport.ts';
import { ifStatus, path } from './homeserver.ts';
import type { Session } from './session.ts';

export const FACT_TYPES = [
  'm.room.member',
  'm.room.join_rules',
  'm.room.history_visibility',
  'm.room.encryption',
  'm.room.name',
  'm.room.tombstone',
];

export interface RoomState {
  facts: RoomFacts;
  invited: string[];
  /** The content of `m.room.encryption`. */
  encryption: Content | undefined;
}

interface StateEvent {
  type: string;
  state_key: string;
  sender: string;
  content: Content;
}

/** `undefined` if the bot is not in the room. */
export async function fetchRoomState(session: Pick<Session, 'user' | 'get'>, room: string): Promise<RoomState | undefined> {
  const events = await session.get<StateEvent[]>(path`/rooms/${room}/state`).catch(ifStatus(403, 404));
  return events && roomStateOf(events, session.user);
}

export function roomStateOf(events: readonly StateEvent[], bot: string): RoomState | undefined {
  const having = (membership: string): string[] =>
    events
      .filter(({ type, content }) => type === 'm.room.member' && content.membership === membership)
      .map((event) => event.state_key);
  const contentOf = (type: string): Content | undefined =>
    events.find((event) => event.type === type && event.state_key === '')?.content;
  const textOf = (type: string, field: string): string | undefined => {
    const value = contentOf(type)?.[field];
    return typeof value === 'string' && value !== '' ? value : undefined;
  };
  const joined = having('join');
  // After the bot has left, the server still gives the state as it was then.
  if (!joined.includes(bot)) return undefined;
  const invited = having('invite');
  const encryption = contentOf('m.room.encryption');
  const name = textOf('m.room.name', 'name');
  const replacement = textOf('m.room.tombstone', 'replacement_room');
  const upgrader = events.find((event) => event.type === 'm.room.tombstone' && event.state_key === '')?.sender;
  const facts: RoomFacts = {
    members: [...joined, ...invited].sort(),
    joinRule: textOf('m.room.join_rules', 'join_rule') ?? 'invite',
    history: textOf('m.room.history_visibility', 'history_visibility') ?? 'shared',
    // Emptying the event does not turn encryption off.
    encrypted: encryption !== undefined,
    ...(name && { name }),
    ...(replacement && { replaced: { room: replacement, by: upgrader } }),
  };
  return { facts, invited, encryption };
}
