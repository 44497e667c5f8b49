import * as z from 'zod';
import { listOf, objectOf, textOf } from '../../catalog/json.ts';
import { escapeMarkdown } from '../../core/text/markdown.ts';
import type { Call } from '../calls.ts';
import type { Run } from '../run.ts';

const MOST_CALLS = 60;
const MOST_INDENTS = 6;
/** What is in these is a page of its own. */
const OTHER_PAGES = new Set(['child_page', 'child_database']);
const LISTED = /list_item$|^to_do$|^toggle$|^table_row$/;

const blockSchema = z.looseObject({ id: z.string().default(''), type: z.string(), has_children: z.boolean().optional() });
export const pagedSchema = z.object({ has_more: z.boolean().optional(), next_cursor: z.string().nullish() });
const childrenSchema = pagedSchema.extend({ results: z.array(blockSchema) });

type Block = z.infer<typeof blockSchema>;

/** A page or a block. While it is `open`, some of its children are still to be read. */
interface Parent {
  id: string;
  children: (Parent & { block: Block })[];
  open: boolean;
  cursor?: string;
}

export const plainOf = (richText: unknown): string =>
  listOf(richText)
    .map((part) => textOf(objectOf(part).plain_text))
    .join('');

/** A page's text as Markdown, a piece for each block. Past the bound, it is the part up to the first gap. */
export async function readBlocks(id: string, run: Run): Promise<{ pieces: string[]; isWhole: boolean }> {
  const page: Parent = { id, children: [], open: true };
  const openIn = (parent: Parent): Parent[] => [...parent.children.flatMap(openIn), ...(parent.open ? [parent] : [])];
  const callOf = ({ id: block_id, cursor }: Parent): Call => ({
    operation: 'get_block_children',
    params: { block_id, page_size: 100, start_cursor: cursor },
  });
  // Notion allows about three requests a second.
  for (let calls = 0, due = [page]; due.length > 0 && calls < MOST_CALLS; calls += due.length, due = openIn(page).slice(0, 3)) {
    for (const [at, answer] of (await run.readAll(due.map(callOf), childrenSchema)).entries()) {
      const parent = due[at] as Parent;
      for (const block of answer.results)
        parent.children.push({ id: block.id, block, children: [], open: !!block.has_children && !OTHER_PAGES.has(block.type) });
      parent.cursor = answer.next_cursor ?? undefined;
      parent.open = answer.has_more === true;
    }
  }
  const pieces: string[] = [];
  const write = (parent: Parent, depth: number): boolean =>
    parent.children.every((child) => {
      const piece = pieceOf(child.block, depth);
      if (piece) pieces.push(piece);
      return write(child, depth + Number(Boolean(piece) && (depth > 0 || LISTED.test(child.block.type))));
    }) && !parent.open;
  return { isWhole: write(page, 0), pieces };
}

function pieceOf(block: Block, depth: number): string {
  const { rich_text, cells, title, expression, caption, url, checked } = objectOf(block[block.type]);
  const row = listOf(cells).map(plainOf).join(' · ');
  const parts = [plainOf(rich_text), row, textOf(title) || plainOf(title), textOf(expression), plainOf(caption), textOf(url)];
  const text = escapeMarkdown(parts.filter(Boolean).join(' ').replace(/\s+/g, ' ').trim());
  if (!text) return '';
  const box = block.type === 'to_do' ? (checked ? '☑ ' : '☐ ') : '';
  const line = block.type.startsWith('heading') ? `**${text}**` : box + text;
  return depth > 0 || LISTED.test(block.type) ? `${'  '.repeat(Math.min(depth, MOST_INDENTS))}- ${line}` : `\n${line}\n`;
}
