import { path } from './homeserver.ts';

/** A room's id need not name a server, so one that the homeserver has never seen is found through `via`. */
export function joinEndpoint(room: string, via: string | undefined): string {
  // `server_name` is what `via` was called before version 1.12 of the specification.
  return via ? path`/join/${room}?via=${via}&server_name=${via}` : path`/rooms/${room}/join`;
}
