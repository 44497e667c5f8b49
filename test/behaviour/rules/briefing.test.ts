import { readFileSync } from 'node:fs';
import { DAY, HOUR } from '../../../core/clock.ts';
import { packagePath } from '../../../core/paths.ts';
import { KIM } from '../conversation/mailbox.ts';
import { ALLOW, ada, arrives, card, connects, dm, linear, look, meeting, world } from './real-apps.ts';
import { isDownFor, livesThrough, unprompted } from './rig.ts';

describe('a briefing', () => {
  beforeEach(async () => {
    for (const app of ['gmail', 'googlecalendar']) await connects(app);
    await ada.connects('linear', { ...linear.signIn, levels: ALLOW });
    meeting('Standup', '09:00');
    arrives(KIM, 'Rota');
    const issue = await linear.add('Mend the gate');
    await ada.says(`assign ${issue.identifier} to me`);
  });

  test('on request has the events, mail and issues under one count', async () => {
    expect(await ada.asks('give me my briefing')).toMatch(/1\. 09:00–09:30 · Standup.*2\. Rota.*3\. Mend the gate/s);
    expect(await ada.asks('2')).toContain('About Rota.');
  });

  test.each(['and tomorrow?', 'what about Wednesday?'])('“%s” after it is about the calendar', async (said) => {
    meeting('Choir', '19:00', { recurrence: ['RRULE:FREQ=DAILY'] });
    await ada.says('brief me');
    expect(await ada.asks(said)).toMatch(/Wed 13 Jan.*Choir/s);
  });

  test('with a tool that has been put at ask gives the rest, and a card for the next', async () => {
    await ada.says('brief me every day at 7am');
    await ada.says('!level gmail_* ask');
    await livesThrough(world, HOUR);
    expect(unprompted(dm)[0]).toMatch(/Standup.*This part is missing/s);
    expect(card()).toMatch(/had to leave a part out.*Next: Wed 13 Jan, 07:00/s);
    await isDownFor(world, DAY);
    expect(unprompted(dm).filter((text) => text.includes('This part is missing'))).toHaveLength(2);
    await ada.says('yes');
    await isDownFor(world, DAY);
    expect(dm.last.content.body).toContain('Rota');
  });

  test('on a schedule, with one app down, gives the rest and names it', async () => {
    expect(await ada.asks('set up a morning briefing at 7')).toContain('Send you a briefing. Every day at 07:00');
    linear.scopes.clear();
    await livesThrough(world, HOUR);
    expect(unprompted(dm)).toEqual([expect.stringMatching(/Standup.*Rota.*Linear\n+This part is missing.*!connect linear/s)]);
    expect(await ada.asks('stop the morning briefing')).toContain('has ended');
  });

  test('each example in the manual’s first table sets a rule', async () => {
    meeting('Design review', '15:00');
    const [, table] = readFileSync(packagePath('docs/rules.md'), 'utf8').split(/\n\n(?=\|)|(?<=\|)\n\n/);
    const examples = table.match(/(?<=")[^"\n]+(?=")/g)!;
    for (const [at, said] of examples.entries()) {
      await ada.says(said);
      if (dm.last === dm.approvals.at(-1)) await ada.says('yes');
      expect([said, dm.last.content.body]).toEqual([said, expect.stringContaining(`Rule ${at + 1}:`)]);
    }
    expect(examples).toHaveLength(9);
  });

  test('a watch on one issue tells when it is closed', async () => {
    await ada.says('tell me when ENG-1 is closed');
    await look();
    await ada.says('close ENG-1');
    await look();
    expect(unprompted(dm)).toEqual([expect.stringContaining('A change of state')]);
  });
});
