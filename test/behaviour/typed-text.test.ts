import { eachInAWorld } from '../support/world.ts';
import { specOf } from '../support/world-service.ts';

let world, ada;
const recipes = [
  {
    say: ['note {text}'],
    slots: { text: { type: 'message' } },
    tool: 'create',
    params: { body: { name: '{text}' } },
    reply: 'Noted',
  },
];
eachInAWorld({ specs: (host) => ({ fir: specOf(host, 'fir', 'tickets', { recipes }) }) }, (each) => {
  world = each;
  ada = world.ada;
});
beforeEach(() => ada.connects('fir', { levels: { reads: 'allow', writes: 'allow' } }));

const formatted = (html?: string) => ({ content: html ? { format: 'org.matrix.custom.html', formatted_body: html } : {} });
const sent = () => world.service.writes().map(({ body }) => JSON.parse(body).name);

test.each([
  ['!Status.', /^You’re connected/],
  ['! status', /^You’re connected/],
  ['\u200E!status\u200B', /^You’re connected/],
  ['`!status`', /^You’re connected/],
  ['What’s\u00A0connected…', /^You’re connected/],
  ['!timezone “New York”.', /^Your time zone is America\/New_York/],
  ['!Level Fir\\_list Deny.', /fir_list.+deny/s],
  ['!call fir\\_list.', /secret fir data/],
])('%j is the command', async (text, reply) => {
  expect(await ada.asks(text)).toMatch(reply);
});

test.each([
  ['note a\\_b \\#1', 'note a_b #1', 'a_b #1'],
  ['note C:\\_old', undefined, 'C:\\_old'],
  ['note `a\\_b` is it', 'note <code>a\\_b</code> is it', '`a\\_b` is it'],
  ['note for [kim@example.org](mailto:kim@example.org)', undefined, 'for kim@example.org'],
  ['note for <kim@example.org>', 'note for <a href="mailto:kim@example.org">kim@example.org</a>', 'for kim@example.org'],
  ['note for Kim', 'note for <a href="mailto:kim@example.org">Kim</a>', 'for Kim <kim@example.org>'],
  ['note for [Kim](https://matrix.to/#/@kim:test)', undefined, 'for Kim'],
  ['note for Kim', 'note for <a href="https://matrix.to/#/@kim:test">Kim</a>', 'for Kim'],
  ['note see [a.example/x](https://a.example/x)', undefined, 'see a.example/x'],
  ['note see docs', 'note see <a href="https://a.example/?a&amp;b">docs</a>', 'see [docs](https://a.example/?a&b)'],
  ['No\u200Bte\u00A0it’s 10\u00A0km — “far”… 👩‍💻 می‌روم', undefined, 'it’s 10\u00A0km — “far”… 👩‍💻 می‌روم'],
  ['!call fir_create name=”Ada’s – plan”', undefined, 'Ada’s – plan'],
  ['!call fir_create name=‘Ada’s plan’', undefined, 'Ada’s plan'],
])('%j, formatted as %j, sends %j', async (body, html, content) => {
  await ada.says(body, formatted(html));
  expect(sent()).toEqual([content]);
});

test('a key that a composer has escaped is still a pasted key', async () => {
  const key = 'aB3dE5gH7jK9mN1pQ3sT5vW7yZ9bC1dF3hJ5';
  await ada.says(`note ghp\\_${key}`, formatted(`note ghp_${key}`));
  expect(sent()).toEqual([]);
});
