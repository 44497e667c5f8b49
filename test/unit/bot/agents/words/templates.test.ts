import fc from 'fast-check';
import { readableList } from '../../../../../actions/readable.ts';
import { parseJson } from '../../../../../catalog/json.ts';
import { countingTurns } from '../../../../support/turns.ts';
import { catalogOf, html, Owner, shown } from './owner.ts';

const specWith = (recipe: object) =>
  catalogOf({ acme: `label: Acme\nrecipes: ${JSON.stringify([{ say: ['show it'], tool: 'get', ...recipe }])}` });

function replier(reply?: string) {
  const ada = new Owner(specWith({ reply }), ['acme']);
  return async (data: unknown) => {
    ada.service = () => ({ kind: 'ok', data });
    return (await ada.says('show it')).markdown as string;
  };
}

const tagsOf = (markdown: string) => [...new Set(html(markdown).match(/(?<=<)\w+/g))].sort();
const pieces = fc.constantFrom(...'* ** _ ` [ ]( ) <b> </b> # - 1. > | \\ &amp; ![x](y) x'.split(' '), '\n', '\n\n', '    ', ' ');
const markup = fc.array(pieces, { minLength: 1 }).map((parts) => `${parts.join('')}x`);

test("a service's text stays text, in a template and in a list", async () => {
  const reply = replier('{{ v }}\n\n- **{{ v }}** {{ v | link: url }}\n\n{{ v | quote }}');
  const staysText = fc.asyncProperty(markup, async (v) => {
    const markdown = await reply({ v, url: `https://a.example/${v}` });
    expect(tagsOf(markdown)).toEqual(['a', 'blockquote', 'li', 'p', 'strong', 'ul']);
    expect(shown(markdown).split('\n')[0]).toBe(v.replace(/\s+/g, ' ').trim());
    expect(tagsOf(readableList({ [v]: [v, { name: v }] }))).toEqual(['li', 'strong', 'ul']);
  });
  await fc.assert(staysText, { seed: 1, numRuns: 200 });
});

test.each(['javascript:alert(1)', 'data:text/html,x', 'matrix:u/ada:example.org', '//a.example', null, 7])(
  '%j is no link',
  async (url) => {
    expect(html(await replier('{{ "it" | link: url }}')({ url }))).toBe('<p>it</p>\n');
  },
);

test('a link keeps its address', async () => {
  expect(html(await replier('{{ "it" | link: url }}')({ url: 'https://a.example/x_(y)?a=1&copy;=2' }))).toContain(
    'href="https://a.example/x_(y)?a=1&amp;copy;=2"',
  );
});

test.each([
  [
    '{{ result | size }}: {{ result | map: "id" | join: "," }}',
    parseJson('[{"id":1917043659912705296}]'),
    '1: 1917043659912705296',
  ],
  ['{{ t | moment }}', { t: '2027-03-24T22:59:00Z' }, 'today 23:59'],
  ['{{ t | moment }}', { t: '2027-03-24T23:00:00Z' }, 'Thu 25 Mar 00:00'],
  ['{{ t | day }}', { t: '2026-01-01' }, 'Thu 1 Jan 2026'],
  ['{{ s | clock }} {{ ms | clock }}', { s: 1805878800, ms: '1805878800000' }, '10:00 10:00'],
  ['{{ t | day }}{{ none | day }}', { t: 'soon' }, 'soon'],
  ['{{ t | plain }}', { t: 'it&#x27;s &mdash; &#8364;5 &amp;lt; \\* &no;' }, "it's — €5 &lt; \\* &no;"],
  ['{{ 1999 | money: "usd", 2 }}', {}, '$19.99'],
  ['[{{ result.constructor }}{{ result | dig: "constructor.name" }}]', {}, '[]'],
  ['{{ timezone }} {{ t | clock }}', { t: '2027-03-24T09:00:00Z' }, 'Europe/Berlin 10:00'],
])('%s', async (template, data, expected) => {
  expect(shown(await replier(template)(data))).toBe(expected);
});

test.each([
  '{% for i in (1..999999999) %}x{% endfor %}',
  '{% assign s = (1..200000) | sort %}',
  `{% assign s = '""' %}{% for i in (1..99) %}{% assign s = s | quoted %}{% endfor %}`,
  '{% assign s = "xx" %}{% for i in (1..99) %}{% assign s = s | append: s %}{% endfor %}',
  '{% for a in (1..3000) %}{% for b in (1..3000) %}{% for c in (1..3000) %}{% endfor %}{% endfor %}{% endfor %}',
])('a template without end is stopped: %s', async (template) => {
  expect(await replier(template)({ secret: 'hunter2' })).toMatch(
    /^The service answered, but this recipe's reply template failed/,
  );
});

test('other work goes on while a template runs', async () => {
  const template = '{% for a in (1..300) %}{% for b in (1..300) %}{% endfor %}{% endfor %}done';
  const { result, turns } = await countingTurns(() => replier(template)({}));
  expect(result).toBe('done');
  expect(turns).toBeGreaterThan(3);
});

describe('an expression without end', () => {
  const search = (name: string) => `all | has_exp: 'one', ${name}`;
  const values = { all: Array(500).fill(0), a: search('b'), b: search('c'), c: search('d'), d: 'false' };

  test('stops its recipe before any call', async () => {
    const ada = new Owner(specWith({ with: values, params: { q: `{${search('a')}}` } }), ['acme']);
    expect((await ada.says('show it')).markdown).toMatch(/^One of this recipe’s expressions failed or took too much work/);
    expect(ada.calls).toEqual([]);
  });

  test('in a promise is done without', async () => {
    const ada = new Owner(specWith({ with: values, promise: `find {${search('a')}}` }), []);
    expect(await ada.says('show it')).toMatchObject({ kind: 'needs_apps', promise: 'look that up' });
  });
});

test('a promise whose few steps each make very much is done without', async () => {
  const ada = new Owner(specWith({ with: { all: [] }, promise: '{all | concat: (1..60000) | size}'.repeat(3) }), []);
  expect(await ada.says('show it')).toMatchObject({ kind: 'needs_apps', promise: 'look that up' });
});

test('a value of millions of characters is cut like any other', async () => {
  expect(await replier('{{ text }}')({ text: 'a'.repeat(3_000_000) })).toMatch(/^a{30000}\n\n…and more/);
});

test('a long reply is cut at a line, and says so', async () => {
  const markdown = await replier('{% for i in (1..9000) %}- line {{ i }}\n{% endfor %}')({});
  expect(markdown.length).toBeLessThan(30_100);
  expect(markdown).toMatch(/- line \d{4}\n\n…and more, too long to show\.$/);
});

test.each([
  [{ reply: '{% for x in y %}' }, /recipes\[0\]\.reply is not a valid template: .*not closed/],
  [{ reply: '{{ x | nope }}' }, /undefined filter: nope/],
  [{ reply: '{% include "package.json" %}' }, /tag "include" not found/],
  [{ reply: '{% render "package.json" %}' }, /tag "render" not found/],
  [{ reply: '{% echo x %}' }, /tag "echo" not found/],
  [{ params: { a: ['{typo}'] } }, /params\.a\[0\] uses \{typo\}/],
  [{ say: ['show (a|b'] }, /say\[0\] has a bracket/],
  [{ say: ['{all}'] }, /needs a word of its own/],
  [{ say: ['show {a b}'] }, /has a brace/],
  [{ say: ['(a|b) '.repeat(30)] }, /more than 500 wordings/],
  [{ slots: { a: { pattern: '(' } } }, /slots\.a\.pattern/],
  [{ first: [{ as: 'x', tool: 'y', pick: 'result | nope' }] }, /first\[0\]\.pick/],
  [{ replay: 'x' }, /The nearest is reply/],
])('%j is refused when the spec is read', (recipe, message) => {
  expect(() => specWith(recipe)).toThrow(message);
});

describe('without a template', () => {
  test('the answer is a list, named by titles', async () => {
    const data = {
      total: 2,
      items: [
        { id: 1, name: 'Bolt', tags: [], note: null },
        { size: { w: 0 }, ok: false },
      ],
    };
    expect(await replier()(data)).toBe(
      [
        '- **total**: 2',
        '- **items**:',
        '  - **Bolt**',
        '    - **id**: 1',
        '    - **tags**: none',
        '  - **2**',
        '    - **size**:',
        '      - **w**: 0',
        '    - **ok**: false',
      ].join('\n'),
    );
  });

  test.each([
    [[], 'Nothing found.'],
    [null, 'Done.'],
    [0, '0'],
    [parseJson('[1917043659912705296]'), '- 1917043659912705296'],
  ])('%j', (data, expected) => expect(readableList(data)).toBe(expected));

  test('what is left out is counted', () => {
    expect(readableList(Array.from({ length: 1000 }, (_, index) => index))).toMatch(/- 24\n- …and 975 more$/);
  });
});
