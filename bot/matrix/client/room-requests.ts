import type { Attachment, NewFile } from '../../../core/files.ts';
import type { Stamp } from '../../outbox/stamp.ts';
import type { Content, FoundMessage, Readers, RoomFacts } from '../../transport.ts';
import { path } from './homeserver.ts';
import { downloadMedia, fetchUploadLimit, uploadMedia } from './media.ts';
import { fetchMessage, type Open } from './room-message.ts';
import type { RoomSender } from './room-sender.ts';
import type { Session } from './session.ts';

export interface Client {
  api: Pick<Session, 'user' | 'get' | 'post' | 'put' | 'media'>;
  open: Open;
  sender: RoomSender;
  encrypts: boolean;
}

/** What a transport asks of rooms, which is the same whichever SDK carries it. */
export abstract class RoomRequests {
  /** Makes one request, if the client is ready for it. */
  protected abstract attempt<T>(work: (client: Client) => Promise<T>): Promise<T>;

  room(room: string): Promise<RoomFacts | undefined> {
    return this.attempt(({ sender }) => sender.room(room));
  }

  send(room: string, content: Content, txnId: string, readers?: Readers, stamp?: Stamp): Promise<string> {
    return this.attempt(({ sender }) => sender.send(room, content, txnId, readers, stamp));
  }

  find(room: string, txnId: string, since: number): Promise<string | undefined> {
    return this.attempt(({ sender }) => sender.find(room, txnId, since));
  }

  sentAt(room: string, event: string): Promise<number> {
    return this.attempt(({ sender }) => sender.sentAt(room, event));
  }

  redact(room: string, event: string): Promise<void> {
    return this.attempt(({ sender }) => sender.redact(room, event));
  }

  message(room: string, event: string): Promise<FoundMessage | undefined> {
    return this.attempt(({ api, open }) => fetchMessage(api, open, room, event));
  }

  upload(file: NewFile, encrypted: boolean, timeout: number): Promise<Attachment> {
    return this.attempt(({ api }) => uploadMedia(api, file, encrypted, timeout));
  }

  download(attachment: Attachment, timeout: number): Promise<Uint8Array> {
    return this.attempt(({ api }) => downloadMedia(api, attachment, timeout));
  }

  uploadLimit(): Promise<number | undefined> {
    return this.attempt(({ api }) => fetchUploadLimit(api));
  }

  createDm(user: string): Promise<string> {
    return this.attempt(async ({ api, encrypts }) => {
      return (await api.post<{ room_id: string }>('/createRoom', dmRequest(user, encrypts))).room_id;
    });
  }

  async typing(room: string, timeout: number): Promise<void> {
    const notice = timeout > 0 ? { typing: true, timeout } : { typing: false };
    await this.attempt(({ api }) => api.put(path`/rooms/${room}/typing/${api.user}`, notice));
  }

  /** A room's id need not name a server, so one that the homeserver has never seen is found through `via`. */
  async join(room: string, via?: string): Promise<void> {
    // `server_name` is what `via` was called before version 1.12 of the specification.
    const endpoint = via ? path`/join/${room}?via=${via}&server_name=${via}` : path`/rooms/${room}/join`;
    await this.attempt(({ api }) => api.post(endpoint));
  }

  async leave(room: string): Promise<void> {
    await this.attempt(({ api }) => api.post(path`/rooms/${room}/leave`));
  }

  async setState(room: string, type: string, stateKey: string, content: Content): Promise<void> {
    await this.attempt(({ api }) => api.put(path`/rooms/${room}/state/${type}/${stateKey}`, content));
  }
}

/** The body of `/createRoom` for a DM that nobody else can be invited to, or read later. */
function dmRequest(user: string, encrypted: boolean): object {
  const state = {
    ...(encrypted && { 'm.room.encryption': { algorithm: 'm.megolm.v1.aes-sha2' } }),
    'm.room.history_visibility': { history_visibility: 'invited' },
    'm.room.guest_access': { guest_access: 'forbidden' },
  };
  return {
    preset: 'private_chat',
    is_direct: true,
    invite: [user],
    power_level_content_override: { invite: 100 },
    initial_state: Object.entries(state).map(([type, content]) => ({ type, state_key: '', content })),
  };
}
