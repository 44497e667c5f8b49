import type { Context } from 'hono';
import { html } from 'hono/html';
import { DateTime } from 'luxon';
import * as z from 'zod';
import type { Workspace } from '../../connections/workspaces.ts';
import type { Note } from '../cookies.ts';
import { type Html, messagePage, noteBanner, page } from '../layout.ts';
import type { OwnerSession } from '../pairing.ts';

/** What every route under /settings is given. */
export interface Signed {
  Variables: {
    session: OwnerSession;
    workspace: Workspace;
    takeNote: () => Note | undefined;
    /** Ends an action: goes to `path`, which then says `text`. A `caution` stays until it is clicked. */
    done: (path: string, text: string, tone?: Note['tone']) => Response;
  };
}

const TABS = {
  Integrations: '/settings',
  Tools: '/settings/tools',
  Rules: '/settings/rules',
  Events: '/settings/events',
  Clients: '/settings/clients',
  Workspace: '/settings/workspace',
};

export function settingsPage(
  c: Context<Signed>,
  title: keyof typeof TABS,
  lead: string,
  content: Html,
): Response | Promise<Response> {
  const body = html`<header class="top">
      <div class="caption"><strong>Settings</strong><span class="muted">${c.var.session.owner}</span></div>
      <nav aria-label="Settings">${Object.entries(TABS).map(([name, path]) => html`<a href="${path}" ${name === title && html`aria-current="page"`}>${name}</a>`)}</nav>
    </header>
    <div id="note" aria-live="polite">${noteBanner(c.var.takeNote())}</div>
    <main>
      <header><h1>${title}</h1><p class="muted">${lead}</p></header>
      ${content}
    </main>`;
  return c.html(page({ title: `${title} · Settings`, layout: 'wide', script: 'settings', body }));
}

/** Asks before something that cannot be undone. Its button posts to the page's own address. */
export function confirmation(title: string, text: string, action: string, back: string): Html {
  const more = html`<form method="post"><div class="actions"><a class="button" href="${back}">Cancel</a><button class="danger">${action}</button></div></form>`;
  return messagePage({ icon: 'warning', title, text, more, script: 'confirmation' });
}

interface Action {
  path: string;
  values?: Record<string, string>;
  /** For a screen reader, where the same words are on many buttons. */
  label: string;
  style?: string;
}

/** A button that is a form of its own. */
export function action(words: string, { path, values = {}, label, style }: Action): Html {
  const hidden = Object.entries(values).map(([name, value]) => html`<input type="hidden" name="${name}" value="${value}">`);
  return html`<form method="post" action="${path}">${hidden}<button class="${style}" aria-label="${label}">${words}</button></form>`;
}

export function badge(words: string, tone?: 'good' | 'bad' | 'caution'): Html {
  return html`<span class="badge ${tone}">${words}</span>`;
}

/** One filter of a list. `options` are values and their words; `any` stands for no filter. */
export function filter(name: string, label: string, any: string, options: string[][], chosen: string | undefined): Html {
  const items = options.map(
    ([value, words]) => html`<option value="${value}" ${value === chosen && 'selected'}>${words}</option>`,
  );
  return html`<select id="filter-${name}" name="${name}" aria-label="${label}"><option value="">${any}</option>${items}</select>`;
}

export function searchBox(label: string, value: string | undefined): Html {
  return html`<div class="search"><input id="search" type="search" name="q" value="${value}" maxlength="200" placeholder="${label}" aria-label="${label}" autocapitalize="off"><button id="go">Search</button></div>`;
}

/** A filter in a query. An empty one is none. */
export const wordsSchema = z
  .string()
  .trim()
  .max(200)
  .transform((value) => value || undefined)
  .optional();

/** The same address with these parts of its query changed. */
export function withQuery(c: Context, change: Record<string, string>): string {
  return `${c.req.path}?${new URLSearchParams({ ...c.req.query(), ...change })}`;
}

export function dateOf(at: number, { timezone }: Workspace, format = 'd LLL yyyy'): string {
  return DateTime.fromMillis(at, { zone: timezone ?? 'UTC', locale: 'en' }).toFormat(format);
}

export function lastUse(at: number | null, workspace: Workspace): string {
  return at === null ? 'No use recorded' : `Last used ${dateOf(at, workspace, 'd LLL yyyy, HH:mm')}`;
}

export function counted(count: number, noun: string): string {
  return `${count.toLocaleString('en')} ${noun}${count === 1 ? '' : 's'}`;
}
