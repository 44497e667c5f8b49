import { type Context, Hono } from 'hono';
import * as z from 'zod';
import type { Config } from '../../config/load.ts';
import { checked } from '../../connections/builtin-tools/builtin-tool.ts';
import { statusOf } from '../../connections/gate/problems.ts';
import type { Parts } from '../../connections/parts.ts';
import { Refusal } from '../../core/refusal.ts';
import { checkAccess } from '../../mcp/access.ts';
import { examine } from './examine.ts';
import { takeSnapshot } from './snapshot.ts';
import { runTrustOrder, trustOrderSchema } from './trust.ts';
import { listWorkspaces, WORKSPACE_ORDERS } from './workspaces.ts';

const body = (c: Context): Promise<unknown> => c.req.json().catch(() => undefined);

/** What the operator's commands ask of a bot that holds the database. No answer holds a secret: a snapshot stays in `data_dir`. */
export function operatorRoutes(
  parts: Pick<Parts, 'store' | 'log' | 'egress' | 'people'>,
  config: Config,
  adminToken: string,
): Hono {
  const { store, log } = parts;
  const routes = new Hono().basePath('/api/operator').onError((error, c) => {
    if (error instanceof Refusal) return c.json(error.toJSON(), statusOf(error.code));
    log.error({ err: error }, "an operator's command failed");
    return c.json({ error: 'internal', detail: "Something went wrong. The bot's log says what." }, 500);
  });
  routes.use(async (c, next) => {
    if ((await checkAccess(parts, adminToken, c.req.header('authorization'))).kind === 'operator') return next();
    throw new Refusal('denied', 'This is for the operator, where the bot runs.');
  });
  routes.post('/snapshot', async (c) => {
    const { pid } = checked(z.strictObject({ pid: z.int().positive().optional() }), await body(c));
    return c.json(await takeSnapshot(store, config.data_dir, pid));
  });
  routes.post('/examine', async (c) => {
    const wanted = checked(z.strictObject({ matrix: z.boolean(), sendMessages: z.boolean() }), await body(c));
    return c.json(await examine(store, config, wanted, parts.egress));
  });
  routes.post('/workspaces', async (c) => c.json(await listWorkspaces(store, config)));
  for (const [name, order] of Object.entries(WORKSPACE_ORDERS)) {
    routes.post(`/workspaces/${name}`, async (c) => {
      const { owner } = checked(z.strictObject({ owner: z.string() }), await body(c));
      return c.json(await order(store, config, owner));
    });
  }
  routes.post('/trust', async (c) => c.json(await runTrustOrder(store, config, checked(trustOrderSchema, await body(c)))));
  return routes;
}
