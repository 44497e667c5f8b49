import { readBack } from '../../../../bot/matrix/sync/timeline.ts';

const BOT = '@bot:example.org';
const said = (id: string, more = {}) => ({
  event_id: id,
  type: 'm.room.message',
  sender: '@ada:example.org',
  origin_server_ts: 1,
  content: { body: id },
  ...more,
});
const member = (membership: string, before?: string, state_key = BOT) =>
  said('member', {
    type: 'm.room.member',
    state_key,
    content: { membership },
    unsigned: { prev_content: { membership: before } },
  });
const read = (...oldestFirst: unknown[]) => readBack(oldestFirst.toReversed(), BOT, (content) => content);

test.each([
  ['the invitation', member('invite'), true],
  ['an invitation after a knock', member('invite', 'knock'), true],
  ['a join with no invitation', member('join', 'leave'), true],
  ['an event from when the bot was away', said('away', { unsigned: { membership: 'leave' } }), true],
  ['the join after an invitation', member('join', 'invite'), false],
  ['a second invitation', member('invite', 'invite'), false],
  ['a change of name', member('join', 'join'), false],
  ["somebody else's invitation", member('invite', undefined, '@eve:example.org'), false],
  ['a message dressed as an invitation', said('fake', { type: 'm.room.member', content: { membership: 'invite' } }), false],
])('whether history ends at %s', (_, event, ends) => {
  const { events, reachedInvitation } = read(said('older'), event, said('newer'));
  expect([events.map((each) => each.event_id), reachedInvitation]).toEqual([ends ? ['newer'] : ['newer', 'older'], ends]);
});

test("the bot's own, state, redacted and malformed events are passed over", () => {
  const others = [
    said('own', { sender: BOT }),
    said('state', { state_key: '' }),
    said('redacted', { unsigned: { redacted_because: {} } }),
    said('call', { type: 'm.call.invite' }),
    said('empty', { content: null }),
    null,
  ];
  expect(read(said('kept', { unsigned: 7 }), ...others).events).toEqual([said('kept')]);
});

test("a redaction's target is the one that the server checked", () => {
  const redaction = said('r', { type: 'm.room.redaction', redacts: '$checked', content: { redacts: '$claimed' } });
  expect(read(redaction).events[0]?.content).toEqual({ redacts: '$checked' });
});
