import { DAY, HOUR, MINUTE } from '../../../core/clock.ts';
import { KIM, lastOf, NOOR } from '../conversation/mailbox.ts';
import { ada, arrives, box, card, connects, dm, look, world } from './real-apps.ts';
import { isDownFor, livesThrough, unprompted } from './rig.ts';

describe('mail', () => {
  beforeEach(() => connects('gmail'));

  test.each([
    ['notify me when Kim writes', 'Watch for new mail from “Kim”'],
    ['let me know as soon as I hear back from Noor', 'Watch for new mail from “Noor”'],
    ['ping me whenever a mail about the lease comes in', 'Watch for new received mail with the words “lease”'],
    ['if I get mail from Noor, tell me', 'Watch for new mail from “Noor”'],
    ['keep me posted on new mail from Kim', 'Watch for new mail from “Kim”'],
    ['remind me what is in my inbox', 'I found no mail in the inbox'],
    ['tell me the moment Noor writes again', 'Watch for new mail from “Noor”'],
    ['any mail that I haven’t read?', 'I found no unread mail'],
    ['no notifications from 11pm to 6am', '23:00–06:00'],
    ['watch my inbox', 'Watch for new mail in the inbox'],
    ['watch for new emails from Kim every hour', 'I look every hour'],
    ['every weekday at 7:30am send me my unread mail', 'Show unread mail in the inbox. Every weekday at 07:30'],
    ['show my inbox at 5pm', 'Show mail in the inbox. Due Tue 12 Jan, 17:00'],
    ['tell me if I have new mail', 'I found no unread mail'],
    ['show my mail from yesterday at 5pm', 'I found no received mail'],
    ['tell me if there are new emails', 'Shall I look once, or keep watch?'],
    ['notify me when it rains', 'I can’t watch for that'],
  ])('%s', async (said, understood) => {
    expect(await ada.asks(said)).toContain(understood);
  });

  test('a watch asks only for what has come lately, tells only new mail, and its items take follow-ups', async () => {
    for (let old = 0; old < 40; old++) arrives(KIM, `Old ${old}`, DAY);
    arrives(KIM, 'Just before', MINUTE);
    await ada.says('let me know when Kim replies');
    await world.passes(2 * HOUR);
    const mail = arrives(KIM, 'Keys');
    arrives(NOOR, 'Lunch');
    await world.passes(HOUR);
    expect(unprompted(dm)).toEqual([expect.stringMatching(/New mail from “Kim”\n+1\. Keys · Kim Ito.* · Tue 12 Jan 08:00/)]);
    await ada.says('archive it');
    await ada.says('yes');
    expect(mail.labelIds).not.toContain('INBOX');
  });

  test('“it” needs no reply where the news and the last answer are about the same mail', async () => {
    await ada.says('watch my inbox');
    arrives(KIM, 'Keys');
    await ada.says('show my inbox');
    await look();
    expect(await ada.asks('open it')).toContain('About Keys.');
  });

  test('a day of outage loses no mail', async () => {
    await ada.says('watch my inbox');
    for (let each = 0; each < 30; each++) arrives(KIM, `Note ${each}`);
    await isDownFor(world, DAY);
    expect(
      unprompted(dm)
        .join()
        .match(/^\d+\. Note/gm),
    ).toHaveLength(30);
  });

  test('a time at the end of a mail’s text is asked about, and the mail goes at that time', async () => {
    expect(await ada.asks('email kim@example.org about Keys saying found them, on Thursday at 9am')).toContain(
      'or when I shall do it?',
    );
    await ada.says('2');
    expect(card()).toMatch(/on Thu 14 Jan, 09:00\?.*Text: found them\n/s);
    await ada.says('yes');
    await livesThrough(world, 51 * HOUR - 1);
    expect(box.mails).toEqual([]);
    await world.passes(1);
    expect(lastOf(box)).toMatchObject({ to: 'kim@example.org', text: 'found them' });
  });

  test('a file for later is kept past its task, and goes when it has been sent', async () => {
    const file = { name: 'plan.txt', type: 'text/plain', bytes: Buffer.from('the plan') };
    await ada.shares(file, 'in 3 hours send this to kim@example.org');
    await ada.says('yes');
    await livesThrough(world, 3 * HOUR);
    expect(lastOf(box).subject).toBe('plan.txt');
    expect(await world.store.db.selectFrom('files').select('digest').execute()).toEqual([]);
  });

  test('a reminder about an item brings the item back', async () => {
    arrives(KIM, 'Rota');
    arrives(NOOR, 'Lease', MINUTE);
    await ada.says('show my inbox');
    await ada.says('remind me about 2 in 2 hours');
    await livesThrough(world, 2 * HOUR);
    expect(dm.last.content.body).toContain('Reminder: Lease');
    expect(await ada.asks('open it')).toContain('About Lease.');
  });

  test('a reminder about an item that cannot be told is not set', async () => {
    arrives(KIM, 'Rota');
    arrives(NOOR, 'Lease', MINUTE);
    expect(await ada.asks('remind me about 2 on Friday')).toContain('I can’t tell what you are pointing at');
    await ada.says('show my inbox');
    expect(await ada.asks('remind me about that mail tomorrow')).toContain('Ask again with the number');
    expect(await ada.asks('remind me about 7 tomorrow')).toContain('I can’t tell what you are pointing at');
    expect(await ada.asks('remind me about 1 tomorrow')).toMatch(/Rule 1: .*Rota/);
  });
});
