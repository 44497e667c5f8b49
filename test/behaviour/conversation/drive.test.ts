import { eachWithGoogle } from '../../support/apps.ts';
import { account, downloadsAt, driveSeed, FRAGILE, MB, OPEN, OWN } from './drive.ts';

let world, google, drive, ada, dm;
eachWithGoogle(driveSeed, async (each, service) => {
  [world, google, drive, ada, dm] = [each, service, service.drive, each.ada, each.ada.dm];
  await ada.connects('googledrive', OPEN);
});

/** Says it, approves its one card, and returns that with the answer. */
async function approves(text: string) {
  const request = await ada.says(text);
  const [card] = dm.repliesTo(request).map(({ content }) => content.body);
  await ada.says('yes');
  return { card, answer: dm.answersTo(request).join() };
}
const rolesOn = (name: string) =>
  drive
    .named(name)
    .permissions.slice(1)
    .map(({ emailAddress, role }) => `${emailAddress} ${role}`);

describe('searching', () => {
  test('finds a file on a shared drive, behind empty pages', async () => {
    google.quirks.emptyPages = 2;
    expect(await ada.asks('search my Drive for budget')).toMatch(/1\. Travel budget.*\n2\. Office budget/);
  });

  test('says that only the start of a word matches', async () => {
    expect(await ada.asks('search my Drive for udget')).toMatch(/found no files.*only the start of each word/s);
  });

  test('that was incomplete says so, and takes no file for the only one', async () => {
    drive.givesUp = true;
    expect(await ada.asks('search my Drive for office')).toMatch(/so far.*did not search every shared drive/s);
    expect(await ada.asks('send me the budget from Drive')).toMatch(/Which “budget”.*There may be more.*1\. Travel budget/s);
  });

  test('lists a folder, by its name or its number', async () => {
    expect(await ada.asks('what is in the Finance folder?')).toMatch(
      /“Finance”.*\n+1\. Travel budget.*\n2\. Lease\.pdf[^\n]*18 bytes$/,
    );
    await ada.asks('list my folders');
    expect(await ada.asks('show the pdfs in 1')).toMatch(/\n1\. Lease\.pdf[^\n]*$/);
  });
});

describe('sending', () => {
  test.each(FRAGILE)('$name arrives byte for byte', async ({ name, type, bytes }) => {
    expect(await ada.asks(`send me ${name}`)).toContain(`Here is ${name}`);
    expect(dm.files.map(({ content }) => content)).toMatchObject([
      { filename: name, info: { mimetype: type }, file: { v: 'v2' } },
    ]);
    expect(await world.matrix.bytesOf(dm.last)).toEqual(bytes);
  });

  test('one of Google’s own documents is exported, after a question where the name fits two', async () => {
    expect(await ada.asks('send me the budget from Drive')).toMatch(/Which “budget”/);
    await ada.says('1');
    await ada.says('send me that as a PDF');
    expect(dm.files.map(({ content }) => content.filename)).toEqual(['Travel budget.xlsx', 'Travel budget.pdf']);
  });

  test('a shortcut gives the file that it leads to', async () => {
    drive.add({ account, name: 'Flat.pdf', type: `${OWN}shortcut`, target: 'lease' });
    await ada.says('send me flat.pdf');
    expect(String(await world.matrix.bytesOf(dm.last))).toBe('%PDF-1.4 the lease');
  });

  test('a file past 25 MB is refused before it is fetched, with its link', async () => {
    expect(await ada.asks('send me Film.mp4')).toContain('has 25.1 MB, and I move files of up to 25 MB');
    expect(dm.last.content.formatted_body).toContain('https://drive.google.com/file/d/file-6/view');
    expect(downloadsAt(google)).toEqual([]);
  });

  test('so is one past the homeserver’s limit', async () => {
    world.matrix.uploadLimit = MB;
    await world.restart();
    drive.add({ account, name: 'Scan.png', type: 'image/png', size: 2 * MB });
    expect(await ada.asks('send me Scan.png')).toContain('has 2 MB, and this homeserver takes files of up to 1 MB');
    expect(downloadsAt(google)).toEqual([]);
  });

  test('an export that Google refuses gets its reason and its link', async () => {
    drive.add({ account, name: 'Atlas', type: `${OWN}document`, size: 11 * MB });
    expect(await ada.asks('send me the atlas document')).toMatch(/too large to be exported.*Open it in Google Drive/s);
  });

  test('a file that holds the account’s token is refused', async () => {
    drive.add({ account, name: 'notes.txt', type: 'text/plain', content: `mine: ${google.tokens.join(' ')}` });
    expect(await ada.asks('send me notes.txt')).toContain('holds the key or token');
    expect(dm.files).toEqual([]);
  });

  test('with reads at ask, one card covers the search and the download', async () => {
    await ada.says('!level googledrive_drive_files_* ask');
    expect((await approves('send me Lease.pdf')).answer).toContain('Here is Lease.pdf');
    expect(dm.approvals).toHaveLength(1);
    expect(dm.files).toHaveLength(1);
  });

  test('an account with the scopes of 0.1.0 is asked for more, and the request then goes on', async () => {
    const narrow = ['userinfo.email', 'drive.metadata.readonly', 'drive.file'].map(
      (name) => `https://www.googleapis.com/auth/${name}`,
    );
    for (const grant of google.grants.values()) grant.scopes = narrow;
    expect(await ada.asks('search my Drive for lease')).toContain('Lease.pdf');
    await ada.says('send me that file');
    expect(dm.cards).toHaveLength(1);
    await ada.signsIn('googledrive', OPEN);
    expect(dm.files).toHaveLength(1);
  });
});

describe('reading', () => {
  test('a document, a sheet and a Latin-1 file come as text', async () => {
    expect(await ada.asks('what does the shopping list say?')).toMatch(/^Shopping list.*Flour.*\*Eggs\*$/s);
    expect(await ada.asks('read the travel spreadsheet')).toMatch(/the first sheet.*Oslo,400/s);
    expect(await ada.asks('read menu.txt')).toContain('Crème brûlée');
    expect(dm.files).toEqual([]);
  });

  test('a long text comes in parts, with nothing lost', async () => {
    const lines = Array.from({ length: 600 }, (_, at) => `row ${at} of it`);
    drive.add({ account, name: 'long.txt', type: 'text/plain', content: lines.join('\n') });
    const before = dm.texts.length;
    await ada.says('read long.txt');
    expect(dm.texts.at(-1)).toContain('There is more');
    await ada.says('more');
    expect(
      dm.texts
        .slice(before)
        .join()
        .match(/row \d+ of it/g),
    ).toEqual(lines);
  });

  test('a PDF is not fetched to be read', async () => {
    expect(await ada.asks('read Lease.pdf')).toContain('is no plain text');
    expect(downloadsAt(google)).toEqual([]);
  });
});

test('a mail’s attachment is saved, after a card even at allow', async () => {
  await ada.connects('gmail', OPEN);
  await ada.says('read the last email from Kim');
  const { card } = await approves('save the attachment to my Drive');
  expect(card).toMatch(/review-notes\.txt.*From: the mail/s);
  expect(String(drive.named('review-notes.txt').bytes)).toBe('This attachment is sample data.\n');
});

describe('sharing', () => {
  test('gives no more than view unless asked, and never lowers what somebody has', async () => {
    expect(await ada.asks('share the shopping list with kim@example.org')).toContain('kim@example.org may now view it');
    await approves('share it with kim@example.org and bo@example.org as editors');
    expect(await ada.asks('share the shopping list with kim@example.org')).toContain('already');
    expect(rolesOn('Shopping list')).toEqual(['kim@example.org writer', 'bo@example.org writer']);
  });

  test('by name, or of a loosely named file, shows both on a card even at allow', async () => {
    await ada.connects('gmail', OPEN);
    const { card } = await approves('share the travel spreadsheet with Kim');
    expect(card).toMatch(/File: Travel budget.*Kim Sample <kim@example.com>.*view it/s);
    expect(rolesOn('Travel budget')).toEqual(['kim@example.com reader']);
  });

  test('of a new document takes one card', async () => {
    await ada.says('!level googledrive_drive_permissions_create ask');
    const { answer } = await approves('create a document titled Team notes and share it with bo@example.org');
    expect(answer).toMatch(/Created the document Team notes.*bo@example.org may now view it/);
    expect(dm.approvals).toHaveLength(1);
    expect(rolesOn('Team notes')).toEqual(['bo@example.org reader']);
  });

  test('that fails half way says what was done', async () => {
    const answer = await ada.asks('create a document titled Team notes and share it with bo@example.invalid');
    expect(answer).toMatch(/Done: making “Team notes”. I stopped at sharing it.*cannot share/s);
  });
});

describe('undo', () => {
  test('puts what was made in the bin', async () => {
    await ada.asks('create a folder called Trips');
    await approves('undo');
    expect(drive.named('Trips').trashed).toBe(true);
  });

  test('leaves each person what they had before', async () => {
    await ada.asks('share Lease.pdf with kim@example.org');
    await ada.asks('share Lease.pdf with kim@example.org and bo@example.org as editors');
    await approves('undo');
    expect(rolesOn('Lease.pdf')).toEqual(['kim@example.org reader']);
  });
});
