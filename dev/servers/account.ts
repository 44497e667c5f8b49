import type { Login } from './synapse.ts';

/** A user's session over the plain client API, for arranging rooms. It has no keys, so it reads and writes no encrypted message. */
export interface Account {
  userId: string;
  accessToken: string;
  /** Calls `/_matrix/client/v3`. */
  api<T = unknown>(method: string, path: string, body?: object): Promise<T>;
  /** Makes a private room, encrypted unless told otherwise. Without a name it is a DM. */
  createRoom(room: { invite: string[]; name?: string; topic?: string; encrypted?: boolean }): Promise<string>;
  join(roomId: string): Promise<void>;
  /** Resolves once that user has joined. */
  awaitMember(roomId: string, userId: string): Promise<void>;
}

const JOIN_MS = 60_000;
const ENCRYPTION = { type: 'm.room.encryption', content: { algorithm: 'm.megolm.v1.aes-sha2' } };

export async function signIn(homeserver: string, { userId, password }: Login): Promise<Account> {
  const headers: Record<string, string> = {};
  const api: Account['api'] = async (method, path, body) => {
    const response = await fetch(`${homeserver}/_matrix/client/v3${path}`, { method, headers, body: JSON.stringify(body) });
    if (!response.ok) throw new Error(`Synapse answered ${method} ${path} with ${response.status}: ${await response.text()}`);
    return response.json();
  };
  const credentials = { type: 'm.login.password', identifier: { type: 'm.id.user', user: userId }, password };
  const { access_token: accessToken } = await api<{ access_token: string }>('POST', '/login', credentials);
  headers.authorization = `Bearer ${accessToken}`;

  return {
    userId,
    accessToken,
    api,
    async createRoom({ encrypted = true, ...room }): Promise<string> {
      const body = {
        ...room,
        preset: room.name ? 'private_chat' : 'trusted_private_chat',
        is_direct: !room.name,
        initial_state: encrypted ? [ENCRYPTION] : [],
      };
      return (await api<{ room_id: string }>('POST', '/createRoom', body)).room_id;
    },
    async join(roomId): Promise<void> {
      await api('POST', `/join/${encodeURIComponent(roomId)}`, {});
    },
    async awaitMember(roomId, member): Promise<void> {
      const deadline = Date.now() + JOIN_MS;
      const path = `/rooms/${encodeURIComponent(roomId)}/joined_members`;
      while (!(member in (await api<{ joined: object }>('GET', path)).joined)) {
        if (Date.now() > deadline) throw new Error(`${member} did not join ${roomId} within ${JOIN_MS / 1000} s.`);
        await new Promise((resolve) => setTimeout(resolve, 100));
      }
    },
  };
}
