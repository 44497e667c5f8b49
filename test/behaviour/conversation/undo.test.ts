import { eachWithGoogle } from '../../support/apps.ts';
import { KIM, noMail, postman } from './mailbox.ts';

let world, google, ada, dm, box, mail;
eachWithGoogle(noMail, async (each, vendor) => {
  [world, google, ada, dm, box] = [each, vendor, each.ada, each.ada.dm, vendor.mailboxOf()];
  mail = postman(box, world.clock.now())(KIM, 'Rota');
  await ada.connects('gmail', { oauth: true, levels: { reads: 'allow', writes: 'allow' } });
});

async function does(text: string, saying?: object) {
  const request = await ada.says(text, saying);
  await ada.says('yes');
  return request;
}
const labels = () => mail.labelIds.toSorted();

test.each(['archive', 'trash', 'star', 'mark as read', 'label as Tax'])('after “%s”, the mail is as it was', async (words) => {
  const before = labels();
  await does(words.replace(/^\w+/, '$& the mail from Kim'));
  expect(labels()).not.toEqual(before);
  await ada.asks('show my drafts');
  await world.restart();
  await ada.says('oops, undo that');
  expect(dm.approvals.at(-1).content.body).toMatch(/Undo: .*Mail: Rota/s);
  expect(labels()).not.toEqual(before);
  await ada.says('yes');
  expect(labels()).toEqual(before);
  expect(await ada.asks('undo')).toContain('That was itself an undo');
});

test('a draft is deleted again', async () => {
  await ada.asks('draft an email to bo@example.org about Keys saying hello');
  await does('take that back');
  expect(box.mails).toEqual([mail]);
});

test.each([
  ['email bo@example.org about Keys saying hello', 'can’t be taken back'],
  ['!call gmail_gmail_users_labels_create userId=me body.name=Other', 'I can’t undo my last change in Gmail'],
])('it never reaches past %j', async (write, reason) => {
  await does('archive the mail from Kim');
  await ada.says(write);
  expect(await ada.asks('undo')).toContain(reason);
  expect(labels()).toEqual(['UNREAD']);
});

test('as a reply to an earlier change, it does not undo the last', async () => {
  await does('archive the mail from Kim');
  const earlier = dm.last.id;
  await does('star the mail from Kim');
  expect(await ada.asks('undo', { replyTo: earlier })).toContain('I can only undo my last change');
});

test('it is each owner’s own, goes with a deleted request, and tells a room nothing', async () => {
  await does('archive the mail from Kim');
  expect(await world.bob.asks('undo')).toContain('nothing to undo');
  const room = world.room([ada, world.tim]);
  await does('undo', { in: room });
  expect(room.texts.join()).not.toMatch(/Rota|inbox/);
  expect(labels()).toContain('INBOX');
  await ada.redacts(await does('star the mail from Kim'));
  expect(await ada.asks('undo')).toContain('I can’t undo');
});

test('a write that is denied stays denied for an undo', async () => {
  await does('trash the mail from Kim');
  await ada.says('!level gmail_gmail_users_messages_untrash deny');
  const before = google.requests.length;
  expect(await ada.asks('undo')).toContain('which you haven’t exposed');
  expect(google.requests).toHaveLength(before);
});
