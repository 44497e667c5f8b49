import { startGoogle } from '../../../dev/servers/google/google.ts';
import { shippedAt } from '../../support/apps.ts';
import { PENDING, problem } from '../../unit/mcp/client.ts';
import { KIM, lastOf, noMail, postman } from '../conversation/mailbox.ts';
import { TRACKERS } from '../conversation/trackers.ts';
import { eachWithAnAgent, type Hand } from '../external/rig.ts';

let world, ada, google, tracker, box, arrives;
let agent: Hand;
eachWithAnAgent((each, hand) => {
  [world, agent, ada] = [each, hand, each.ada];
});
beforeEach(async () => {
  [google, tracker] = await Promise.all([startGoogle({ publicUrl: 'https://connect.test', seed: noMail() }), TRACKERS.github()]);
  await world.egress.close();
  world.egress = undefined;
  await world.restart(shippedAt({ google: google.settings, github: tracker.settings }));
  await ada.connects('gmail', { oauth: true });
  await ada.connects('github', tracker.signIn);
  box = google.mailboxOf();
  arrives = postman(box, world.clock.now());
});
afterEach(() => Promise.all([google.stop(), tracker.stop()]));

async function approved(tool: string, input: object) {
  expect(await agent.calls(tool, input)).toEqual(PENDING);
  await ada.says('yes');
  return agent.calls(tool, input);
}

test('mail is answered and tidied by its numbers', async () => {
  const [first, second] = ['Rota', 'Keys'].map((subject) => arrives(KIM, subject));
  await agent.calls('mail_list', {});
  expect((await approved('mail_reply', { item: 2, text: 'Monday suits me' })).text).toContain('Sent “Re: Rota”');
  expect(lastOf(box).threadId).toBe(first.threadId);
  await approved('mail_label', { items: [1, 2], name: 'Home' });
  expect(second.labelIds).toContain(box.labels.at(-1).id);
  expect(ada.dm.approvals).toHaveLength(2);
});

test('a name that fits two people comes back as a question, and nothing is sent', async () => {
  for (const from of [KIM, 'Kim Lee <lee@example.org>']) arrives(from, 'Rota');
  expect(await agent.calls('mail_send', { to: ['Kim'], subject: 'Hi', text: 'Hello' })).toEqual(
    problem('question', 'lee@example.org'),
  );
  expect(ada.dm.approvals).toEqual([]);
});

test('an issue is made from a mail, then labelled and assigned', async () => {
  const { project } = await tracker.fresh();
  arrives(KIM, 'Form is down');
  await agent.calls('mail_list', {});
  const { item } = await approved('tracker_create', { repo: project, source: [1] });
  await approved('tracker_label', { item: [item], labels: 'bug' });
  await approved('tracker_assign', { item: [item], me: true });
  expect(await tracker.read(1)).toMatchObject({ title: 'Form is down', labels: ['bug'], assignees: ['admin'] });
});
