import type { Content, Encryption, Intake } from '../../transport.ts';
import type { Device } from '../crypto/device.ts';
import type { TimelineEvent } from '../sync/timeline.ts';
import type { KeyDirectory } from './key-directory.ts';

export interface Clear {
  type: string;
  content: Content;
  encryption?: Encryption;
}

interface Parts {
  device: Pick<Device, 'decrypt'> | undefined;
  directory?: KeyDirectory;
  intake: Intake;
}

/** Decrypts an event, and finds out which of an owner's devices sent it. `undefined` if it cannot be decrypted. */
export async function openEvent(
  { device, directory, intake }: Parts,
  room: string,
  event: TimelineEvent,
): Promise<Clear | undefined> {
  // The SDKs would copy it into the content, where it could not be told from one that was encrypted.
  const { 'm.relates_to': outer, ...sealed } = event.content;
  const decrypted = await device?.decrypt(room, { ...event, content: sealed });
  if (!decrypted) return undefined;
  const { type, content } = decrypted;
  const outerRelation = outer !== undefined && Object(content)['m.relates_to'] === undefined;
  const sender = intake.isOwner(event.sender) ? await directory?.sender(event.sender, decrypted.sender) : undefined;
  return {
    type,
    content: outerRelation ? { ...content, 'm.relates_to': outer } : content,
    encryption: { outerRelation, ...sender },
  };
}
