import { randomBytes } from 'node:crypto';
import { Page } from '../../bench/chat/page.ts';
import { digest } from '../../core/ids.ts';
import { reserveBotUrl, startBot } from '../../dev/servers/bot.ts';
import { type Google, startGoogle } from '../../dev/servers/google/google.ts';
import { startSynapse } from '../../dev/servers/synapse.ts';
import { ASSISTANT, asks, bytesOf, hears, opensDm, shares } from '../support/chat.ts';
import { MatrixUser } from '../support/matrix-user.ts';
import { Running } from '../support/running.ts';

const MB = 1024 * 1024;
const large = randomBytes(20 * MB);
const running = new Running();
let google: Google;
let ada: MatrixUser;
let max: MatrixUser;
let dm: string;

beforeAll(async () => {
  const publicUrl = await reserveBotUrl();
  const started = await running.all([startSynapse({ settings: { max_upload_size: '21M' } }), startGoogle({ publicUrl })]);
  const [synapse] = started;
  [, google] = started;
  const [login, owner, member] = await Promise.all(['assistant', 'ada', 'max'].map((name) => synapse.register(name)));
  [, ada, max] = await running.all([
    startBot({ homeserver: synapse.url, login, owners: [owner.userId], publicUrl, google }),
    MatrixUser.login(synapse.url, owner),
    MatrixUser.login(synapse.url, member),
  ]);
  dm = await opensDm(ada);
  const page = await new Page().pair(publicUrl, (code) => asks(ada, dm, code));
  await page.signIn(await asks(ada, dm, '!connect googledrive'), 'googledrive');
});

afterAll(() => running.stop());

/** Returns the card. */
async function approves(request: string) {
  const card = await hears(ada, request, 'Save a file');
  await ada.says(dm, 'yes');
  await hears(ada, request, 'Saved');
  return card.content.body;
}

test('a 20 MB file goes from an encrypted DM to Drive and back, byte for byte', async () => {
  await approves(await shares(ada, dm, 'größe.bin', large, 'save this to my Drive'));
  expect(digest(google.drive.named('größe.bin')!.bytes)).toBe(digest(large));
  await ada.says(dm, 'send me that file');
  const sent = await ada.waitFor(({ sender, content }) => sender === ASSISTANT && content.filename === 'größe.bin');
  expect(sent.encrypted).toBe(true);
  expect(digest(await bytesOf(ada, sent))).toBe(digest(large));
});

test('a file past this homeserver’s limit is not fetched', async () => {
  const { id } = google.drive.add({ account: google.accounts[0], name: 'film.mp4', type: 'video/mp4', size: 22 * MB });
  expect(await asks(ada, dm, 'send me film.mp4')).toContain('this homeserver takes files of up to 21 MB');
  expect(google.requests.filter(({ path }) => path.includes(id))).toEqual([]);
});

test('another member’s file in an encrypted room is saved as they last edited it, and they get no file back', async () => {
  const room = await ada.createsRoom({ invite: [ASSISTANT, max.id] });
  await max.joins(room);
  await Promise.all([ada.sees(room, max.id, 'join'), max.sees(room, ASSISTANT, 'join')]);
  const first = await shares(max, room, 'draft.txt', Buffer.from('first'));
  const { content } = await ada.waitFor(({ id, content }) => id === first && content.file);
  const edit = await max.sends(room, 'm.room.message', {
    ...content,
    'm.new_content': { ...content, body: 'final.txt', filename: 'final.txt' },
    'm.relates_to': { rel_type: 'm.replace', event_id: first },
  });
  await ada.waitFor(({ id }) => id === edit);

  const card = await approves(await ada.says(room, 'save this to my Drive', { mention: ASSISTANT, replyTo: first }));
  expect(card).toContain(`the message from ${max.id}`);
  expect(String(google.drive.named('final.txt')?.bytes)).toBe('first');

  const request = await ada.says(room, 'send me final.txt', { mention: ASSISTANT });
  await ada.waitFor(({ sender, room, content }) => sender === ASSISTANT && room === dm && content.filename === 'final.txt');
  await hears(max, request);
  expect(new Set(max.messages(room, ASSISTANT).map(({ content }) => content.body))).toEqual(
    new Set(['I’ve sent the answer to your DM.']),
  );
});
