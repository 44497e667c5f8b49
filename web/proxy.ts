import { isUtf8 } from 'node:buffer';
import { type Context, Hono } from 'hono';
import * as z from 'zod';
import { checked } from '../connections/builtin-tools/builtin-tool.ts';
import { relayCall } from '../connections/builtin-tools/run.ts';
import { occasion } from '../connections/builtin-tools/tool-call.ts';
import type { Connections } from '../connections/connections.ts';
import { challengeFor, type Problem, problemOf, statusOf } from '../connections/gate/problems.ts';
import type { Relayed } from '../connections/gate/relay.ts';
import { proxyUrl } from '../connections/tokens/sandbox.ts';
import { checkBearer, TOKEN } from '../connections/tokens/tokens.ts';
import { readBody } from '../core/body.ts';
import type { ServiceRequest } from '../core/http.ts';
import { Refusal } from '../core/refusal.ts';

/** The answer comes from our origin, so nothing that a browser or a front end would obey is passed on. */
const PASSED =
  /^(content-(type|disposition|language)|etag|last-modified|link|location|retry-after|(x-)?(ratelimit.*|request-id)|x-(total.*|hasmore|(next-|prev-|per-)?page))$/;
const INERT = {
  'content-security-policy': "sandbox; default-src 'none'",
  'x-content-type-options': 'nosniff',
  'cache-control': 'no-store',
};

const occasionSchema = z.object(occasion);

/** `/proxy/NAME/PATH`: sandboxed code calls a connection as it would the service, with a scoped token in place of the key. */
export function createProxy(connections: Connections): Hono {
  const { log, limits, publicUrl } = connections;
  return new Hono()
    .onError((error, c) => {
      if (error instanceof Refusal) return refuse(c, error.toJSON());
      log.error({ err: error }, 'a proxied request failed');
      return c.json({ error: 'internal', detail: "Something went wrong. The bot's log says what." }, 500);
    })
    .all('/proxy/:name/*', async (c) => {
      const name = c.req.param('name');
      // A vendor's library puts its key in a header of its own choosing.
      const { caller, connection } = await checkBearer(
        connections,
        TOKEN.exec(Object.values(c.req.header()).join(' '))?.[0] ?? '',
      );
      if (connection !== name) {
        throw new Refusal('denied', 'This token is not for this connection. "connect-bot env NAME" prints one that is.');
      }
      const body = await readBody(c.req.raw, limits.params_bytes, 'limits.params_bytes');
      const said = { task: c.req.header('connect-bot-task'), repeat: Number(c.req.header('connect-bot-repeat') ?? 1) };
      const result = await relayCall(connections, caller, { app: name, ...checked(occasionSchema, said) }, requestOf(c, body));
      if (result.kind === 'ok' || (result.kind === 'failed' && result.data !== undefined)) {
        const response = responseOf(result.data as Relayed, proxyUrl(publicUrl, name));
        if (result.kind === 'ok' && result.replayOf)
          response.headers.set('connect-bot-replay-of', new Date(result.replayOf).toISOString());
        return response;
      }
      return refuse(c, problemOf(result));
    });
}

function requestOf(c: Context, bytes: Buffer): ServiceRequest {
  const { pathname, search } = new URL(c.req.url);
  return {
    method: c.req.method,
    url: (pathname.replace(/^\/[^/]+\/[^/]+/, '') || '/') + search,
    headers: Object.fromEntries(Object.entries(c.req.header()).filter(([, value]) => !TOKEN.test(value))),
    ...(isUtf8(bytes) ? { body: bytes.toString() } : { body: bytes.toString('base64'), bodyEncoding: 'base64' }),
  };
}

function responseOf({ status, headers, base64 }: Relayed, base: string): Response {
  const passed = Object.fromEntries(Object.entries(headers).filter(([name]) => PASSED.test(name)));
  // Code that follows a link to the next page must come back here, and not take its token to the service.
  if (passed.link) passed.link = passed.link.replace(/<https?:\/\/[^/>]+/g, () => `<${base}`);
  return new Response(base64 ? Buffer.from(base64, 'base64') : null, { status, headers: { ...passed, ...INERT } });
}

/** The header tells our refusal from the service's. */
function refuse(c: Context, problem: Problem): Response {
  return c.json(problem, statusOf(problem.error), { 'connect-bot-error': problem.error, ...challengeFor(problem.error) });
}
