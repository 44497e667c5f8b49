import type { Page } from 'playwright-core';
import { MINUTE } from '../../core/clock.ts';
import { type Bot, reserveBotUrl, startBot } from '../../dev/servers/bot.ts';
import { startBrowser } from '../../dev/servers/browser.ts';
import { type Gitea, startGitea } from '../../dev/servers/gitea.ts';
import { type Google, startGoogle } from '../../dev/servers/google/google.ts';
import { startSynapse } from '../../dev/servers/synapse.ts';
import { MOVABLE_CLOCK, timePasses } from '../support/bot-process.ts';
import {
  ASSISTANT,
  asks,
  hears,
  linkIn,
  opensDm,
  pairingCode,
  saidAbout,
  showsHeading,
  signsInAtGoogle,
  submitsToken,
} from '../support/chat.ts';
import { newProfile } from '../support/hydrogen.ts';
import { MatrixUser } from '../support/matrix-user.ts';
import { Running } from '../support/running.ts';

// Ada is the owner. Max is another member of her shared room, and his own client records all that it receives.

const POINTER = 'I’ve sent the answer to your DM.';
const running = new Running();
let bot: Bot;
let gitea: Gitea;
let google: Google;
let page: Page;
let ada: MatrixUser;
let max: MatrixUser;
let dm: string;
let room: string;

/** Ada speaks once more in the room, so Max has by now received whatever came before. */
async function maxCatchesUp(where: string) {
  const marker = await ada.says(where, 'anyway', { content: { msgtype: 'm.notice' } });
  await max.waitFor(({ id }) => id === marker);
}

beforeAll(async () => {
  const publicUrl = await reserveBotUrl();
  const started = await running.all([startSynapse(), startGitea(), startGoogle({ publicUrl })]);
  const [synapse] = started;
  [, gitea, google] = started;
  const [login, owner, member] = await Promise.all(['assistant', 'ada', 'max'].map((name) => synapse.register(name)));
  [bot, ada, max] = await running.all([
    startBot({ homeserver: synapse.url, login, owners: [owner.userId], publicUrl, gitea, google, nodeFlags: MOVABLE_CLOCK }),
    MatrixUser.login(synapse.url, owner),
    MatrixUser.login(synapse.url, member),
  ]);
  page = await newProfile(await running.add(startBrowser()));
  dm = await opensDm(ada);
  room = await ada.createsRoom({ name: 'Team', invite: [ASSISTANT, max.id], version: '12' });
  await max.joins(room);
  await Promise.all([ada.sees(room, max.id, 'join'), ada.sees(room, ASSISTANT, 'join')]);
});

afterAll(() => running.stop());

describe('what another member receives', () => {
  const expected: { replyTo: string; body: unknown }[] = [];
  const inRoom = (text: string) => ada.says(room, `${ASSISTANT}: ${text}`, { mention: ASSISTANT });

  /** Every event of the bot's in any room, of whatever type, but for its joining. */
  async function expectNothingElse() {
    await asks(ada, dm, '!timezone');
    await maxCatchesUp(room);
    const fromBot = () =>
      max.received.filter(({ sender, room, type }) => sender === ASSISTANT && room && type !== 'm.room.member');
    await max.waitFor(() => fromBot().every(({ type }) => type !== 'm.room.encrypted'));
    const seen = fromBot().map(({ content }) => ({
      replyTo: content['m.relates_to']?.['m.in_reply_to']?.event_id,
      body: content.body,
    }));
    expect(seen).toEqual(expected);
  }

  async function roomGets(request: string, body: unknown) {
    await hears(max, request);
    expected.push({ replyTo: request, body });
    await expectNothingElse();
  }

  test('connect and approve: nothing, and then the public answer', async () => {
    const request = await inRoom('create an issue in sample/website titled Fix the logo');
    const card = await hears(ada, request, 'Connect Gitea');
    expect(card).toMatchObject({ room: dm, content: { body: expect.stringMatching(/Only visible to you.*Team/) } });
    await hears(ada, await inRoom('done'), 'I still can’t see Gitea');
    await expectNothingElse();

    await page.goto(linkIn(card));
    await ada.says(dm, await pairingCode(page));
    await submitsToken(page, gitea.token);
    const approval = await hears(ada, request, 'Shall I do this');
    expect(approval.room).toBe(dm);
    await expectNothingElse();
    expect(await gitea.api('GET', '/repos/sample/website/issues')).toHaveLength(2);

    await ada.reacts(dm, approval.id!, '✅');
    await roomGets(request, `Created Fix the logo (${gitea.url}/sample/website/issues/3) in sample/website.`);
    expect(await gitea.api('GET', '/repos/sample/website/issues')).toHaveLength(3);
  });

  test('a declined approval: nothing', async () => {
    const request = await inRoom('close issue 1 in sample/website');
    await hears(ada, request, 'Shall I do this');
    await ada.says(dm, 'no');
    expect((await hears(ada, request, 'I haven’t done that')).room).toBe(dm);
    await expectNothingElse();
    expect(await gitea.api('GET', '/repos/sample/website/issues/1')).toMatchObject({ state: 'open' });
  });

  test('connect, with a private answer: the one line', async () => {
    const request = await inRoom("what's on my calendar tomorrow?");
    await page.goto(linkIn(await hears(ada, request, 'Connect Google Calendar')));
    await expectNothingElse();
    await signsInAtGoogle(page, google.accounts[0]);
    expect((await hears(ada, request, 'Sample: dentist')).room).toBe(dm);
    await roomGets(request, POINTER);
  });

  test('a wait and an approval that time out: nothing', async () => {
    const [wait, approval] = [await inRoom('show my inbox'), await inRoom('close issue 2 in sample/website')];
    await Promise.all([hears(ada, wait, 'Connect Gmail'), hears(ada, approval, 'Shall I do this')]);
    await timePasses(bot, 30 * MINUTE);
    const notes = await Promise.all([hears(ada, wait, 'I waited 30 minutes'), hears(ada, approval, 'approval lapsed')]);
    expect(notes).toMatchObject([{ room: dm }, { room: dm }]);
    await expectNothingElse();
  });

  test('a switch of account: nothing, and then the one line', async () => {
    const request = await inRoom("use my other Google Calendar account and what's on my calendar tomorrow?");
    await page.goto(linkIn(await hears(ada, request, 'Switch account')));
    await expectNothingElse();
    await signsInAtGoogle(page, google.accounts[1]);
    expect((await hears(ada, request, 'Sample: quarterly planning')).room).toBe(dm);
    await roomGets(request, POINTER);
  });

  test('outside the timeline: no typing, no receipt, and no key but this room’s', async () => {
    // Ada's typing shows that the bot's would have been seen.
    await ada.act((client) => client.sendTyping(room, true, 60_000));
    await max.waitFor(({ type, content }) => type === 'm.typing' && content.user_ids.includes(ada.id));
    const rest = max.received.filter(({ channel }) => channel === 'ephemeral');
    expect(JSON.stringify(rest)).not.toContain(ASSISTANT);
    const keys = await max.act((client) => client.getCrypto()!.exportRoomKeys());
    expect(new Set(keys.map(({ room_id }) => room_id))).toEqual(new Set([room]));
    const memberships = max.received.filter(({ sender, type }) => sender === ASSISTANT && type === 'm.room.member');
    expect(new Set(memberships.map(({ content }) => content.membership))).toEqual(new Set(['join']));

    const secret = /\/connect\/|space\.ag2|Only visible|Sample:|testuser@|work@example/;
    expect(JSON.stringify(ada.received)).toMatch(secret);
    expect(JSON.stringify([max.received, max.syncs])).not.toMatch(secret);
    expect(JSON.stringify(max.syncs)).not.toContain(dm);
  });
});

describe('a third person who is invited to the DM between the card and the sign-in', () => {
  test.each([
    { how: 'joins at once', encrypted: true, text: 'list my files', data: 'packing list' },
    { how: 'joins an unencrypted one afterwards', encrypted: false, text: 'show my inbox', data: 'your parcel' },
  ])('and $how receives no data', async ({ encrypted, text, data }) => {
    // The bot would otherwise move to another DM that Ada has, and not have to make one.
    if (encrypted) await ada.leaves(dm);
    const spoilt = await opensDm(ada, { encrypted });
    const request = await ada.says(spoilt, text);
    const first = linkIn(await hears(ada, request, 'Connect'));
    await ada.invites(spoilt, max.id);
    if (encrypted) {
      await max.joins(spoilt);
      dm = await ada.invitedBy(ASSISTANT);
      await ada.joins(dm);
    }

    const card = await hears(ada, request, 'Only visible to you');
    expect(card).toMatchObject({ room: dm, encrypted: true });
    await page.goto(first);
    await showsHeading(page, 'This link was withdrawn');
    await page.goto(linkIn(card));
    await signsInAtGoogle(page, google.accounts[0]);
    expect((await hears(ada, request, data)).room).toBe(dm);

    if (!encrypted) await max.joins(spoilt);
    await hears(max, request, POINTER);
    await maxCatchesUp(spoilt);
    const history = await max.act((client) => client.createMessagesRequest(spoilt, null, 100, 'b' as any));
    expect(JSON.stringify([max.received, history])).not.toMatch(/Sample:|testuser@|\/connect\//);
    expect(saidAbout(max, request).map(({ content }) => content.body)).toEqual([POINTER]);
    const there = saidAbout(ada, request).filter((event) => event.room === spoilt);
    expect(there.map(({ content }) => content.body)).toEqual([expect.stringContaining(first), POINTER]);
  });
});
