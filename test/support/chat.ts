import { Attachment, EncryptedAttachment } from '@matrix-org/matrix-sdk-crypto-wasm';
import type { Page } from 'playwright-core';
import type { MatrixUser, Received } from './matrix-user.ts';

export const ASSISTANT = '@assistant:localhost';

const repliedTo = (event: Received) => event.content?.['m.relates_to']?.['m.in_reply_to']?.event_id;
const isNew = (event: Received) =>
  event.sender === ASSISTANT && event.type === 'm.room.message' && !event.content['m.new_content'];

/** A reply, or a message in the DM that links back to the request. */
function isAbout(event: Received, request: string) {
  return isNew(event) && (repliedTo(event) === request || event.content.formatted_body?.includes(encodeURIComponent(request)));
}

/** All that the bot has said about a request so far, in any of this user's rooms, edits apart. */
export function saidAbout(user: MatrixUser, request: string) {
  return user.received.filter((event) => isAbout(event, request));
}

export function hears(user: MatrixUser, request: string, words: string | RegExp = '', timeout?: number) {
  const matches = (body: string) => (typeof words === 'string' ? body.includes(words) : words.test(body));
  return user.waitFor((event) => isAbout(event, request) && matches(event.content.body), timeout);
}

/** The bot takes a sender's messages in a room in turn, so all that it had to say there has come before this reply. */
export async function asks(user: MatrixUser, room: string, text: string): Promise<string> {
  return (await hears(user, await user.says(room, text))).content.body;
}

export async function opensDm(user: MatrixUser, options = {}) {
  const room = await user.createsDm(ASSISTANT, options);
  await user.sees(room, ASSISTANT, 'join');
  return room;
}

export function linkIn({ content }: Received): string {
  const link = /href="([^"]+\/connect\/[^"]+)"/.exec(content.formatted_body)?.[1];
  if (!link) throw new Error(`There is no connect link in: ${content.body}`);
  return link;
}

export async function pairingCode(page: Page) {
  return (await page.getByText(/^[A-Z\d]{4}-[A-Z\d]{4}$/).innerText()).trim();
}

export async function submitsToken(page: Page, token: string) {
  await page.getByLabel('Access token').fill(token);
  await page.getByRole('button', { name: 'Connect', exact: true }).click();
}

export async function signsInAtGoogle(page: Page, account: string) {
  await page.getByRole('button', { name: 'Connect', exact: true }).click();
  await page.getByRole('button', { name: account }).click();
  await showsHeading(page, 'Connected');
}

export function showsHeading(page: Page, name: string) {
  return page.getByRole('heading', { name, exact: true }).waitFor();
}

// Attachments are encrypted and decrypted by the Rust SDK, which shares no code with the bot's own.

export async function shares(
  user: MatrixUser,
  room: string,
  filename: string,
  bytes: Buffer,
  body = filename,
  mimetype?: string,
) {
  const { encryptedData, mediaEncryptionInfo } = Attachment.encrypt(bytes);
  const { content_uri: url } = await user.act((client) => client.uploadContent(Buffer.from(encryptedData)));
  const file = { ...JSON.parse(mediaEncryptionInfo!), url };
  return user.sends(room, 'm.room.message', { msgtype: 'm.file', body, filename, file, info: { size: bytes.length, mimetype } });
}

export async function bytesOf(user: MatrixUser, { content: { file } }: Received) {
  const url = user.client.mxcUrlToHttp(file.url, undefined, undefined, undefined, false, true, true)!;
  const response = await fetch(url, { headers: { authorization: `Bearer ${user.client.getAccessToken()}` } });
  return Attachment.decrypt(new EncryptedAttachment(new Uint8Array(await response.arrayBuffer()), JSON.stringify(file)));
}
