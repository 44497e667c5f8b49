import { once } from 'node:events';
import type { Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { serve } from '@hono/node-server';

export interface Served {
  url: string;
  stop(): Promise<void>;
}

/** Serves on a free loopback port. A request for another host name is a web page rebinding its own to us, and is refused. */
export async function serveOnLoopback(handle: (request: Request) => Response | Promise<Response>): Promise<Served> {
  const fetch = (request: Request): Response | Promise<Response> =>
    ['127.0.0.1', 'localhost'].includes(new URL(request.url).hostname)
      ? handle(request)
      : new Response('Open this as 127.0.0.1 or localhost.', { status: 421 });
  const server = serve({ fetch, hostname: '127.0.0.1', port: 0, overrideGlobalObjects: false }) as Server;
  await once(server, 'listening');
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    async stop(): Promise<void> {
      const closed = once(server.close(), 'close');
      server.closeAllConnections();
      await closed;
    },
  };
}
