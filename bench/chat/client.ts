import {
  ClientEvent,
  createClient,
  type MatrixClient,
  type MatrixEvent,
  MatrixEventEvent,
  RoomEvent,
  SyncState,
} from 'matrix-js-sdk';
import { type Logger, logger } from 'matrix-js-sdk/lib/logger.js';
import type { Login } from '../../dev/servers/synapse.ts';

// The SDK asks for Node 22.
Promise.withResolvers ??= <T>(): PromiseWithResolvers<T> => {
  const resolvers = {} as PromiseWithResolvers<T>;
  resolvers.promise = new Promise<T>((resolve, reject) => Object.assign(resolvers, { resolve, reject }));
  return resolvers;
};

const ignore = (): void => {};
const silent: Logger = { trace: ignore, debug: ignore, info: ignore, warn: ignore, error: ignore, getChild: () => silent };
Object.assign(logger, silent, { log: ignore });

/** A plain matrix-js-sdk client with its keys in memory. `onMessage` gets each new message of somebody else's, decrypted. */
export async function startClient(
  baseUrl: string,
  { userId, password }: Login,
  onMessage: (event: MatrixEvent) => void,
): Promise<MatrixClient> {
  const identifier = { type: 'm.id.user', user: userId } as const;
  const login = await createClient({ baseUrl }).loginRequest({ type: 'm.login.password', identifier, password });
  const client = createClient({ baseUrl, userId, deviceId: login.device_id, accessToken: login.access_token, logger: silent });
  await client.initRustCrypto({ useIndexedDB: false });
  client.on(RoomEvent.Timeline, async (event, _room, _toStart, _removed, { liveEvent }) => {
    if (!liveEvent || event.getSender() === userId) return;
    await client.decryptEventIfNeeded(event);
    if (event.isDecryptionFailure()) await new Promise((resolve) => event.once(MatrixEventEvent.Decrypted, resolve));
    if (event.getType() === 'm.room.message' && !event.isRelation('m.replace')) onMessage(event);
  });
  const syncing = new Promise<void>((resolve) =>
    client.on(ClientEvent.Sync, (state) => state === SyncState.Syncing && resolve()),
  );
  await client.startClient({ initialSyncLimit: 100 });
  await syncing;
  return client;
}

export function replyTo(event: string): { 'm.relates_to': { 'm.in_reply_to': { event_id: string } } } {
  return { 'm.relates_to': { 'm.in_reply_to': { event_id: event } } };
}
