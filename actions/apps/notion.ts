import * as z from 'zod';
import { objectOf } from '../../catalog/json.ts';
import { md } from '../../core/text/markdown.ts';
import { type Answer, kind } from '../action.ts';
import { gather, link, MORE, type Page, paragraphs, rows } from '../layout.ts';
import type { Run } from '../run.ts';
import { Stopped } from '../stop.ts';
import { pagedSchema, plainOf, readBlocks } from './notion-blocks.ts';
import { ownAction } from './own-action.ts';

const MOST_NAMED = 5;
const SHOWN_AT_ONCE = 8000;
/** One piece of rich text may have 2,000 UTF-16 units. */
const LONGEST_TEXT = /.{1,1000}/gsu;

const pageSchema = z
  .object({ id: z.string(), url: z.string().optional(), properties: z.record(z.string(), z.unknown()).default({}) })
  .transform(({ properties, ...page }) => ({
    ...page,
    title: plainOf(Object.values(properties).flatMap((property) => objectOf(property).title ?? [])),
  }));
const foundSchema = pagedSchema.extend({ results: z.array(pageSchema) });

type NotionPage = z.infer<typeof pageSchema>;

const folded = (text: string): string => text.normalize('NFKC').toLowerCase().trim();
const richText = (text: string): object[] =>
  (text.match(LONGEST_TEXT) ?? []).map((content) => ({ type: 'text', text: { content } }));

/** The one page with this title, which is known only once the search has been seen to its end. */
async function findPage(title: string, run: Run): Promise<NotionPage> {
  const { things, cursor } = await gather(async (start_cursor): Promise<Page<NotionPage>> => {
    const body = { query: title, filter: { property: 'object', value: 'page' }, page_size: 100, start_cursor };
    const { results, has_more, next_cursor } = await run.read({ operation: 'post_search', params: { body } }, foundSchema);
    return { things: results, cursor: (has_more && next_cursor) || undefined };
  }, Infinity);
  const same = things.filter((page) => folded(page.title) === folded(title));
  if (cursor && same.length < 2)
    run.fail(
      `Notion has more pages like “${title}” than I look through, so I can’t tell which you mean. Give it a more distinct title.`,
    );
  if (same[0] && same.length === 1) return same[0];
  const lead =
    same.length > 0
      ? md`More than one Notion page is called “${title}”. Rename one, and ask again.`
      : md`No Notion page that is shared with this connection is called “${title}”. Give its whole title, or share it in Notion.`;
  const near = (same.length > 0 ? same : things)
    .slice(0, MOST_NAMED)
    .map((page) => `- ${link(page.title || 'Untitled', page.url)}`);
  throw new Stopped({ kind: 'failed', markdown: paragraphs(lead, near.join('\n')) });
}

const page = { type: 'text', about: 'page', ask: 'Which page? Give its whole title.' } as const;

const readPage = ownAction({
  id: 'notion_read',
  about: 'Read the text of a page, by its whole title.',
  sample: 'read the Notion page titled PAGE',
  effect: 'read',
  literal: true,
  slots: { page },
  examples: [
    'read the [Notion] page [titled] {page}',
    'show the [Notion] page titled {page}',
    "what's on the [Notion] page [titled] {page}",
    'open the Notion page [titled] {page}',
  ],
  operation: () => 'get_block_children',
  promise: () => 'read the page',
  async run({ page: title = '' }, _, run): Promise<Answer> {
    const target = await findPage(title, run);
    const { pieces, isWhole } = await readBlocks(target.id, run);
    const from = Number(run.cursor ?? 0);
    let to = from;
    for (let size = 0; to < pieces.length && size < SHOWN_AT_ONCE; to++) size += pieces[to]?.length ?? 0;
    const cursor = to < pieces.length ? to : undefined;
    const text = pieces.slice(from, to).join('\n').trim();
    const ending = cursor
      ? MORE
      : isWhole
        ? !text && 'It has no text.'
        : 'The page goes on past what I read. Open it for the rest.';
    return { markdown: paragraphs(link(target.title, target.url), text, ending), cursor };
  },
});

const addToPage = ownAction({
  id: 'notion_add',
  about: 'Add a paragraph to the end of a page.',
  sample: 'add TEXT to the Notion page titled PAGE',
  effect: 'write',
  literal: true,
  slots: { text: { type: 'text', about: 'text', ask: 'What shall I add?' }, page },
  examples: ['(add|append) {text} to the [Notion] page [titled] {page}', 'write {text} (on|in) the Notion page [titled] {page}'],
  promise: () => 'add that to the page',
  async run({ text = '', page: title = '' }, _, run): Promise<Answer> {
    const target = await findPage(title, run);
    const body = { children: [{ type: 'paragraph', paragraph: { rich_text: richText(text) } }] };
    const card = { summary: 'Add that to the page', details: rows({ Page: target.title, Text: text }) };
    await run.write(card, [{ operation: 'patch_block_children', params: { block_id: target.id, body } }]);
    return { markdown: `Added to ${link(title, target.url)}.` };
  },
});

const createPage = ownAction({
  id: 'notion_create',
  about: 'Create an empty page under another.',
  sample: 'create a Notion page titled TITLE under PAGE',
  effect: 'write',
  literal: true,
  slots: {
    title: { type: 'text', about: 'title', ask: 'What shall the page be called?' },
    page: { ...page, ask: 'Under which page? Give its whole title.' },
  },
  examples: [
    'create a [Notion] page titled {title} under {page}',
    'create a [Notion] page (under|in) {page} titled {title}',
    '(add|create) a new [Notion] page titled {title} under {page}',
  ],
  promise: () => 'create the page',
  async run({ title = '', page: under = '' }, _, run): Promise<Answer> {
    const target = await findPage(under, run);
    const body = { parent: { page_id: target.id }, properties: { title: { title: richText(title) } } };
    const card = { summary: 'Create the page', details: rows({ Title: title, Under: target.title }) };
    const [made] = await run.write(card, [{ operation: 'post_page', params: { body } }]);
    return { markdown: `Created ${link(title, objectOf(made?.data).url)}${md` under ${under}`}.` };
  },
});

export const notionActions = kind([readPage, addToPage, createPage], { notion: (app) => app });
