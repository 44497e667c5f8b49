import { Hono } from 'hono';
import * as z from 'zod';
import { cardsTopic, listCards } from '../../bot/state/cards.ts';
import { listDms } from '../../bot/state/rooms.ts';
import { readPin } from '../../bot/trust/pins.ts';
import type { Parts } from '../../connections/parts.ts';
import { linkById, mintPath } from '../../connections/sign-in/links.ts';
import { linkOn } from '../../core/cards.ts';
import { digest } from '../../core/ids.ts';
import { Refusal } from '../../core/refusal.ts';
import { jsonOf } from '../guard.ts';
import { longPoll } from '../long-poll.ts';
import { cardList, panelPage, waitingList } from './page.ts';
import { openIdSchema, type Viewers } from './viewers.ts';

export interface PanelView {
  /** A digest of `html`, so that it tells nothing more. */
  version: string;
  html: string;
}

const viewerSchema = z.object({ openId: openIdSchema, room: z.string().min(1).max(255) });
const cardsSchema = viewerSchema.extend({ seen: z.string().optional() });
const linkSchema = viewerSchema.extend({ card: z.string() });

/** Whoever is no owner gets what an owner without cards gets, and waits as long for it. */
export function panelRoutes({ store, publicUrl }: Pick<Parts, 'store' | 'publicUrl'>, viewers: Viewers): Hono {
  return new Hono()
    .get('/', (c) => c.html(panelPage()))
    .post('/cards', async (c) => {
      const { openId, room, seen } = await jsonOf(c, cardsSchema);
      const owner = await viewers.ownerOf(openId);
      const view = await longPoll<PanelView>(store, {
        topic: cardsTopic(owner ?? ''),
        signal: c.req.raw.signal,
        async read() {
          const cards = owner ? await listCards(store.db, owner, room) : [];
          const guarded = owner && (await readPin(store.db, owner));
          const html = String(await (guarded ? waitingList(cards, (await listDms(store.db, owner))[0]) : cardList(cards)));
          return { version: digest(html), html };
        },
        isNews: ({ version }) => version !== seen,
      });
      return c.json(view);
    })
    .post('/link', async (c) => {
      const { openId, room, card } = await jsonOf(c, linkSchema);
      const owner = await viewers.ownerOf(openId);
      const path = await store.write(async (tx) => {
        const found = owner ? (await listCards(tx.db, owner, room)).find(({ id }) => id === card) : undefined;
        const id = found && linkOn(found.card);
        if (!id || (await linkById(tx.db, id))?.state !== 'open')
          throw new Refusal('link_unusable', 'This card is no longer waiting.');
        return mintPath(tx, id);
      });
      return c.json({ url: publicUrl + path });
    });
}
