import { timingSafeEqual } from 'node:crypto';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import { MINUTE } from '../core/clock.ts';
import { type Admit, ByteBudget, LARGE_BYTES } from '../core/concurrency/byte-budget.ts';
import { MOST_ENCODED_BYTES } from '../core/files.ts';
import type { ServiceResponse } from '../core/http.ts';
import { digest } from '../core/ids.ts';
import { Refusal } from '../core/refusal.ts';
import { joined } from './guard/round-trip.ts';
import { type Listen, listen } from './listen.ts';
import { type EgressParts, LocalEgress, type LocalEgressSettings } from './local.ts';
import type { Egress, EgressAddress, Order } from './protocol.ts';
import { orderSchemas, parseJson } from './schemas.ts';
import { type Frame, fromFrame, lengthOf, PATH, REFUSED, refusalToWire, toFrame } from './wire.ts';

export { addMasterKey } from './keys/key-file.ts';
export { LocalEgress } from './local.ts';

export interface EgressSettings extends LocalEgressSettings {
  listen: Listen;
}

interface RunningEgress {
  /** What `new EgressClient` takes. */
  address: EgressAddress;
  /** Takes no more orders, and resolves once those under way are answered. */
  stop(): Promise<void>;
}

type Relay = (budget: ByteBudget, owner: string, ask: (admit: Admit) => Promise<ServiceResponse>) => Promise<void>;

/** Parameters grow when they are encoded for the service and again as JSON, and a credential comes with them. */
const ORDER_GROWTH = 8;
const CREDENTIAL_BYTES = 256 * 1024;
/** So many owners can each have an answer of the largest size under way. */
const LARGEST_AT_ONCE = 6;

export async function startEgress(settings: EgressSettings, parts: EgressParts): Promise<RunningEgress> {
  const { log } = parts;
  const egress = await LocalEgress.open(settings, parts);
  const expected = 'token' in settings.listen ? Buffer.from(digest(`Bearer ${settings.listen.token}`)) : undefined;
  const orderBytes = settings.limits.params_bytes * ORDER_GROWTH + CREDENTIAL_BYTES;
  const { answer_bytes } = settings.limits;
  const room = { total: LARGEST_AT_ONCE * answer_bytes, each: answer_bytes };
  // Documents take turns by host, and one owner can name many hosts, so they have room of their own.
  const [answers, documents] = [new ByteBudget(room), new ByteBudget(room)];

  async function serve(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const reply = (status: number, parts: Frame = []): void => {
      response.statusCode = status;
      if (!server.listening || status === 401) response.setHeader('connection', 'close');
      response.setHeader('content-length', lengthOf(parts));
      for (const part of parts) response.write(part);
      response.end();
    };
    if (expected && !timingSafeEqual(expected, Buffer.from(digest(request.headers.authorization ?? '')))) return reply(401);
    const method = request.method === 'POST' && request.url?.startsWith(PATH) ? request.url.slice(PATH.length) : '';
    try {
      const order = await readOrder(request, orderBytes + (method === 'upload' ? MOST_ENCODED_BYTES : 0));
      // An answer is in memory until the bot has taken it.
      const relay: Relay = (budget, owner, ask) =>
        budget.spend(owner, async (admit) => {
          const { status, headers, body } = await ask(admit);
          reply(200, toFrame({ status, headers }, body));
          if (body.length > LARGE_BYTES && !response.closed) await new Promise((closed) => response.once('close', closed));
        });
      if (method === 'call' || method === 'upload') {
        const call = method === 'call' ? parseJson(orderSchemas.call, order.toString(), 'order') : uploadIn(order);
        // The bot lets only a few files move at once.
        await relay(answers, call.workspace, (admit) => egress.call(call, call.download ? undefined : admit));
      } else if (method === 'fetch') {
        const { url, ...options } = parseJson(orderSchemas.fetch, order.toString(), 'order');
        await relay(documents, URL.parse(url)?.host ?? '', (admit) => egress.fetch(url, options, admit));
      } else reply(200, await carryOut(egress, method, order.toString()));
    } catch (error) {
      if (error instanceof Refusal) {
        log.info({ order: method, code: error.code }, 'refused an order');
        return reply(REFUSED, [Buffer.from(refusalToWire(error))]);
      }
      // Where it arose, but not its message, which might quote what was being handled.
      const { name, stack } = error as Error;
      log.error({ order: method, error: name, at: stack?.match(/^ +at .*/gm) }, 'an order failed');
      reply(500);
    }
  }

  const server = createServer({ keepAliveTimeout: MINUTE }, serve);
  const address = await listen(server, settings.listen);
  return {
    address,
    async stop(): Promise<void> {
      await new Promise((closed) => server.close(closed));
      await egress.close();
    },
  };
}

async function carryOut(egress: Egress, method: string, json: string): Promise<Frame> {
  switch (method) {
    case 'exchange':
      return toFrame(await egress.exchange(parseJson(orderSchemas.exchange, json, 'order')));
    case 'publicKey':
      return toFrame(await egress.publicKey(parseJson(orderSchemas.publicKey, json, 'order').workspace));
    case 'reseal':
      return toFrame(await egress.reseal(parseJson(orderSchemas.reseal, json, 'order')));
    case 'compare':
      return toFrame(await egress.compare(parseJson(orderSchemas.compare, json, 'order')));
    case 'ping':
      return toFrame({});
    default:
      throw new Refusal('invalid', 'The egress knows no such order. Run the same version of it as of the bot.');
  }
}

function uploadIn(frame: Buffer): Order<'call'> {
  const { value, body } = fromFrame<unknown>(frame);
  return { ...parseJson(orderSchemas.call, JSON.stringify(value), 'order'), upload: [body] };
}

/** Past the limit it reads on and keeps nothing, so that the client gets the refusal and not a broken connection. */
function readOrder(request: IncomingMessage, bytes: number): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    const chunks: Buffer[] = [];
    let size = 0;
    request.on('data', (chunk: Buffer) => {
      size += chunk.length;
      if (size <= bytes) chunks.push(chunk);
    });
    request.on('end', () => {
      if (size <= bytes) resolve(joined(chunks.splice(0)));
      else reject(new Refusal('too_large', 'The request is far larger than limits.params_bytes allows. Send less.'));
    });
    request.on('error', () => reject(new Refusal('invalid', 'The order was cut short.')));
  });
}
