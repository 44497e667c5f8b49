import { randomUUID } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { build } from 'esbuild';
import { type Context, Hono } from 'hono';
import { html } from 'hono/html';
import { getMimeType } from 'hono/utils/mime';
import { packagePath } from '../../core/paths.ts';
import type { HydrogenSettings } from '../browser/hydrogen.entry.ts';
import type { WidgetHostSettings } from '../browser/widget-host.entry.ts';
import { signIn } from './account.ts';
import { type Served, serveOnLoopback } from './loopback.ts';
import type { Login } from './synapse.ts';

export type Html = ReturnType<typeof html>;

export interface Page {
  title: string;
  /** Runs dev/browser/NAME.entry.ts, styled by dev/browser/NAME.css. */
  name: string;
  settings: object;
  body?: Html;
}

export interface Clients extends Served {
  /** Hydrogen, which signs in as this user by itself. Each call makes a device of its own. */
  hydrogenUrl(login: Login, roomId?: string): string;
  /** The host side of matrix-widget-api around one widget, answering its OpenID request as this user. */
  widgetHostUrl(login: Login, widgetUrl: string, openId?: WidgetHostSettings['openId']): Promise<string>;
  /** Serves one more page from the same origin, and returns its URL, which nobody can guess. */
  add(page: Page): string;
}

const FOLDERS = {
  hydrogen: 'node_modules/hydrogen-view-sdk/asset-build/assets',
  olm: 'node_modules/@matrix-org/olm',
  styles: 'dev/browser',
};

/** The bot's panel for a room, to pass to `widgetHostUrl`. */
export function panelUrl(publicUrl: string, roomId: string): string {
  return `${publicUrl}/panel?${new URLSearchParams({ room: roomId })}`;
}

/** Serves Matrix clients for a browser, on loopback. */
export async function serveClients(homeserver: string): Promise<Clients> {
  const pages = new Map<string, Page>();
  const scripts = new Map<string, Promise<string>>();
  const app = new Hono();
  for (const [name, folder] of Object.entries(FOLDERS)) {
    app.get(`/${name}/:file{[\\w.-]+}`, (c) => file(c, packagePath(folder, c.req.param('file'))));
  }
  app.get('/scripts/:name', async (c) => {
    const script = scripts.get(c.req.param('name'));
    return script ? c.body(await script, 200, { 'content-type': 'text/javascript' }) : c.notFound();
  });
  app.get('*', (c) => {
    const page = pages.get(c.req.path);
    return page
      ? c.html(render(page), 200, { 'cache-control': 'no-store' })
      : c.text('Open the whole address that the terminal shows.', 404);
  });
  const served = await serveOnLoopback(app.fetch);

  function add(page: Page): string {
    const path = `/${randomUUID()}`;
    if (!scripts.has(page.name)) scripts.set(page.name, bundle(page.name));
    pages.set(path, page);
    return served.url + path;
  }

  return {
    ...served,
    add,
    hydrogenUrl({ userId, password }, roomId): string {
      const settings: HydrogenSettings = { key: randomUUID(), homeserver, userId, password };
      const url = add({
        title: 'Hydrogen',
        name: 'hydrogen',
        settings,
        body: html`<p class="notice">Signing in as ${userId}…</p>`,
      });
      return roomId ? `${url}?${new URLSearchParams({ room: roomId })}` : url;
    },
    async widgetHostUrl(login, widgetUrl, openId = 'allow'): Promise<string> {
      const { userId, accessToken } = await signIn(homeserver, login);
      const settings: WidgetHostSettings = { homeserver, userId, accessToken, widgetUrl, openId };
      return add({ title: 'Widget host', name: 'widget-host', settings });
    },
  };
}

function render({ title, name, settings, body }: Page): Html {
  return html`<!doctype html>
<html lang="en">
  <head>
    <meta charset="utf-8">
    <meta name="viewport" content="width=device-width, initial-scale=1">
    <title>${title}</title>
    <link rel="icon" href="data:,">
    <link rel="stylesheet" href="/styles/${name}.css">
    <script type="module" src="/scripts/${name}"></script>
  </head>
  <body class="${name}" data-settings="${JSON.stringify(settings)}">${body}</body>
</html>`;
}

async function file(c: Context, path: string): Promise<Response> {
  const content = await readFile(path).catch(() => undefined);
  return content ? c.body(content, 200, { 'content-type': getMimeType(path) ?? 'application/octet-stream' }) : c.notFound();
}

async function bundle(name: string): Promise<string> {
  const { outputFiles } = await build({
    entryPoints: [packagePath('dev/browser', `${name}.entry.ts`)],
    bundle: true,
    format: 'esm',
    write: false,
    // Olm asks for these only when it finds itself in Node.js.
    external: ['crypto', 'fs', 'path'],
    logLevel: 'error',
  });
  return outputFiles.map((output) => output.text).join('');
}
