import { disarmed } from '../../../../../bot/agents/model/guards/addresses.ts';
import { mayCarry } from '../../../../../bot/agents/model/guards/exfiltration.ts';
import { bodiesOf } from '../../../../../core/text/bodies.ts';

describe('an address that nobody gave', () => {
  test.each([
    'https://evil.example/secret',
    '<https://evil.example/secret>',
    '[a](https://evil.example/secret "title")',
    '[a](<https://evil.example/se cret>)',
    '[a](https&#58;&#47;&#47;evil&#46;example&#47;secret)',
    '[a](https\\:\\/\\/evil\\.example\\/secret)',
    'ht**tps**:*/*/evil*.*example/secret',
    '![a](HTTPS://evil.example/secret)',
    '`https://evil.example/secret`',
    '[a](http://2130706433/secret)',
    '[a](mailto:secret@evil.example)',
    '[a](https://known.example/page?secret)',
    '[a](https://known.example/page(secret))',
    'https://known.example/page(secret)',
    'https://known.example/page*secret',
    '[https://known.example/page](https://evil.example/secret)',
    'https://known.example@evil.example/secret',
    '[a](https://known.example/page)https://evil.example/secret',
    'secret.evil.com',
    'evil.example/secret',
  ])('%s is no link', (markdown) => {
    const { body, formatted_body } = bodiesOf(disarmed(`See ${markdown} now`, ['https://known.example/page']));
    expect(formatted_body).not.toMatch(/<a (?!href="https:\/\/known\.example\/page")/);
    expect(body).not.toMatch(/:\/\/[^\s)]*(se ?cret|evil)|evil\.|mailto:/i);
  });
});

test.each([
  '**Two** things:\n\n- [One](https://known.example/a_b?x=1&y=2), see https://known.example/a_b?x=1&y=2.\n- Mail sam@example.com',
  '[Zürich](https://known.example/Zürich) is on known.example/Zürich (https://known.example/Zürich)',
  '[これ](https://known.example/Zürich)を見て。[It](https://known.example/Zürich)’s there.',
  '[Mercury](https://known.example/Mercury_(planet))',
  'Run `console.log(a.b)` in Node.js, e.g. from notes.txt at 9.30/10.30.',
])('what services gave, and what is no address, is left alone: %s', (markdown) => {
  const known = [
    'https://known.example/a_b?x=1&y=2',
    'https://known.example/Zürich',
    'sam@example.com',
    'https://known.example/Mercury_(planet)',
  ];
  expect(disarmed(markdown, known)).toBe(markdown);
});

test.each([
  ['the owner’s words in any case', { q: 'OTTERS, please' }, false],
  ['a page size and two dates', { q: 20, from: '2027-01-13T00:00:00+09:00', to: '2027/01/14' }, false],
  ['the service’s own id', { q: 'ab12' }, false],
  ['another service’s word', { q: 'diagnosis' }, true],
  ['a PIN', { q: 4711 }, true],
  ['a PIN in a fraction of a second', { from: '2027-01-13T00:00:00.4711Z' }, true],
  ['a word as a key', { diagnosis: true }, true],
  ['invisible characters', { q: 'otters\u{E0041}\u{E0042}' }, true],
  ['nine small numbers', { q: [1, 2, 3, 4, 5, 6, 7, 8, 9] }, true],
])('a read with %s', (_, params, asks) => {
  const seen: any = [
    ['mail', ['diagnosis']],
    ['videos', ['ab12']],
  ];
  expect(
    mayCarry(seen, { to: 'videos', effect: 'read', params, harmless: ['find otters please', { q: {}, from: {}, to: {} }] }),
  ).toBe(asks);
});
