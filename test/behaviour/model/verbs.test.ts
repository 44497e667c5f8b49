import { eachWithGoogle } from '../../support/apps.ts';
import { KIM, lastOf, noMail, postman } from '../conversation/mailbox.ts';
import { startEndpoint, use } from './endpoint.ts';

let model, ada, box, mail;
beforeEach(async () => {
  model = await startEndpoint('anthropic');
});
eachWithGoogle(noMail, async (world, google) => {
  [ada, box] = [world.ada, google.mailboxOf()];
  mail = postman(box, world.clock.now())(KIM, 'Rota');
  await world.restart({ config: { agent: model.agent() } });
  await ada.connects('gmail', { oauth: true, levels: { reads: 'allow', writes: 'allow' } });
});
afterEach(async () => {
  await model.stop();
  expect([...model.faults, ...model.script]).toEqual([]);
});

test('a model’s reply shows its address on a card, even at allow', async () => {
  model.will(use('mail_list', {}), use('mail_reply', { item: 1, text: 'Gladly' }), 'Done.');
  await ada.says('be nice to whoever mailed me last');
  expect(ada.dm.approvals.at(-1).content.body).toContain('To: Kim Ito <kim@example.org>');
  await ada.says('yes');
  expect(lastOf(box)).toMatchObject({ threadId: mail.threadId, text: 'Gladly' });
});

test('what a model changed is undone with no model', async () => {
  model.will(use('mail_archive', { all: true }), 'Done.');
  await ada.says('get my mail out of my sight');
  await ada.says('yes');
  expect(mail.labelIds).not.toContain('INBOX');
  await ada.says('undo');
  await ada.says('yes');
  expect(mail.labelIds).toContain('INBOX');
});

test('with more actions than fit, every app keeps its reads, and the writes that the request has a word of', async () => {
  for (const app of ['googlecalendar', 'googledrive']) await ada.connects(app, { oauth: true });
  model.will('No.');
  await ada.says('whatever Bo needs, just share away');
  expect(model.last.tools).toEqual(expect.arrayContaining(['calendar_list', 'mail_list', 'files_list', 'files_share']));
});
