import { eachWithGoogle } from '../../support/apps.ts';
import { bare, Days, ZONE } from './calendars.ts';
import { KIM, NOOR, postman } from './mailbox.ts';

let world, google, ada, dm, arrives;
eachWithGoogle(bare, async (each, vendor) => {
  [world, google, ada, dm, arrives] = [each, vendor, each.ada, each.ada.dm, postman(vendor.mailboxOf(), each.clock.now())];
  await ada.says(`!timezone ${ZONE}`);
});

async function reply(text: string) {
  await ada.says(text);
  return dm.last.content.body;
}

describe('in a calendar', () => {
  let days: Days;
  beforeEach(async () => {
    days = new Days(world);
    const [start, end] = ['14:00', '15:00'].map((time) => ({ dateTime: days.at(1, time).toISO() }));
    const attendees = [{ email: 'kim@example.org', displayName: 'Kim Ito' }, { email: 'noor@example.org' }];
    google.calendarsOf().save({ summary: 'Choir rehearsal', start, end, attendees });
    await ada.connects('googlecalendar', { oauth: true });
  });

  test.each([
    'show that mail',
    'make an issue from that mail',
    'show that issue',
    'create an issue from this email in ENG',
    'forward that email to Kim',
    'reply to that message saying fine',
    'close those issues',
    'email that file to Kim',
    'remind me about that mail at 5pm',
  ])('%j after an agenda points at nothing', async (text) => {
    await ada.says('what is on tomorrow');
    expect(await reply(text)).toContain('I can’t tell what you are pointing at');
  });

  test('an event gets another length, and keeps its start', async () => {
    for (const [text, hours] of [
      ['make the rehearsal 45 minutes', '14:00–14:45'],
      ['make the rehearsal 20 minutes longer', '14:00–15:20'],
      ['extend the rehearsal by an hour', '14:00–16:00'],
      ['extend the rehearsal until 5', '14:00–17:00'],
      ['shorten the rehearsal by 10 minutes', '14:00–14:50'],
      ['shorten the rehearsal to 10 minutes', '14:00–14:10'],
    ])
      expect([text, await reply(text)]).toEqual([text, expect.stringContaining(`To: ${days.label(1)}, ${hours}`)]);
    expect(await reply('shorten the rehearsal by 2 hours')).toContain('would then end before it has begun');
  });

  test('"the same time" keeps the hour', async () => {
    expect(await reply('move the rehearsal to Friday at the same time')).toContain(`To: ${days.label(3)}, 14:00–15:00`);
    expect(await reply('move the rehearsal to the same time next week')).toContain(`To: ${days.label(8)}, 14:00–15:00`);
  });

  test('what no action does is declined, and never taken for another change', async () => {
    for (const [text, cannot] of [
      ['remove Kim from the choir rehearsal', 'take a guest off'],
      ['move the rehearsal to room 9', 'change an event’s place'],
      ['move the rehearsal to my club calendar', 'move an event to another calendar'],
      ['find an hour for me and Kim next week', 'see whether somebody else is free'],
      ['cancel the rehearsal from now on', 'change a series from one day on'],
      ['push everything tomorrow back an hour', 'move or answer several events'],
      ['make the rehearsal end at 4:30', 'change an event said like that'],
      ['delete poster.jpg', 'delete or rename a file'],
      ['move the email from Kim to Taxes', 'move mail to a folder'],
    ])
      expect(await reply(text)).toContain(`I can’t ${cannot}`);
    expect(dm.approvals).toEqual([]);
  });

  test('a guest who is added to a card takes nobody off it', async () => {
    await ada.says('set up a call with Kim on Friday at 4pm');
    expect(await reply('and invite bo@example.org')).toContain('Invites: bo@example.org, Kim Ito <kim@example.org>\n');
    expect(await reply('actually invite Noor too')).toMatch(/Invites: bo@.*kim@.*noor@example.org/);
  });

  test('an event’s name ends where the next order starts', async () => {
    expect(await reply('cancel the choir rehearsal, then book yoga Friday 3pm')).toContain('Event: Choir rehearsal');
    expect(await reply('yes')).toContain('Title: yoga');
  });

  test('an event is skipped, or declined, in everyday words', async () => {
    expect(await reply('skip choir rehearsal tomorrow')).toMatch(/Remove an event.*Choir rehearsal/s);
    expect(await reply('I can’t make the rehearsal')).toContain('so there is no invitation to answer');
  });

  test('free time in a morning says from when it was looked for', async () => {
    expect(await reply('find me an hour tomorrow morning')).toContain(', from 08:00');
  });
});

describe('in mail', () => {
  beforeEach(async () => {
    arrives(KIM, 'Boiler service');
    arrives(NOOR, 'Keys');
    await ada.connects('gmail', { oauth: true });
  });

  test('a word before "email" is looked for anywhere in it', async () => {
    expect(await reply('reply to the boiler email saying Monday suits')).toContain('Subject: Re: Boiler service');
    expect(await reply('archive all the haddad mails')).toMatch(/Archive a mail.*Keys/s);
    expect(await reply('delete the old emails')).toContain('I can’t take “old” into account');
  });

  test('what was written to somebody is looked for in the sent mail', async () => {
    expect(await reply('what did I write to Kim')).toContain('I found no sent mail to “Kim”');
  });

  test('a label’s name ends where the next order starts', async () => {
    await ada.says('open the mail from Kim');
    expect(await reply('tag it House and then archive it')).toContain('new label “House”');
    expect(await reply('yes')).toMatch(/Archive a mail.*Boiler service/s);
  });

  test('an exception that is not understood is not offered as its opposite', async () => {
    expect(await reply('delete all emails except the one from Noor')).not.toContain('Say “yes”');
    expect(await reply('files I haven’t changed since Monday')).not.toContain('Say “yes”');
    await ada.says('show my inbox');
    expect(await reply('archive all but the first')).not.toContain('Say “yes”');
  });

  test('what follows a "don’t" is offered', async () => {
    await ada.says('open the mail from Kim');
    expect(await reply('don’t answer it, star it')).toContain('Shall I do the rest?');
    expect(await reply('yes')).toMatch(/Star a mail.*Boiler service/s);
  });

  test('"it" outlasts a guess that is not taken up, and is said to be lacking before any answer', async () => {
    expect(await reply('archive it')).toContain('I can’t tell what you are pointing at');
    await ada.says('open the mail from Kim');
    expect(await reply('send me the gizmo')).toContain('I’m not sure what you mean');
    expect(await reply('archive it')).toMatch(/Archive a mail.*Boiler service/s);
  });

  test('"that file" is not the mail in view, and a reply may open with "that meeting"', async () => {
    await ada.says('open the mail from Kim');
    expect(await reply('send me that file')).not.toMatch(/draft/i);
    expect(await reply('reply that meeting is off')).toContain('Text: meeting is off');
  });

  test('"it" after a reply is the mail that was answered, and not the one in view', async () => {
    await ada.says('open the mail from Noor');
    await ada.says('reply to Kim saying "fine" and archive it');
    expect(await reply('yes')).toMatch(/Archive a mail.*Boiler service/s);
  });

  test.each([
    ['what reminders do I have', 'Rule 1: Remind you'],
    ['use my other Gmail account', 'switch your Gmail account'],
  ])('%j is a command after a guess that is not taken up', async (text, answer) => {
    await ada.says('remind me in 2 hours to stretch');
    expect(await reply('send me the gizmo')).toContain('I’m not sure what you mean');
    expect(await reply(text)).toContain(answer);
    expect(await reply('yes')).not.toContain('Drive');
  });

  test('a listed mail is picked by a word of it', async () => {
    arrives(NOOR, 'Present for Kim');
    await ada.says('show my inbox');
    expect(await reply('open the one from Kim')).toContain('Boiler service');
    expect(await reply('archive the keys one')).toMatch(/Archive a mail.*Keys/s);
    await ada.says('no');
    expect(await reply('star the one from Noor')).toContain('Which one?');
  });

  test('a search that finds nothing says which account it left out', async () => {
    postman(google.mailboxOf('work@example.com'), world.clock.now())(KIM, 'Rota');
    await ada.connects('gmail', { oauth: true, account: 'work@example.com' });
    for (const text of ['any mail about the rota', 'read the rota email', 'reply to the rota email saying fine'])
      expect(await reply(text)).toContain('I tried only testuser@gmail.com, and not work@example.com.');
    const answer = await reply('any mail about the rota in my work@example.com account');
    expect(answer).toContain('1 message');
    expect(answer).not.toContain('I tried only');
  });

  test('a sender in the last list means that list’s account, and any other the default', async () => {
    postman(google.mailboxOf('work@example.com'), world.clock.now())(KIM, 'Rota');
    await ada.connects('gmail', { oauth: true, account: 'work@example.com' });
    await ada.says('show my inbox in my work account');
    expect(await reply('reply to Kim saying fine')).toMatch(/as work@example.com.*Re: Rota/s);
    expect(await reply('reply to Noor saying fine')).toMatch(/as testuser@gmail.com.*Re: Keys/s);
  });
});
