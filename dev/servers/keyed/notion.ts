import { Hono } from 'hono';
import { noQuirks, pageAt, type StandIn, serveStandIn } from './quirks.ts';

/** A page is a block too, of the type `child_page`. */
interface Block {
  id: string;
  type: string;
  content: { title?: string; [field: string]: unknown };
  children: Block[];
}

const errorOf = (status: number, code: string, message: string): object => ({ object: 'error', status, code, message });
const refusal = (...error: Parameters<typeof errorOf>): Response => Response.json(errorOf(...error), { status: error[0] });

/** Notion's search and blocks. `pages` are those that are shared with the connection. */
export function startNotion(token: string): Promise<StandIn<{ pages: Block[] }>> {
  const data = { pages: [] as Block[] };
  const quirks = noQuirks();
  const within = (blocks: Block[]): Block[] => blocks.flatMap((block) => [block, ...within(block.children)]);
  const list = (all: object[], cursor: unknown, size: unknown = 100): Response => {
    if (Number(size) > 100) return refusal(400, 'validation_error', 'page_size should be ≤ 100.');
    const { page, next = null } = pageAt(cursor, all, Number(size), quirks);
    return Response.json({ object: 'list', results: page, next_cursor: next, has_more: next !== null });
  };
  const api = new Hono();
  api.use(async (c, next) => {
    if (c.req.header('authorization') !== `Bearer ${token}`) return refusal(401, 'unauthorized', 'API token is invalid.');
    return c.req.header('notion-version') ? next() : refusal(400, 'missing_version', 'Notion-Version header should be defined.');
  });
  api.get('/v1/users/me', (c) => c.json({ id: 'bot1', bot: { workspace_name: 'Sample' } }));
  api.post('/v1/search', async (c) => {
    const { query = '', start_cursor, page_size } = await c.req.json();
    const pages = within(data.pages)
      .filter(({ type, content }) => type === 'child_page' && content.title?.toLowerCase().includes(query.toLowerCase()))
      .map(({ id, content }) => ({
        id,
        url: `https://www.notion.so/${id}`,
        properties: { Name: { title: [{ plain_text: content.title }] } },
      }));
    return list(pages, start_cursor, page_size);
  });
  api.on(['GET', 'PATCH'], '/v1/blocks/:id/children', async (c) => {
    const parent = within(data.pages).find(({ id }) => id === c.req.param('id'));
    if (!parent) return refusal(404, 'object_not_found', `Could not find block with ID: ${c.req.param('id')}.`);
    const added = c.req.method === 'PATCH' ? (await c.req.json()).children : [];
    for (const { type, [type]: content } of added) {
      const texts: string[] = content.rich_text.map(({ text }: { text: { content: string } }) => text.content);
      if (texts.some((text) => text.length > 2000))
        return refusal(400, 'validation_error', 'text.content.length should be ≤ 2000.');
      const rich_text = texts.map((plain_text) => ({ plain_text }));
      parent.children.push({ id: crypto.randomUUID(), type, content: { rich_text }, children: [] });
    }
    const blocks = parent.children.map(({ id, type, content, children }) => ({
      id,
      type,
      [type]: content,
      has_children: children.length > 0,
    }));
    return list(blocks, c.req.query('start_cursor'), c.req.query('page_size'));
  });
  return serveStandIn(api, data, quirks, errorOf(429, 'rate_limited', 'You have been rate limited.'));
}
