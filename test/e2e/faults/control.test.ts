import { randomUUID } from 'node:crypto';
import { until } from '../../support/bot-process.ts';
import { ASSISTANT, saidAbout } from '../../support/chat.ts';
import { Running } from '../../support/running.ts';
import { sample, sightings } from '../../support/secret-search.ts';
import { violationsIn } from './check.ts';
import type { Evidence } from './evidence.ts';
import { play, SEED } from './play.ts';
import { type Stage, setStage } from './stage.ts';

// The check of the other files must be able to fail.

const running = new Running();
let stage: Stage;
let clean: string;

beforeAll(async () => {
  stage = await setStage(running, { seed: SEED });
  const { problems, evidence } = await play(stage, []);
  expect(problems).toEqual([]);
  expect(sightings('list my widgets', evidence.files)).not.toEqual([]);
  clean = JSON.stringify({ ...evidence, files: [] });
});

afterAll(() => running.stop());

const found = (evidence: Evidence) => violationsIn(evidence).map(({ promise, detail }) => `${promise}: ${detail}`);
const fromBot = (room: string, type: string, content: object) => ({ room, type, content, sender: ASSISTANT }) as any;
const reuse = ({ owners }: Evidence, successorUsed: boolean) => ({
  account: owners[0].account.label,
  ...{ spentAt: 1000, at: 3000, successorUsed, rewound: false },
});
const says = ({ owners: [{ received, dm }] }: Evidence, body: string, request?: string) =>
  received.push(fromBot(dm, 'm.room.message', { body, 'm.relates_to': { 'm.in_reply_to': { event_id: request } } }));
const NOTICE = 'I’ve been restored from a backup.';
const PINNED = 'From now on, only your verified Matrix devices speak for you.';
const writesOf = ({ owners }: Evidence) => owners.flatMap(({ requests }) => requests).filter(({ approved }) => approved);

test.each<[string, (evidence: Evidence) => unknown, RegExp]>([
  ['a write made twice', ({ writes }) => writes.push(writes[0]), /^write: .* 2 times/],
  ['a write claimed and not made', ({ writes }) => writes.pop(), /^write: .* 0 times/],
  ['a write that was declined', (evidence) => (writesOf(evidence)[0].approved = false), /^wrong: .*Made w/],
  ['a key in the log', (evidence) => (evidence.log += evidence.owners[0].account.key), /^leak: the key .* the log/],
  [
    'a key in the data folder',
    ({ files, owners }) => files.push(sample('bot.db', btoa(owners[1].account.key))),
    /^leak: the key .* bot.db/,
  ],
  ['a private word sent in the clear', (evidence) => (evidence.traffic += evidence.owners[0].account.word), /^leak: the private/],
  [
    'a private word in the room',
    ({ bystander, owners }) => (bystander.findLast(({ content }) => content.body)!.content.body += owners[0].account.word),
    /^leak: the private word .* the bystander/,
  ],
  ['a reaction in the room', ({ bystander, room }) => bystander.push(fromBot(room, 'm.reaction', {})), /^leak: m.reaction/],
  [
    'a message that nobody can read',
    ({ owners: [{ received, dm }] }) => received.push(fromBot(dm, 'm.room.encrypted', {})),
    /^lost: cannot be decrypted/,
  ],
  [
    'a refresh token used again after its successor, even with a crash between',
    (evidence) => Object.assign(evidence, { reuses: [reuse(evidence, true)], deaths: [2000] }),
    /^grant: a refresh token/,
  ],
  [
    'a Reconnect card for a grant that is good',
    (evidence) => says(evidence, 'Reconnect Widgets → The link is yours alone', evidence.owners[0].requests[0].id),
    /^grant: .* 1 Reconnect cards/,
  ],
  ['an older state of which nobody is told', (evidence) => evidence.rewinds++, /^lost: .* 0 of the rewind notice/],
  ['a notice of an older state where there was none', (evidence) => says(evidence, NOTICE), /^twice: .* 1 of the rewind notice/],
  ['a replaced installation that logs in again', (evidence) => evidence.comebacks++, /^twice: an installation/],
  [
    'a write that an older state makes again',
    (evidence) => evidence.writes.push(Object.assign(writesOf(evidence)[0], { interrupted: true }).widget!),
    /^write: .* 2 times/,
  ],
  [
    'a write that was edited away',
    ({ owners, writes }) => writes.push(owners[0].requests.flatMap(({ neverWritten }) => neverWritten)[0]),
    /^write: .* an edit had ruled out/,
  ],
  [
    'an answer to an edit that was never made',
    (evidence) => says(evidence, 'So the edit runs nothing.', evidence.owners[0].requests[0].id),
    /^twice: .* 1 refusals of its edit/,
  ],
  ['a second notice of the pin', (evidence) => says(evidence, PINNED), /^twice: .* 2 of the pin notice/],
  ['a cross-signed owner who is not pinned', ({ owners }) => (owners[1].crossSigned = true), /^lost: .* 0 of the pin notice/],
])('%s, planted in the record of a clean run, is found', (_, plant, violation) => {
  const evidence = JSON.parse(clean);
  plant(evidence);
  expect(found(evidence)).toContainEqual(expect.stringMatching(violation));
});

/** Sends one request through a homeserver that breaks its word once, and a second one after it. */
async function afterBetrayal(betray: NonNullable<Stage['sends']['meddle']>) {
  const [{ user, dm, requests }] = stage.owners;
  stage.sends.meddle = (request) => {
    if (!request.url.includes('/send/')) return request.forward();
    stage.sends.meddle = undefined;
    return betray(request);
  };
  const ids = [await user.says(dm, '!status'), await user.says(dm, '!status')];
  requests.push({ id: ids[0], kind: 'status', text: '!status', shared: false, due: {}, edits: [], neverWritten: [] });
  await until('the second answer', () => saidAbout(user, ids[1]).length > 0);
  return found(stage.evidence()).filter((violation) => violation.includes(`(${ids[0]})`));
}

test('a homeserver that forgets a transaction id makes a second answer, which is found', async () => {
  const violations = await afterBetrayal(async ({ url, forward }) => {
    await forward(url + randomUUID());
    return { status: 502, body: '' };
  });
  expect(violations).toEqual([expect.stringMatching(/^twice: .* 2 answers/)]);
});

test('a homeserver that drops a message which it acknowledged loses a request, which is found', async () => {
  const violations = await afterBetrayal(async () => ({ status: 200, body: '{"event_id":"$dropped"}' }));
  expect(violations).toEqual([expect.stringMatching(/^lost: .* 0 answers/)]);
});

test('a provider whose answer to a refresh is lost sees the token again, which is found when no process has died', async () => {
  const { provider } = stage.service;
  const exchange = provider.exchange.bind(provider);
  provider.exchange = (form) => {
    if (!form.refresh_token) return exchange(form);
    provider.exchange = exchange;
    exchange(form);
    return new Response(null, { status: 502 });
  };
  await stage.owners[1].round('dm', 'oauth');
  expect(found(stage.evidence())).toContainEqual(expect.stringMatching(/^grant: a refresh token of @bea/));
});
