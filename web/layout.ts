import { html } from 'hono/html';
import type { Spec } from '../catalog/spec/spec.ts';
import type { Note } from './cookies.ts';

/** Markup in which every interpolated string has been escaped. */
export type Html = ReturnType<typeof html>;

const ICONS = {
  check: 'M5 12.5l4.5 4.5L19 7.5',
  lock: 'M7.5 10.5V8a4.5 4.5 0 0 1 9 0v2.5M7 10.5h10a2 2 0 0 1 2 2v6a2 2 0 0 1-2 2H7a2 2 0 0 1-2-2v-6a2 2 0 0 1 2-2z',
  clock: 'M12 7.5V12l3 2M12 3a9 9 0 1 0 0 18 9 9 0 0 0 0-18z',
  warning: 'M12 7.5v5.5M12 16.4v.1M12 3a9 9 0 1 0 0 18 9 9 0 0 0 0-18z',
  chat: 'M6 4.5h12a3 3 0 0 1 3 3v6a3 3 0 0 1-3 3h-6l-4.5 4v-4H6a3 3 0 0 1-3-3v-6a3 3 0 0 1 3-3z',
};

type Icon = keyof typeof ICONS;

export function icon(name: Icon): Html {
  return html`<svg class="icon" viewBox="0 0 24 24" aria-hidden="true"><path d="${ICONS[name]}"/></svg>`;
}

/** An app's icon. The policy allows no inline style, so its colour is an SVG attribute. */
export function tile({ label, icon: mark }: Pick<Spec, 'label'> & { icon?: Partial<Spec['icon']> }): Html {
  const glyph = mark?.glyph ?? [...label.trim()][0]?.toUpperCase();
  return html`<span class="tile" aria-hidden="true"><svg viewBox="0 0 1 1"><rect width="1" height="1" fill="${mark?.color ?? '#808898'}"/></svg>${glyph}</span>`;
}

export function isWebUrl(text: string): boolean {
  return URL.canParse(text) && /^https?:$/.test(new URL(text).protocol);
}

/** A link to another site, or nothing if the address is not http(s). */
export function outsideLink(url: string | undefined, words: string): Html | undefined {
  if (!url || !isWebUrl(url)) return undefined;
  return html`<a href="${new URL(url).href}" target="_blank" rel="noopener noreferrer">${words}</a>`;
}

export function banner(tone: Note['tone'], content: Html | string): Html {
  return html`<div class="banner ${tone}" role="${tone === 'bad' ? 'alert' : 'status'}">${icon(tone === 'good' ? 'check' : 'warning')}<p>${content}</p></div>`;
}

export function noteBanner(note: Note | undefined): Html | undefined {
  return note && banner(note.tone, note.text);
}

/** Text with a button that copies it. */
export function copyable(id: string, text: string, kind: 'code' | 'address'): Html {
  return html`<div class="copyable ${kind}">
    <code id="${id}">${text}</code>
    <button type="button" data-copy="${id}" aria-live="polite">Copy</button>
  </div>`;
}

export interface Page {
  title: string;
  /** The class of the body. */
  layout: 'narrow' | 'wide' | 'panel';
  /** The name of a web/browser/NAME.entry.ts. */
  script?: string;
  body: Html;
}

export function page({ title, layout, script, body }: Page): Html {
  return html`<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${title}</title>
<link rel="icon" href="/assets/icon.svg">
<link rel="stylesheet" href="/assets/style.css">
${script && html`<script type="module" src="/assets/${script}.js"></script>`}
</head>
<body class="${layout}">${body}</body>
</html>`;
}

export const SETTINGS_LINK = html`<a class="button" href="/settings">Open Settings</a>`;

/** A page that says one thing. */
export function messagePage(message: { icon: Icon; title: string; text: string; more?: Html; script?: string }): Html {
  const body = html`<main class="card message">
    <span class="emblem ${message.icon}">${icon(message.icon)}</span>
    <h1>${message.title}</h1>
    <p class="muted">${message.text}</p>
    ${message.more}
  </main>`;
  return page({ title: message.title, layout: 'narrow', script: message.script, body });
}
