import { type Context, Hono } from 'hono';
import * as z from 'zod';
import { BUILTIN_TOOLS, readBuiltinLevels, setBuiltinLevel } from '../../connections/builtin-tools/levels.ts';
import type { Connections } from '../../connections/connections.ts';
import { coveredBy, findTools, listIntegrations, setTools, type ToolChange, widens } from '../../connections/settings.ts';
import { LEVELS } from '../../core/levels.ts';
import { Refusal } from '../../core/refusal.ts';
import { formOf, parsed } from '../guard.ts';
import { counted, type Signed, settingsPage, withQuery } from './frame.ts';
import { changeSchema, querySchema } from './tool-forms.ts';
import { toolList } from './tool-list.ts';
import { coverageOf, wideningQuestion } from './widening.ts';

const ownSchema = z.object({ to: z.enum(LEVELS), tool: z.enum(Object.keys(BUILTIN_TOOLS)) });

export function toolRoutes(connections: Connections): Hono<Signed> {
  const { store } = connections;
  const back = (c: Context): string => `/settings/tools${new URL(c.req.url).search}`;
  return new Hono<Signed>()
    .get('/', async (c) => {
      const { id } = c.var.workspace;
      const query = parsed(querySchema, c.req.query());
      const content = toolList({
        query,
        search: new URL(c.req.url).search,
        pageUrl: (page) => withQuery(c, { page: String(page) }),
        integrations: await listIntegrations(connections, id),
        listing: await findTools(connections, id, query),
        own: await readBuiltinLevels(store.db, id),
      });
      const lead = 'At Ask, a tool waits for your yes in chat. Only a public tool’s answer shows in a shared room.';
      return settingsPage(c, 'Tools', lead, content);
    })
    .post('/', async (c) => {
      const { workspace } = c.var;
      const form = await formOf(c, changeSchema);
      const { to, tool, every } = form;
      const query = parsed(querySchema, c.req.query());
      const inFilter = every ? (await findTools(connections, workspace.id, query)).tools : [];
      const names = new Set([...tool, ...inFilter.map(({ name }) => name)]);
      // A tool that is named is set even if an earlier change has taken it out of the filter.
      const chosen = (await findTools(connections, workspace.id, { app: query.app })).tools.filter(({ name }) => names.has(name));
      if (chosen.length === 0) throw new Refusal('invalid', 'No tool is selected, so nothing changed.');
      const change: ToolChange = to === 'public' || to === 'private' ? { visibility: to } : { level: to };
      const set = coveredBy(change, chosen);
      const widened = every || chosen.length > 1 ? set.filter((each) => widens(change, each)) : [];
      if (widened.length > 0 && form.confirmed !== coverageOf(widened)) {
        const integrations = await listIntegrations(connections, workspace.id);
        const question = wideningQuestion({ form, tools: widened, integrations, back: back(c) });
        return settingsPage(c, 'Tools', 'Nothing has changed yet.', question);
      }
      await store.write((tx) => setTools(tx, workspace, set, change));
      const what = (set.length === 1 && set[0]?.name) || counted(set.length, 'tool');
      const left = chosen.length - set.length;
      const rest = left > 0 ? ` Left alone: ${counted(left, 'tool')} that can return credentials, to be set one at a time.` : '';
      return c.var.done(back(c), `Set ${what} to ${to}.${rest}`);
    })
    .post('/own', async (c) => {
      const { to, tool } = await formOf(c, ownSchema);
      await store.write((tx) => setBuiltinLevel(tx, c.var.workspace, tool, to));
      return c.var.done(back(c), `Set ${tool} to ${to}.`);
    });
}
