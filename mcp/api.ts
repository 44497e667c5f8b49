import { type Context, Hono, type MiddlewareHandler } from 'hono';
import * as z from 'zod';
import type { ExternalAgentApi } from '../bot/agents/external/external-agent.ts';
import { parseJson } from '../catalog/json.ts';
import { addApp, appNamed, listApps } from '../connections/accounts/apps.ts';
import { checked, words } from '../connections/builtin-tools/builtin-tool.ts';
import { archiving } from '../connections/builtin-tools/connections.ts';
import { readBuiltinLevels } from '../connections/builtin-tools/levels.ts';
import { callBuiltinTool } from '../connections/builtin-tools/run.ts';
import type { Connections } from '../connections/connections.ts';
import { type Caller, PRIVATE_RESULT } from '../connections/gate/call.ts';
import { challengeFor, problemOf, statusOf } from '../connections/gate/problems.ts';
import { resourceOf } from '../connections/tokens/grants.ts';
import { checkUnlimited, limitsIn } from '../connections/tokens/limits.ts';
import { openSandbox } from '../connections/tokens/sandbox.ts';
import { createToken, labelSchema, listTokens, revokeToken } from '../connections/tokens/tokens.ts';
import { readBody } from '../core/body.ts';
import { Refusal } from '../core/refusal.ts';
import { type Access, callerOf, checkAccess, OPERATOR } from './access.ts';
import { oauthRoutes, RESOURCE_METADATA } from './oauth.ts';
import type { McpHandler } from './server.ts';

type Env = { Variables: { access: Access } };

/** Room for the message around a tool's parameters, in bytes and in levels of nesting. */
const ENVELOPE = { bytes: 64 * 1024, nesting: 4 };

const named = z.strictObject({ name: words.min(1) });
const newApp = named.extend({ url: z.string().trim().min(1).max(2000) });
const newToken = z.strictObject({
  label: labelSchema.default('MCP client'),
  preview: z.boolean().default(false),
});

interface ApiParts {
  connections: Connections;
  adminToken: string;
  /** Serves the commands for outside agents, and with `station` their MCP tools. */
  outside?: ExternalAgentApi;
  station?: boolean;
}

/** `/mcp` with its sign-in, and under `/api` what the commands need. `adminToken` proves the operator, who names an owner with `?owner=`. */
export function createApi({ connections, adminToken, outside, station }: ApiParts): Hono<Env> {
  const { store, log, limits, publicUrl } = connections;
  let loaded: Promise<McpHandler> | undefined;
  /** The MCP SDK is loaded by the first client, since most bots have none. */
  const mcp = (): Promise<McpHandler> =>
    (loaded ??= import('./server.ts').then(({ createMcp }) => createMcp(connections, station ? outside : undefined)));
  const caller = (c: Context<Env>): Promise<Caller> => callerOf(connections, c.var.access, c.req.query('owner'));
  // A client may write each character that is not ASCII as an escape, which is up to three times as long.
  const most = 3 * Math.max(limits.params_bytes, limits.spec_bytes) + ENVELOPE.bytes;
  const body = async (c: Context): Promise<unknown> =>
    parseJson(String(await readBody(c.req.raw, most, 'from limits.params_bytes')), limits.nesting + ENVELOPE.nesting);

  const admit: MiddlewareHandler<Env> = async (c, next) => {
    const origin = c.req.header('origin');
    if (origin !== undefined && origin !== publicUrl) throw new Refusal('denied', 'A page of another origin cannot call this.');
    const resource = c.req.path === '/mcp' ? resourceOf(publicUrl) : undefined;
    const access = await checkAccess(connections, adminToken, c.req.header('authorization'), resource);
    // The commands act on the whole workspace. "connect-bot mcp" tries its token at the one path that does nothing.
    if (access.kind === 'token' && !resource && c.req.path !== '/api/workspace') checkUnlimited(access.caller, 'the commands');
    c.set('access', access);
    await next();
  };
  const operatorOnly: MiddlewareHandler<Env> = async (c, next) => {
    if (c.var.access.kind === 'operator') return next();
    throw new Refusal('denied', "Tokens are the operator's to manage. Unset CONNECT_BOT_TOKEN, and run this where the bot runs.");
  };
  /** A command is no way round the level of the tool that does the same. */
  const callerAllowed = async (c: Context<Env>, tool: string): Promise<Caller> => {
    const found = await caller(c);
    if (found.preview) throw new Refusal('preview', 'A preview never opens a connection, and changes nothing.');
    if (c.var.access.kind === 'operator' || (await readBuiltinLevels(store.db, found.workspace)).get(tool) === 'allow')
      return found;
    throw new Refusal('denied', `With a token, this needs ${tool} at allow. Only the owner can set that.`);
  };

  const api = new Hono<Env>().onError((error, c) => {
    if (!(error instanceof Refusal)) {
      log.error({ err: error }, 'an API request failed');
      return c.json({ error: 'internal', detail: "Something went wrong. The bot's log says what." }, 500);
    }
    const reason = c.req.header('authorization') ? ', error="invalid_token"' : '';
    const more = c.req.path === '/mcp' ? `${reason}, resource_metadata="${publicUrl}${RESOURCE_METADATA}"` : '';
    return c.json(error.toJSON(), statusOf(error.code), challengeFor(error.code, more));
  });

  api.route('/', oauthRoutes(connections));

  api.post('/mcp', admit, async (c) => (await mcp())(await caller(c), c.req.raw, await body(c)));
  api.all('/mcp', admit, (c) => c.body(null, 405, { allow: 'POST' }));

  api.post('/api/agent/:command', admit, async (c) => {
    if (!outside) return c.notFound();
    const [given, named, operator] = [await body(c), c.req.query('owner'), c.var.access.kind === 'operator'];
    const asker = await callerOf(connections, c.var.access, (await outside.ownerIn(given)) ?? named);
    return c.json(await outside.run(asker, c.req.param('command'), given, { operator, named }));
  });

  api.get('/api/workspace', admit, async (c) => c.json({ workspace: (await caller(c)).workspace }));

  api.post('/api/tokens', admit, operatorOnly, async (c) => {
    const wanted = { ...checked(newToken, await body(c)), workspace: (await caller(c)).workspace };
    return c.json(await store.write((tx) => createToken(tx, wanted, OPERATOR)));
  });
  api.get('/api/tokens', admit, operatorOnly, async (c) => {
    const tokens = await listTokens(store.db, c.req.query('owner'));
    return c.json({
      tokens: tokens.map(({ id, owner, label, connection, preview, created_at, suspended_at, used_at, limits, redirect }) => {
        const suspended = suspended_at !== null || undefined;
        return {
          id,
          owner,
          label,
          connection,
          preview: preview === 1,
          suspended,
          limits: limitsIn(limits),
          redirect: redirect ?? undefined,
          created_at: new Date(created_at).toISOString(),
          used_at: used_at === null ? undefined : new Date(used_at).toISOString(),
        };
      }),
    });
  });
  api.post('/api/tokens/revoke', admit, operatorOnly, async (c) => {
    const { id } = checked(z.strictObject({ id: words.min(1) }), await body(c));
    return c.json({ revoked: await store.write((tx) => revokeToken(tx, id, OPERATOR)) });
  });

  api.post('/api/apps', admit, async (c) => {
    const { name, url } = checked(newApp, await body(c));
    return c.json(await addApp(connections, await callerAllowed(c, 'connection_ask'), name, url));
  });
  api.get('/api/apps', admit, async (c) => {
    const asker = await callerAllowed(c, 'connection_search');
    await connections.agentWatch?.().onResult(asker, PRIVATE_RESULT);
    return c.json({ apps: await listApps(connections, asker.workspace) });
  });
  api.post('/api/apps/archive', admit, async (c) => {
    const { name } = checked(named, await body(c));
    const asker = await caller(c);
    if (c.var.access.kind === 'operator') {
      const app = await appNamed(store.db, asker.workspace, name);
      return c.json(await store.write((await archiving(connections, app, OPERATOR)).commit));
    }
    const result = await callBuiltinTool(connections, asker, 'connection_archive', { name });
    if (result.kind === 'ok') return c.json(result.data);
    const problem = problemOf(result);
    return c.json(problem, statusOf(problem.error));
  });

  api.post('/api/env', admit, async (c) => {
    const { name } = checked(named, await body(c));
    const { access } = c.var;
    const parent = access.kind === 'token' ? access.id : undefined;
    return c.json(await openSandbox(connections, await callerAllowed(c, 'tool_call'), name, parent));
  });
  return api;
}
