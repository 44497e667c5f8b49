import { DAY, HOUR } from '../../core/clock.ts';
import { digest } from '../../core/ids.ts';
import { codeSpan, md } from '../../core/text/markdown.ts';
import { abridged } from '../../core/text/plain.ts';
import type { Tx } from '../../store/store.ts';
import { type Telling, tell } from '../outbox/tell.ts';
import type { RoomEvent, UserDevice } from '../transport.ts';

// What an owner is told about their devices. Every device of theirs can read it, so it holds nothing from an app.

const MOST_NAMED = 10;

function tellAllDevices(tx: Tx, user: string, paragraphs: string[], telling: Telling = {}): Promise<void> {
  return tell(tx, user, paragraphs.filter(Boolean).join('\n\n'), { ...telling, anyDevice: true });
}

function listOf(heading: string, names: readonly string[]): string {
  const lines = names.map((name) => md`- ${name}`);
  return lines.length > 0 ? [heading, ...abridged(lines, MOST_NAMED)].join('\n') : '';
}

export async function tellPinned(tx: Tx, owner: string, shutOut: readonly string[]): Promise<void> {
  const { db, now } = tx;
  const browsers = await db
    .selectFrom('sessions')
    .select('browser')
    .where('owner', '=', owner)
    .where('expires_at', '>', now)
    .execute();
  const workspaces = db.selectFrom('workspaces').select('id').where('owner', '=', owner).where('retired_at', 'is', null);
  const tokens = await db.selectFrom('api_tokens').select('label').where('workspace', 'in', workspaces).execute();
  await tellAllDevices(tx, owner, [
    '🔐 From now on, only your verified Matrix devices speak for you or read what I tell you in private. Your password alone is not enough.',
    listOf('These devices are shut out until you verify them:', shutOut),
    listOf(
      'These browsers are signed in as you (`!signout` ends them):',
      browsers.map(({ browser }) => browser),
    ),
    listOf(
      'These API tokens act for you (revoke them in `!settings`):',
      tokens.map(({ label }) => label),
    ),
    `If you never set up this verification, someone else may have your password. Change it, and ask my operator to run ${codeSpan(`connect-bot trust off ${owner}`)}.`,
  ]);
}

export function tellPutBack(tx: Tx, owner: string): Promise<void> {
  return tellAllDevices(tx, owner, [
    '🔐 I still check your devices. My data was out of date, so I have put back the Matrix identity that I last trusted.',
    `If your own devices are shut out, change your password, and ask my operator to run ${codeSpan(`connect-bot trust off ${owner}`)}.`,
  ]);
}

/** The check had been turned off since the database was copied. */
export function tellStillChecked(tx: Tx, owner: string, isPinned: boolean): Promise<void> {
  const when = isPinned ? 'It is on again' : 'It begins again with your next message from a verified device';
  return tellAllDevices(tx, owner, [
    `🔐 The check of your devices had been turned off, but my data is from before that. ${when}.`,
    `To turn it off, send \`!trust off\` from a verified device, or ask my operator to run ${codeSpan(`connect-bot trust off ${owner}`)}.`,
  ]);
}

function wayBack(owner: string, code: string): string {
  return [
    'If you reset it yourself, accept the new identity in one of these ways:',
    `- Send ${codeSpan(`!trust accept ${code}`)} from a device that was verified before the reset.`,
    '- Open Settings → Workspace, in a browser that you paired after I began to check your devices.',
    `- Ask my operator to run ${codeSpan(`connect-bot trust accept ${owner} ${code}`)}.`,
  ].join('\n');
}

export function tellChanged(tx: Tx, owner: string, code: string): Promise<void> {
  return tellAllDevices(tx, owner, [
    '⚠️ Your Matrix identity has been reset. I still trust only the devices that you had verified before.',
    'If that wasn’t you, someone has your password: change it, sign their devices out, and accept nothing.',
    wayBack(owner, code),
  ]);
}

const OFF = {
  asked: 'That has been turned off. `!trust on` turns it on again.',
  transport: 'My operator now runs me in a way that cannot check devices.',
};

export function tellOff(tx: Tx, owner: string, cause: keyof typeof OFF): Promise<void> {
  return tellAllDevices(tx, owner, [
    `⚠️ I no longer check your devices, so anyone with your Matrix password can act as you. ${OFF[cause]}`,
  ]);
}

/** Once an hour for each device. `changed` is the code of an identity that waits to be accepted. */
export function tellUnsigned(tx: Tx, owner: string, device: UserDevice | undefined, changed: string | undefined): Promise<void> {
  const key = `unsigned:${digest(`${owner} ${device?.ed25519} ${changed}`)}:${Math.floor(tx.now / HOUR)}`;
  const which = device ? md`the device **${device.name}**` : 'a device that I can’t find';
  const paragraphs = [
    `⚠️ A message came from ${which}, which I don’t know to be yours. It can’t read my private answers, and it can make no write without a “yes” from a verified device.`,
    changed
      ? `Your Matrix identity has been reset. ${wayBack(owner, changed)}`
      : 'If it is yours, verify it in your Matrix app’s settings, and then write again.',
    'If it isn’t yours, change your Matrix password and sign that device out.',
  ];
  return tellAllDevices(tx, owner, paragraphs, { key });
}

/** In a DM that is not encrypted, where a protected owner would otherwise hear nothing. Once a day. */
export function tellUnencryptedDm(tx: Tx, { room, sender }: RoomEvent): Promise<void> {
  const text = 'This chat isn’t encrypted, so I answer in our encrypted one. If you have none, accept my invitation to it.';
  return tellAllDevices(tx, sender, [text], { key: `${room}:unencrypted-dm:${Math.floor(tx.now / DAY)}`, room });
}

/** Once for each room. */
export function tellUnencryptedMessage(tx: Tx, { room, sender }: RoomEvent): Promise<void> {
  const paragraphs = [
    '⚠️ A message in your name came unencrypted, in a room that is encrypted. I ignore such messages, since your password alone can send one.',
    'If it was you, send it again from an app that encrypts. If it wasn’t, change your Matrix password.',
  ];
  return tellAllDevices(tx, sender, paragraphs, { key: `${room}:${sender}:unencrypted` });
}
