import { readBlocks } from '../../../actions/apps/notion-blocks.ts';
import { discover } from '../../../actions/calendar/caldav/discover.ts';
import { readableList } from '../../../actions/readable.ts';
import { Refusal } from '../../../core/refusal.ts';
import { html } from '../bot/agents/words/owner.ts';
import { holds, mutatedData, mutatedText, stretchedData, stretchedText, unlessRefused } from './mutations.ts';

// What is read from an app over several calls, and what is shown of any answer.

const LONG = 500_000;
const tagsOf = (markdown: string) => html(markdown).match(/(?<=<)\w+/g) ?? [];
function fail(words: string): never {
  throw new Refusal('invalid', words);
}

describe('Notion’s blocks', () => {
  const words = (plain_text: string) => [{ plain_text }];
  const block = (type: string, content: object, more = {}) => ({ id: type, type, [type]: content, ...more });
  const PAGES = [
    {
      page: {
        results: [
          block('heading_1', { rich_text: words('Plans') }),
          block('toggle', { rich_text: words('More') }, { has_children: true }),
          block('child_page', { title: 'Other' }, { has_children: true }),
        ],
        has_more: true,
        next_cursor: 'next',
      },
      toggle: { results: [block('to_do', { rich_text: words('Buy <b>seeds</b>'), checked: true })] },
      next: {
        results: [
          block('table_row', { cells: [words('a'), words('![b](https://example.org/b)')] }),
          block('bookmark', { caption: words('See'), url: 'https://example.org/' }),
          block('equation', { expression: 'a^2' }),
        ],
      },
    },
  ];

  async function read(answers: Record<string, unknown>) {
    let calls = 0;
    const answerTo = ({ params }, schema) => {
      expect(++calls).toBeLessThan(100);
      return schema.safeParse(answers[params.start_cursor ?? params.block_id] ?? { results: [] }).data ?? fail('Unreadable.');
    };
    const run: any = { readAll: async (all, schema) => all.map((call) => answerTo(call, schema)) };
    return unlessRefused(() => readBlocks('page', run));
  }
  test('the sample reads as it is', async () => {
    const { pieces, isWhole } = (await read(PAGES[0]))!;
    expect(pieces).toHaveLength(7);
    expect(isWhole).toBe(true);
  });
  test('a block that holds itself ends at the bound, and the page is not called whole', async () => {
    const page = { results: [block('toggle', { rich_text: words('Again') }, { id: 'page', has_children: true })] };
    expect((await read({ page }))?.isWhole).toBe(false);
  });
  holds('mutated, its text stays text', mutatedData(PAGES), 400, async (answers) => {
    const tags = tagsOf((await read(answers))?.pieces.join('\n') ?? '');
    expect(tags.filter((tag) => !['p', 'strong', 'ul', 'li', 'a', 'br'].includes(tag))).toEqual([]);
  });
  holds('with a long run', stretchedData(PAGES, LONG), 15, ({ make }) => read(make()));
});

describe('a CalDAV server’s calendars', () => {
  const href = (path: string) => `<d:href>${path}</d:href>`;
  const ANSWER = [
    `<d:multistatus xmlns:d="DAV:" xmlns:c="urn:c"><d:response>${href('/ada/work')}<d:propstat><d:prop>`,
    `<d:current-user-principal>${href('/ada/')}</d:current-user-principal>`,
    `<c:calendar-home-set>${href('https://dav.example/ada/')}</c:calendar-home-set>`,
    `<c:calendar-user-address-set>${href('mailto:ada@example.org')}</c:calendar-user-address-set>`,
    '<d:resourcetype><c:calendar/></d:resourcetype><d:displayname>Work</d:displayname>',
    '<c:supported-calendar-component-set><c:comp name="VEVENT"/></c:supported-calendar-component-set>',
    '</d:prop><d:status>HTTP/1.1 200 OK</d:status></d:propstat></d:response></d:multistatus>',
  ].join('');
  const read = (text: string) => unlessRefused(() => discover({ read: async () => ({ text }), fail } as any));

  test('the sample reads as it is', async () => {
    expect(await read(ANSWER)).toMatchObject([
      { id: 'https://dav.example/ada/work/', name: 'Work', addresses: ['ada@example.org'] },
    ]);
  });
  holds('mutated', mutatedText([ANSWER]), 200, read);
  holds('with a long run', stretchedText([ANSWER], LONG), 10, ({ make }) => read(make()));
});

describe('an answer that no recipe words', () => {
  const ANSWERS = [
    { total: 2, items: [{ id: 1, name: 'Bolt', html_url: 'https://example.org/1', tags: ['a'], owner: { login: 'b' } }] },
  ];
  const read = (data: unknown) => unlessRefused(() => readableList(data));

  holds('mutated, its text stays text', mutatedData(ANSWERS), 300, async (data) => {
    const tags = tagsOf((await read(data))!);
    expect(tags.filter((tag) => !['p', 'strong', 'ul', 'li', 'a', 'br'].includes(tag))).toEqual([]);
  });
  holds('with a long run', stretchedData(ANSWERS, LONG), 15, ({ make }) => read(make()));
});
