import { randomUUID } from 'node:crypto';
import { createServer } from 'node:http';
import { getRequestListener } from '@hono/node-server';
import { createMcpHandler, Server, WebStandardStreamableHTTPServerTransport } from '@modelcontextprotocol/server';
import { onLoopback } from '../../egress/rig.ts';
import type { Issuer } from './issuer.ts';

export const KEY = 'tk_Qz81Lm4Np7Rs2Vw5';
export const ERAS = ['stateless', 'sessions with events', 'sessions with JSON'] as const;

const object = (properties: object, required: string[] = []) => ({ type: 'object', properties, required });
const text = (words: string) => ({ content: [{ type: 'text', text: words }] });
const readOnly = { annotations: { readOnlyHint: true } };

const TOOLS = [
  { name: 'searchIssues', description: 'Finds issues.', inputSchema: object({ limit: { type: 'integer' } }), ...readOnly },
  {
    name: 'create-issue',
    title: 'Create an issue',
    inputSchema: object({ title: { type: 'string' }, team: { type: 'string', 'x-mcp-header': 'Team' } }, ['title']),
  },
  { name: 'whoami', inputSchema: object({}), ...readOnly },
  { name: 'close', inputSchema: object({}) },
  { name: 'get_api_token', inputSchema: object({}), ...readOnly },
];

export interface Options {
  era?: (typeof ERAS)[number];
  issuer?: Issuer;
  key?: string;
  /** Closes a call's event stream before the result, where the client's revision allows that. */
  hangsUp?: boolean;
}

/** An issue tracker on the official MCP server package, on loopback. It lists two tools a page. */
export async function tracker({ era = 'stateless', issuer, key, hangsUp }: Options = {}) {
  const http = createServer();
  const { url: origin, host } = await onLoopback(http);
  const url = `${origin}/mcp`;
  const state = {
    tools: [...TOOLS] as any[],
    calls: [] as { name: string; arguments: any; user?: string }[],
    seen: [] as { method?: string; headers: Headers }[],
    sessions: new Map<string, WebStandardStreamableHTTPServerTransport>(),
    metadata: { resource: url, authorization_servers: [issuer?.url], scopes_supported: ['issues'] } as any,
    /** Answers in the server's place, if it returns something. */
    fault: undefined as undefined | ((message: any, request: Request) => Response | undefined | false),
  };

  function server() {
    const made = new Server({ name: 'tracker', version: '1' }, { capabilities: { tools: {} } });
    made.setRequestHandler('tools/list', ({ params }) => {
      const from = Number(params?.cursor ?? 0);
      return { tools: state.tools.slice(from, from + 2), ...(from + 2 < state.tools.length && { nextCursor: String(from + 2) }) };
    });
    made.setRequestHandler('tools/call', ({ params }, context): any => {
      const { clientId: user, token } = context.http?.authInfo ?? {};
      context.http?.closeSSE?.();
      state.calls.push({ name: params.name, arguments: params.arguments, user });
      if (params.name === 'searchIssues') return text(JSON.stringify([{ title: 'Printer on fire' }]));
      if (params.name === 'create-issue') return { ...text('Created.'), structuredContent: { id: 7, ...params.arguments } };
      if (params.name === 'whoami') return text(`${user} with ${token}`);
      return { ...text('That issue is locked.'), isError: true };
    });
    return made;
  }

  const stateless = createMcpHandler(server, { legacy: 'reject' });

  async function answer(request: Request): Promise<Response> {
    const message = request.method === 'POST' ? await request.clone().json() : {};
    state.seen.push({ method: message.method, headers: request.headers });
    const fault = state.fault?.(message, request);
    if (fault) return fault;
    const { pathname } = new URL(request.url);
    if (issuer && pathname === '/.well-known/oauth-protected-resource/mcp') return Response.json(state.metadata);
    if (pathname !== '/mcp') return new Response('Not found', { status: 404 });

    const token = request.headers.get('authorization')?.replace('Bearer ', '') ?? '';
    const user = key && token === key ? 'keyholder' : await issuer?.userOf(token, url);
    if ((issuer || key) && !user) {
      const hint = issuer ? `, resource_metadata="${origin}/.well-known/oauth-protected-resource/mcp"` : '';
      return new Response(null, { status: 401, headers: { 'www-authenticate': `Bearer error="invalid_token"${hint}` } });
    }
    const authInfo = { token, clientId: user ?? 'anyone', scopes: [] };
    if (era === 'stateless') return stateless.fetch(request, { authInfo });

    const session = request.headers.get('mcp-session-id');
    if (session) return state.sessions.get(session)?.handleRequest(request, { authInfo }) ?? new Response(null, { status: 404 });
    const transport = new WebStandardStreamableHTTPServerTransport({
      sessionIdGenerator: randomUUID,
      enableJsonResponse: era === 'sessions with JSON',
      eventStore: hangsUp ? { storeEvent: async () => randomUUID(), replayEventsAfter: async () => '' } : undefined,
      onsessioninitialized: (id) => void state.sessions.set(id, transport),
    });
    await server().connect(transport);
    return transport.handleRequest(request, { authInfo });
  }

  http.on('request', getRequestListener(answer, { overrideGlobalObjects: false }));
  const count = (method: string) => state.seen.filter((each) => each.method === method).length;
  return Object.assign(state, { url, origin, host, count });
}
