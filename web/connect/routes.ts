import { type Context, Hono } from 'hono';
import * as z from 'zod';
import { listed } from '../../bot/cards/wording.ts';
import type { Connections } from '../../connections/connections.ts';
import { mintPath } from '../../connections/sign-in/links.ts';
import { isChange, keptAccount, readToolChanges } from '../../connections/sign-in/spec-change.ts';
import type { Connected } from '../../connections/sign-in/store-sign-in.ts';
import { LEVELS } from '../../core/levels.ts';
import { Refusal } from '../../core/refusal.ts';
import type { Cookies } from '../cookies.ts';
import { jsonOf } from '../guard.ts';
import { isWebUrl, messagePage, SETTINGS_LINK } from '../layout.ts';
import type { OwnerSession, Pairing } from '../pairing.ts';
import { changePage } from './change.ts';
import { connectedPage, savedPage, unusablePage } from './endings.ts';
import { newToolsPage, takesOnlyLevels } from './levels.ts';
import { destinationsOf, offerOf } from './methods.ts';
import { connectPage } from './page.ts';

const texts = z.record(z.string(), z.string());
const formSchema = z.object({
  app: z.string(),
  method: z.enum(['key', 'oauth']),
  fields: texts,
  clientId: z.string().trim().max(500).optional(),
  shown: z.string().optional(),
  revision: z.string().optional(),
  together: z.array(z.string()).optional(),
});
const level = z.enum(LEVELS).default('deny');
const levels = z.object({ reads: level, writes: level });
const sealedSchema = formSchema.extend({
  key: z.string(),
  secrets: texts,
  secretsOf: z.record(z.string(), texts).optional(),
  levels,
});

export function connectRoutes({ signIn, specs, store, toolsets }: Connections, pairing: Pairing, cookies: Cookies): Hono {
  async function sessionOf(c: Context): Promise<OwnerSession> {
    const session = await pairing.signedIn(c);
    if (!session) throw new Refusal('not_signed_in', 'This browser is not signed in. Reload the page.');
    return session;
  }

  /** Where the browser goes after a sign-in. */
  function onward(c: Context, { apps, account, caveats, fromChat, next }: Connected): string {
    const connected = `${listed(apps)} ${apps.length > 1 ? 'are' : 'is'} connected as ${account}.`;
    cookies.leaveNote(c, caveats.length > 0 ? 'caution' : 'good', [connected, ...caveats].join(' '));
    return next ?? (fromChat ? '/connected?from=chat' : '/connected');
  }

  return new Hono()
    .get('/connect/:token', async (c) => {
      const visit = await signIn.visit(c.req.param('token'), await pairing.signedIn(c));
      switch (visit.kind) {
        case 'pair':
          return pairing.page(c, visit.link);
        case 'renew':
          cookies.leaveNote(c, 'good', 'That link had lapsed, so here is a new one.');
          return c.redirect(await store.write((tx) => mintPath(tx, visit.link)));
        case 'unusable':
          return c.html(...unusablePage(visit.why));
        case 'step': {
          const tools = isChange(visit) ? await readToolChanges(store.db, toolsets, visit) : undefined;
          if (keptAccount(visit)) return c.html(changePage(visit, tools, c.req.path, cookies.takeNote(c)));
          if (takesOnlyLevels(visit, c.req.query('method'))) return c.html(newToolsPage(visit, c.req.path, cookies.takeNote(c)));
          return c.html(
            connectPage(visit, offerOf(visit, c.req.query('method')), {
              later: visit.later
                .filter((app) => !visit.together.some(({ name }) => name === app.name))
                .map((app) => specs.tryOf(app)?.label ?? app.name),
              redirectUri: signIn.redirectUri,
              note: cookies.takeNote(c),
              tools,
            }),
          );
        }
      }
    })
    .post('/connect/:token/hosts', async (c) => {
      const form = await jsonOf(c, formSchema);
      const visit = await signIn.visit(c.req.param('token'), await sessionOf(c));
      if (visit.kind !== 'step' || visit.name !== form.app) throw new Refusal('link_unusable', 'This link has moved on.');
      return c.json(destinationsOf(visit, form.method, form.fields));
    })
    .post('/connect/:token/prepare', async (c) =>
      c.json(await signIn.prepare(c.req.param('token'), await sessionOf(c), await jsonOf(c, formSchema))),
    )
    .post('/connect/:token/levels', async (c) => {
      const form = levels.extend({ app: z.string(), revision: z.string().optional() }).safeParse(await c.req.parseBody()).data;
      if (!form) throw new Refusal('invalid', 'Choose Deny, Ask or Allow.');
      const next = await signIn.submitLevels(c.req.param('token'), await sessionOf(c), { ...form, levels: form });
      return c.redirect(next ?? '/connected?saved=levels', 303);
    })
    .post('/connect/:token', async (c) => {
      const [token, session, form] = [c.req.param('token'), await sessionOf(c), await jsonOf(c, sealedSchema)];
      if (form.method === 'key') return c.json({ next: onward(c, await signIn.submitKey(token, session, form)) });
      const next = await signIn.beginOAuth(token, session, form);
      if (!isWebUrl(next)) throw new Refusal('invalid', 'This app’s sign-in address is not a web address.');
      return c.json({ next });
    })
    .get('/oauth/callback', async (c) => {
      // A scanner's HEAD would spend the code, and nobody would see what came of it.
      if (c.req.method === 'HEAD') return c.body(null, 204);
      const { state, code, error, iss } = c.req.query();
      const result = await signIn.finishOAuth(await pairing.signedIn(c), { state, code, error, iss });
      if (result.kind === 'connected') return c.redirect(onward(c, result), 303);
      if (!result.retry) {
        return c.html(
          messagePage({ icon: 'warning', title: 'Nothing was connected', text: result.message, more: SETTINGS_LINK }),
          400,
        );
      }
      cookies.leaveNote(c, 'bad', result.message);
      return c.redirect(result.retry, 303);
    })
    .get('/connected', (c) => {
      const note = cookies.takeNote(c);
      if (c.req.query('saved') === 'levels') return c.html(savedPage());
      return note && note.tone !== 'bad' ? c.html(connectedPage(note, c.req.query('from') === 'chat')) : c.redirect('/settings');
    });
}
