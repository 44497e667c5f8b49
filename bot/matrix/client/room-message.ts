import * as z from 'zod';
import type { FoundMessage } from '../../transport.ts';
import { ENCRYPTED, type TimelineEvent } from '../sync/timeline.ts';
import type { Clear } from '../trust/open-event.ts';
import { ifStatus, path } from './homeserver.ts';
import type { Session } from './session.ts';

/** Decrypts an event. Nothing, if it cannot. */
export type Open = (room: string, event: TimelineEvent) => Promise<Clear | undefined>;

const eventSchema = z.object({
  event_id: z.string(),
  type: z.string(),
  sender: z.string(),
  origin_server_ts: z.number(),
  content: z.record(z.string(), z.unknown()),
});
/** The homeserver bundles the latest edit with a message (client-server API, "Server-side aggregation of m.replace"). */
const editedSchema = z.object({ unsigned: z.object({ 'm.relations': z.object({ 'm.replace': eventSchema }) }) });

/** A message as clients show it now. Nothing, if the bot may not see it, or cannot decrypt it or its edit. */
export async function fetchMessage(
  api: Pick<Session, 'get'>,
  open: Open,
  room: string,
  id: string,
): Promise<FoundMessage | undefined> {
  const raw = await api.get<unknown>(path`/rooms/${room}/event/${id}`).catch(ifStatus(403, 404));
  const event = eventSchema.safeParse(raw).data;
  if (!event) return undefined;
  const { sender } = event;
  if (Object.keys(event.content).length === 0) return { sender, content: {} };
  const edit = editedSchema.safeParse(raw).data?.unsigned['m.relations']['m.replace'];
  const latest = edit?.sender === sender && edit.type === event.type ? edit : event;
  const clear: Clear | undefined = latest.type === ENCRYPTED ? await open(room, latest) : latest;
  if (clear?.type !== 'm.room.message') return undefined;
  return {
    sender,
    content: Object(latest === event ? clear.content : clear.content['m.new_content']),
    encryption: clear.encryption,
  };
}
