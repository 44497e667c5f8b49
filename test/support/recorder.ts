import { proxy } from 'hono/proxy';
import { serveOnLoopback } from '../../dev/servers/loopback.ts';

interface Exchange {
  method: string;
  path: string;
  authorization: string | null;
  status: number;
}

/** Stands before a real service, and notes each request in the order of the answers. A request waits for `meanwhile`. */
export async function startRecorder(target: string, meanwhile?: () => unknown) {
  const exchanges: Exchange[] = [];
  const served = await serveOnLoopback(async (request) => {
    await meanwhile?.();
    const { pathname, search } = new URL(request.url);
    const response = await proxy(target + pathname + search, { raw: request, redirect: 'manual' }).catch(
      () => new Response(null, { status: 502 }),
    );
    const { method, headers } = request;
    exchanges.push({
      method,
      path: decodeURIComponent(pathname),
      authorization: headers.get('authorization'),
      status: response.status,
    });
    return response;
  });
  return { ...served, exchanges };
}

export type Recorder = Awaited<ReturnType<typeof startRecorder>>;
