import { roomStateOf } from '../../../../bot/matrix/client/room-state.ts';

const BOT = '@bot:example.org';
const member = (state_key: string, membership: string) => ({ type: 'm.room.member', state_key, content: { membership } });
const factsOf = (...events: any[]) => roomStateOf([member(BOT, 'join'), ...events], BOT)?.facts;

test('members are those who have joined or are invited', () => {
  const others = ['join', 'invite', 'leave', 'ban', 'knock'].map((membership) =>
    member(`@${membership}:example.org`, membership),
  );
  expect(factsOf(...others)?.members).toEqual([BOT, '@invite:example.org', '@join:example.org']);
});

test('a room of 200,000 is read whole', () => {
  const members = Array.from({ length: 200_000 }, (_, at) => member(`@${at}:example.org`, 'join'));
  expect(roomStateOf([...members, member(BOT, 'join')], BOT)?.facts.members).toHaveLength(200_001);
});

test.each(['invite', 'leave', 'ban'])('a bot whose membership is %s is not in the room', (membership) => {
  expect(roomStateOf([member(BOT, membership)], BOT)).toBeUndefined();
});

test('an emptied encryption event still means encrypted', () => {
  expect(factsOf({ type: 'm.room.encryption', state_key: '', content: {} })?.encrypted).toBe(true);
});

test('only the event with the empty state key counts', () => {
  const rule = (state_key: string, join_rule: string) => ({ type: 'm.room.join_rules', state_key, content: { join_rule } });
  expect(factsOf(rule('decoy', 'invite'), rule('', 'public'))?.joinRule).toBe('public');
});
