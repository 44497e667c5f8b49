import { Hono } from 'hono';
import { html } from 'hono/html';
import * as z from 'zod';
import { splitTool } from '../../catalog/names.ts';
import { listArchived } from '../../connections/accounts/archived.ts';
import { liveConnections } from '../../connections/accounts/connections.ts';
import type { Connections } from '../../connections/connections.ts';
import { type Event, listEvents } from '../../connections/gate/events.ts';
import { listDecisions } from '../../connections/settings.ts';
import type { Workspace } from '../../connections/workspaces.ts';
import { parsed } from '../guard.ts';
import type { Html } from '../layout.ts';
import { sentenceOf } from './event-sentence.ts';
import { badge, dateOf, filter, type Signed, searchBox, settingsPage, withQuery, wordsSchema } from './frame.ts';

const PAGE_SIZE = 50;
const querySchema = z.object({ q: wordsSchema, decision: wordsSchema, before: z.coerce.number().int().min(1).optional() });

/** The owner's own doing, or a question to them. Whatever else is not `allowed` or `connected` went wrong. */
const NEUTRAL = /^(set_|token_|asked$|declined$|disconnected$|archived$|spec_changed$)/;

export function eventRoutes({ store, specs, catalog }: Connections): Hono<Signed> {
  return new Hono<Signed>().get('/', async (c) => {
    const { workspace } = c.var;
    const { q, decision, before } = parsed(querySchema, c.req.query());
    const known = [...(await listArchived(store.db, workspace.id)), ...(await liveConnections(store.db, workspace.id))];
    const labels = new Map([
      ...catalog.all().map(({ name, spec }) => [name, spec.label] as const),
      ...known.map((connection) => [connection.name, specs.tryOf(connection)?.label ?? connection.name] as const),
    ]);
    const tool = q ? namePartsOf(q, labels) : undefined;
    const events = await listEvents(store.db, workspace.id, { tool, decision, before, limit: PAGE_SIZE + 1 });
    const shown = events.slice(0, PAGE_SIZE);
    const decisions = (await listDecisions(store.db, workspace.id)).sort().map((each) => [each, wordsFor(each)]);
    const nothing = decisions.length > 0 ? 'No event matches.' : 'Nothing has happened yet.';
    const content = html`<section>
      <form class="filters" role="search" action="/settings/events" data-in-place>
        ${searchBox('Filter by app or tool', q)}
        ${filter('decision', 'Outcome', 'Any outcome', decisions, decision)}
      </form>
      ${shown.length > 0 ? html`<ul class="card rows">${shown.map((event) => eventRow(event, workspace, labels))}</ul>` : html`<p class="empty">${nothing}</p>`}
      ${events.length > PAGE_SIZE && html`<nav class="pager" aria-label="Pages"><a class="button" href="${withQuery(c, { before: String(shown.at(-1)?.id) })}">Older</a></nav>`}
    </section>`;
    return settingsPage(
      c,
      'Events',
      'Every call and change, newest first. What was sent and answered is never kept here.',
      content,
    );
  });
}

/** The words as a tool's name has them, and the same with an app's name in place of its label, or of the start of that. */
function namePartsOf(words: string, labels: ReadonlyMap<string, string>): string[] {
  const joined = (text: string): string => text.toLowerCase().replace(/\s+/g, '_');
  const typed = joined(words);
  const byLabel = [...labels].flatMap(([name, label]) => {
    if (joined(label).startsWith(typed)) return name;
    return typed.startsWith(`${joined(label)}_`) ? name + typed.slice(joined(label).length) : [];
  });
  return [typed, ...byLabel];
}

function wordsFor(decision: string): string {
  return decision.charAt(0).toUpperCase() + decision.replace(/^set_/, 'set_to_').slice(1).replaceAll('_', ' ');
}

function eventRow(event: Event, workspace: Workspace, labels: ReadonlyMap<string, string>): Html {
  const { at, tool, decision, actor, task, host, status, duration } = event;
  const { connection, operation } = splitTool(tool);
  const tone = decision === 'allowed' || decision === 'connected' ? 'good' : NEUTRAL.test(decision) ? undefined : 'bad';
  const facts = [
    actor !== workspace.owner && actor,
    host,
    status && `HTTP ${status}`,
    duration !== null && `${duration} ms`,
    task && `task ${task}`,
  ];
  return html`<li class="row">
    <div>
      ${sentenceOf(event, workspace.owner, operation ? labels.get(connection) : undefined)} ${badge(wordsFor(decision), tone)}
      <p class="hint">${facts.filter(Boolean).join(' · ')}</p>
    </div>
    <time class="hint" datetime="${new Date(at).toISOString()}">${dateOf(at, workspace, 'd LLL yyyy, HH:mm:ss')}</time>
  </li>`;
}
