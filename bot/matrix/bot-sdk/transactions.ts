import { timingSafeEqual } from 'node:crypto';
import { Hono } from 'hono';
import { bodyLimit } from 'hono/body-limit';
import * as z from 'zod';
import { digest } from '../../../core/ids.ts';
import type { Log } from '../../../core/log.ts';
import type { Receive } from './transport.ts';

/** Synapse sends 100 events at most, of 64 KB each, and each may bring the one that it replaces. */
const LARGEST_BODY_MB = 32;

const transaction = z.object({ events: z.array(z.unknown()).default([]) });
const inRoom = z.object({ room_id: z.string().regex(/^![^\0]{1,254}$/) });

/**
 * What the homeserver calls (Application Service API, "Pushing events"). matrix-bot-sdk's own listener is not used, because it
 * acknowledges a transaction without waiting for those who handle it. Repeats are told by event id, which outlives a homeserver's count.
 */
export function transactionRoutes(hsToken: string, receive: Receive, log: Log): Hono {
  const expected = Buffer.from(digest(`Bearer ${hsToken}`));
  const tooLarge = { errcode: 'M_TOO_LARGE', error: `A transaction may have ${LARGEST_BODY_MB} MB.` };
  return new Hono()
    .use(async (c, next) => {
      const given = c.req.header('authorization');
      if (!given) return c.json({ errcode: 'M_MISSING_TOKEN', error: 'The hs_token goes in the Authorization header.' }, 401);
      if (timingSafeEqual(Buffer.from(digest(given)), expected)) return next();
      return c.json({ errcode: 'M_FORBIDDEN', error: 'That is not the hs_token of this registration.' }, 403);
    })
    .use(bodyLimit({ maxSize: LARGEST_BODY_MB * 2 ** 20, onError: (c) => c.json(tooLarge, 413) }))
    .post('/_matrix/app/v1/ping', (c) => c.json({}))
    .put('/_matrix/app/v1/transactions/:id', async (c) => {
      const body = transaction.safeParse(await c.req.json().catch(() => undefined)).data;
      if (!body) return c.json({ errcode: 'M_BAD_JSON', error: 'A transaction is a JSON object with a list of events.' }, 400);
      const rooms = new Map<string, unknown[]>();
      for (const event of body.events) {
        const room = inRoom.safeParse(event).data?.room_id;
        if (room && !rooms.get(room)?.push(event)) rooms.set(room, [event]);
      }
      await receive(rooms);
      return c.json({});
    })
    .get('/_matrix/app/v1/:kind{users|rooms}/:id', (c) => c.json({ errcode: 'M_NOT_FOUND', error: 'There is none.' }, 404))
    .notFound((c) => c.json({ errcode: 'M_UNRECOGNIZED', error: 'There is no such endpoint.' }, 404))
    .onError((err, c) => {
      log.error({ err }, 'a transaction was not stored; the homeserver will offer it again');
      return c.json({ errcode: 'M_UNKNOWN', error: 'The transaction was not stored.' }, 500);
    });
}
