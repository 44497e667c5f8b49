import { randomBytes } from 'node:crypto';
import { gzipSync } from 'node:zlib';
import { digest } from '../../../core/ids.ts';
import { eachWithGoogle } from '../../support/apps.ts';
import { KIM, lastOf, noMail, postman } from './mailbox.ts';

let world, google, ada, dm, box, arrives;
eachWithGoogle(noMail, async (each, vendor) => {
  [world, google, ada, dm, box] = [each, vendor, each.ada, each.ada.dm, vendor.mailboxOf()];
  arrives = postman(box, world.clock.now());
  await ada.connects('gmail', { oauth: true });
});

const MB = 1024 * 1024;
const FILES = [
  { name: 'figures.json', type: 'application/json', bytes: Buffer.from('{ "big": 12345678901234567890,\r\n  "one": 1.0 }') },
  { name: 'Grüße "aus" Köln, eine lange Liste.txt', type: 'text/plain', bytes: Buffer.from('Grüße\naus Köln', 'latin1') },
  { name: 'log.gz', type: 'application/gzip', bytes: gzipSync('one line\n'.repeat(50)) },
];
const summed = ({ name, bytes }) => [name, digest(Buffer.from(bytes))];
const received = () =>
  Promise.all(dm.files.map(async (file) => summed({ name: file.content.body, bytes: await world.matrix.bytesOf(file) })));
const fetches = () => google.requests.filter(({ path }) => path.includes('/attachments/'));

test('attachments come to the chat byte for byte, all or the one that is named', async () => {
  arrives(KIM, 'Papers', { attachments: FILES });
  await ada.asks('open the mail from Kim');
  await ada.says('download its attachments');
  expect(await received()).toEqual(FILES.map(summed));
  await ada.says('send me the attached figures');
  expect((await received()).slice(3)).toEqual([summed(FILES[0])]);
});

test.each(FILES)('$name goes from the chat into a reply, byte for byte', async (file) => {
  const asked = arrives(KIM, 'Papers');
  await ada.shares(file, 'reply to Kim saying here you are and attach this');
  expect(dm.approvals.at(-1).content.body).toMatch(/Text: here you are.*Attached: /s);
  await ada.says('yes');
  expect(lastOf(box)).toMatchObject({ threadId: asked.threadId, text: 'here you are' });
  expect(lastOf(box).attachments.map(summed)).toEqual([summed(file)]);
});

test('20 MB come to the chat, and go on with a forward', async () => {
  const film = { name: 'film.bin', type: 'application/octet-stream', bytes: randomBytes(20 * MB) };
  arrives(KIM, 'Film', { attachments: [film] });
  await ada.says('send me the attachment from Kim’s last mail');
  expect(await received()).toEqual([summed(film)]);
  await ada.says('forward it to bo@example.org');
  expect(dm.approvals.at(-1).content.body).toContain('Attached: film.bin (20 MB)');
  await ada.says('yes');
  expect(lastOf(box).attachments.map(summed)).toEqual([summed(film)]);
}, 120_000);

test('one that is too large is refused before it is fetched, with its link, and no forward leaves it out', async () => {
  arrives(KIM, 'Film', { attachments: [{ name: 'film.bin', type: 'video/mp4', bytes: new Uint8Array(26 * MB) }] });
  for (const text of ['send me the attachment from Kim', 'forward the mail from Kim to bo@example.org'])
    expect(await ada.asks(text)).toMatch(/“film.bin” has 26 MB.*https:\/\/mail.google.com/s);
  expect([fetches(), dm.approvals]).toEqual([[], []]);
});

test('one that is asked for in a shared room comes to the DM alone', async () => {
  arrives(KIM, 'Papers', { attachments: [FILES[0]] });
  const room = world.room([ada, world.tim]);
  await ada.says('send me the attachment from Kim', { in: room });
  expect(await received()).toEqual([summed(FILES[0])]);
  expect(JSON.stringify(room.fromBot)).not.toMatch(/figures|Papers|mxc:/);
});
