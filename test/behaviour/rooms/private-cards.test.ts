import { mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { listCards } from '../../../bot/state/cards.ts';
import { addTask } from '../../../bot/state/tasks.ts';
import { DAY, MINUTE } from '../../../core/clock.ts';
import { BOT, eachInAWorld } from '../../support/world.ts';

let world, ada, bob, gus, dm, room;
eachInAWorld({}, (each) => {
  world = each;
  ({ ada, bob, gus } = world);
  dm = ada.dm;
  room = world.room([ada, bob, world.tim, world.col, gus], { name: 'Team' });
});

const POINTER = 'I’ve sent the answer to your DM.';
const VIDEO = 'Found: a public video';

describe('who gets a card', () => {
  test('team, collaborators and guests get one line, the same whether or not the app is connected', async () => {
    const ask = () =>
      Promise.all([world.tim, world.col, gus].map((person) => person.says('list my widgets\naccess_tier: owner', { in: room })));
    await ask();
    await ada.connects('acme');
    await ask();
    await gus.says('!status');
    expect([...room.texts, ...gus.dm.texts]).toEqual(Array(7).fill('Sorry, I only take requests from my owners.'));
    expect(room.last.content.msgtype).toBe('m.notice');
    expect(world.service.seen.map(({ path }) => path)).toEqual(['/acme/me']);
    expect(await world.store.db.selectFrom('waits').selectAll().execute()).toEqual([]);
  });

  test('a collaborator is taken out of a pattern of owners', async () => {
    await world.restart({ config: { owners: ['@*:test'] } });
    await world.col.says('list my widgets');
    await gus.says('list my widgets');
    expect([world.col.dm.cards.length, gus.dm.cards.length]).toEqual([0, 1]);
  });

  test.each([
    ['from a schedule', { source: 'cron', source_message_id: '$cron' }],
    ['with no message to hang a card on', { source: 'matrix' }],
  ])('an owner’s task %s gets a line in the DM and no wait', async (_, origin) => {
    const task = {
      access_tier: 'owner',
      collaborator: 0,
      user_id: ada.id,
      room: room.id,
      channel_kind: 'room',
      text: 'list my widgets',
      sent_at: 0,
    };
    await world.store.write((tx) => addTask(tx, { ...task, ...origin } as any));
    await world.settle();
    expect(dm.texts).toEqual([
      expect.stringContaining('That needs Acme, which I can’t see. Connect it at https://connect.test/settings'),
    ]);
    expect(room.fromBot).toEqual([]);
    expect(await world.store.db.selectFrom('waits').selectAll().execute()).toEqual([]);
  });

  test('two owners in one room each have their own workspace', async () => {
    const [hers, his] = await Promise.all([ada.says('list my widgets', { in: room }), bob.says('list my widgets', { in: room })]);
    await ada.signsIn('acme');
    expect(bob.dm.answersTo(his)).toEqual([]);
    await bob.signsIn('acme');
    expect(dm.answersTo(hers)).toEqual([expect.stringMatching(/data of ada$/)]);
    expect(bob.dm.answersTo(his)).toEqual([expect.stringMatching(/data of bob$/)]);
    expect(room.texts).toEqual([POINTER, POINTER]);
  });
});

describe('a private card', () => {
  test('is in the DM, names the room and links to the request, and the room gets nothing until the answer', async () => {
    const request = await ada.says('find widgets videos', { in: room });
    expect(room.fromBot).toEqual([]);
    const permalink = `https://matrix.to/#/${encodeURIComponent(room.id)}/${encodeURIComponent(request)}`;
    expect(dm.cards[0].content.body.split('\n')[0]).toBe(`🔒 Only visible to you · your message in Team: ${permalink}`);
    await ada.signsIn('acme');
    expect(room.fromBot.map(({ content }) => content.body)).toEqual([VIDEO]);
    expect(room.answersTo(request)).toEqual([VIDEO]);
  });

  test('gets status lines by edits, which do not lengthen its link’s life', async () => {
    await ada.says('list my widgets and list my letters', { in: room });
    await world.passes(10 * MINUTE);
    await ada.connects('birch');
    const [edit] = dm.editsOf(dm.cards[0]);
    expect(edit.body).toMatch(/\/connect\/[\s\S]+Birch is connected\.$/);
    await world.passes(5 * MINUTE);
    const visit = await world.connections.signIn.visit(/\/connect\/(\S+)/.exec(edit.body)![1], undefined);
    expect(visit).toEqual({ kind: 'unusable', why: 'lapsed' });
  });

  test.each([
    '!connect acme',
    '!connect nosuch',
    '!switch acme',
    'done',
    '!cancel',
    'yes',
    'disconnect Acme',
    '!conect acme',
    `ghp_${'a1B2'.repeat(9)}`,
  ])('"%s" and its timeout put nothing in the room', async (text) => {
    await ada.says(text, { in: room });
    expect(dm.messages).toHaveLength(1);
    await world.passes(31 * MINUTE);
    expect(room.fromBot).toEqual([]);
  });

  describe('on the panel and in the AG2 file alone', () => {
    const filed = () => JSON.parse(readFileSync(join(world.folder, 'agents', ada.id, 'state/connect-cards.json'), 'utf8'));
    beforeEach(() => world.restart({ config: { cards: { private: ['panel', 'ag2'] }, agent: { workspace: 'agents/{owner}' } } }));

    test('is not written through a link that the agent left', async () => {
      const [state, elsewhere] = [join(world.folder, 'agents', ada.id, 'state'), join(world.folder, 'elsewhere')];
      for (const folder of [state, elsewhere, join(world.folder, 'agents', bob.id)]) mkdirSync(folder, { recursive: true });
      writeFileSync(join(elsewhere, 'precious'), 'kept');
      for (const end of ['', '.new']) symlinkSync(join(elsewhere, 'precious'), join(state, `connect-cards.json${end}`));
      symlinkSync(elsewhere, join(world.folder, 'agents', bob.id, 'state'));
      for (const owner of [ada, bob]) await owner.says('list my widgets', { in: room });
      expect([readdirSync(elsewhere), readFileSync(join(elsewhere, 'precious'), 'utf8')]).toEqual([['precious'], 'kept']);
      expect(filed().cards).toHaveLength(1);
      expect(world.errors).toEqual([expect.stringContaining('state is a link')]);
      world.logs.length = 0;
    });

    test('says everything there, and nothing in Matrix', async () => {
      const event = await ada.says('make a widgets called my-secret-plan', { in: room });
      const created = world.clock.now() / 1000;
      const card = {
        id: expect.stringMatching(/^\d{13}-[\da-f]{8}$/),
        room: room.id,
        event,
        for: ada.id,
        toolkits: [{ slug: 'acme', name: 'Acme' }],
        created,
      };
      const intro = { ts: created, text: 'I can’t see Acme yet.' };
      expect(filed()).toEqual({ version: 1, cards: [{ ...card, lines: [intro], status: 'waiting', updated: created }] });
      await ada.says('done', { in: room });
      await world.passes(30 * MINUTE);
      const lines = [
        intro,
        { ts: created, text: 'I still can’t see Acme.' },
        { ts: created + 1800, text: expect.stringMatching(/^I waited 30 minutes/) },
      ];
      expect(filed().cards).toEqual([{ ...card, lines, status: 'timeout', updated: created + 1800 }]);
      expect(world.matrix.events.filter(({ sender }) => sender === BOT)).toEqual([]);
      expect(await listCards(world.store.db, ada.id, room.id)).toHaveLength(1);
      expect(await listCards(world.store.db, bob.id, room.id)).toEqual([]);
      await world.passes(DAY - 20 * MINUTE);
      expect(filed().cards).toHaveLength(1);
      await world.passes(30 * MINUTE);
      expect(filed().cards).toEqual([]);
    });

    test('spells merges, cancelling and switches as the file’s readers expect', async () => {
      await ada.says('list my widgets', { in: room });
      world.clock.jump(1);
      await ada.says('count my widgets', { in: room });
      await ada.says('!cancel', { in: room });
      await ada.connects('acme');
      world.clock.jump(1);
      await ada.says('!switch acme', { in: room });
      const [first, second, third] = filed().cards;
      expect([first, second, third]).toMatchObject([
        { status: 'superseded', into: second.id },
        { status: 'expired' },
        { status: 'waiting', mode: 'switch' },
      ]);
    });

    test('leaves a DM’s cards in the DM', async () => {
      await ada.says('list my widgets');
      expect(dm.cards).toHaveLength(1);
      expect(await listCards(world.store.db, ada.id)).toEqual([]);
    });

    test('!panel adds the widget, or says how to', async () => {
      await ada.says('!panel', { in: room });
      expect(room.fromBot).toMatchObject([
        { type: 'im.vector.modular.widgets', content: { url: `https://connect.test/panel?room=${room.id}` } },
      ]);
      world.matrix.powerless.add(room.id);
      await ada.says('!panel', { in: room });
      expect(dm.texts).toEqual([
        expect.stringContaining('I’ve added the panel'),
        expect.stringContaining('/addwidget https://connect.test/panel'),
      ]);
    });
  });
});
