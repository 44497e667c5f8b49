import type { Task } from '../state/tasks.ts';
import type { Encryption, Identity } from '../transport.ts';

export type Doubt = NonNullable<Task['unproven']>;

/** Why an event may not be its sender's. With no pin there is nothing to check it against, and it is taken as it comes. */
export function doubtOf(pin: { identity: Identity } | undefined, encryption: Encryption | undefined): Doubt | null {
  if (!pin) return null;
  if (!encryption) return 'unencrypted';
  return encryption.device?.signedBy.includes(pin.identity.selfSigning) ? null : 'unsigned';
}

export const DOUBTS: Record<Doubt, string> = {
  unencrypted: 'The message came unencrypted, so I can’t be sure that you sent it.',
  unsigned: 'The message came from a device that you haven’t verified, so I can’t be sure that you sent it.',
  earlier: 'The message came before I began to check these devices, so I can’t be sure that you sent it.',
};
