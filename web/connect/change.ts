import { html } from 'hono/html';
import type { Operation } from '../../catalog/operation.ts';
import { differencesOf } from '../../catalog/spec/differences.ts';
import { isDrafted } from '../../connections/sign-in/drafts.ts';
import { revisionOf, type ToolChanges } from '../../connections/sign-in/spec-change.ts';
import type { Step } from '../../connections/sign-in/visit.ts';
import type { Note } from '../cookies.ts';
import { banner, type Html, noteBanner, page, tile } from '../layout.ts';
import { levelRow } from './levels.ts';

const MOST_SHOWN = 8;

/** For a change that the accounts outlive, so that it takes no key. */
export function changePage(step: Step, tools: ToolChanges | undefined, path: string, note: Note | undefined): Html {
  const title = `Review ${step.stored?.spec?.label ?? step.name}’s new spec`;
  const body = html`<main class="card">
    ${noteBanner(note)}
    <header class="app">${tile(step.spec)}<div><h1>${title}</h1><p class="muted">Your sign-in and levels stay, and your key goes where it went before.</p></div></header>
    ${step.app.spec && !isDrafted(step.source) && banner('caution', html`<strong>An agent wrote this spec.</strong> Nobody has checked it.`)}
    ${digestCaution(step)}
    <form method="post" action="${path}/levels">
      <input type="hidden" name="app" value="${step.name}">
      <input type="hidden" name="revision" value="${revisionOf(step)}">
      ${differences(step, tools)}
      ${addedTools(tools)}
      <button class="primary large" type="submit">Approve</button>
    </form>
  </main>
  <footer class="fine">Signed in as ${step.owner} · <a href="/settings">Settings</a></footer>`;
  return page({ title, layout: 'narrow', body });
}

export function digestCaution({ digests }: Step): Html | undefined {
  if (!digests) return undefined;
  const [pinned, found] = [digests.pinned, digests.found].map((digest) => html`<code>${digest.slice(0, 12)}…</code>`);
  return banner(
    'caution',
    html`<strong>The API document is not the one that the spec pins.</strong> Its digest is ${found}, not ${pinned}, so it has changed or the spec is wrong. Going on approves it as it is now.`,
  );
}

export function differences(step: Step, tools: ToolChanges | undefined): Html {
  const rows = differencesOf(step.stored?.spec, step.spec).map(
    ({ part, before, after }) => html`<li><strong>${part}</strong>
      ${before !== undefined && html`<span class="muted">was <code>${before}</code></span>`}
      <span>${after === undefined ? 'removed' : html`now <code>${after}</code>`}</span></li>`,
  );
  const changed = tools?.changed.map(
    ({ before, after }) => html`${after.name}: ${outlineOf(after)}${before && `, was ${outlineOf(before)}`}`,
  );
  return html`<section class="differences">
    <h2>What differs</h2>
    <ul class="parts">${rows}</ul>
    ${toolList('Tools that change, and keep their level', changed)}
    ${toolList('Tools that go', tools?.removed.map(nameOf))}
  </section>`;
}

/** Without `tools`, they are known only after the sign-in. */
export function addedTools(tools: ToolChanges | undefined): Html | undefined {
  if (tools?.added.length === 0) return undefined;
  const row = (effect: Operation['effect'], title: string, about: string): Html | undefined => {
    const names = tools?.added.filter((operation) => operation.effect === effect).map(nameOf);
    return names?.length === 0 ? undefined : html`${levelRow(`${effect}s`, title, about, undefined)}${toolList('', names)}`;
  };
  return html`<section class="levels">
    <h2>What the bot may do with ${tools ? 'the' : 'any'} new tools</h2>
    ${row('read', 'Read', 'Look things up')}
    ${row('write', 'Write', 'Change things')}
    <p class="hint">What you leave open stays denied. The other tools stay as you set them.</p>
  </section>`;
}

function toolList(heading: string, lines: (Html | string)[] = []): Html | undefined {
  if (lines.length === 0) return undefined;
  const list = (some: (Html | string)[]): Html => html`<ul class="hint tools">${some.map((line) => html`<li>${line}</li>`)}</ul>`;
  const rest = lines.slice(MOST_SHOWN);
  return html`${heading && html`<h3>${heading}</h3>`}${list(lines.slice(0, MOST_SHOWN))}
    ${rest.length > 0 && html`<details><summary class="hint">${rest.length} more</summary>${list(rest)}</details>`}`;
}

function nameOf({ name, summary }: Operation): string {
  return summary ? `${name}: ${summary}` : name;
}

function outlineOf({ method, path = '', effect, inputs }: Operation): string {
  return `${method} ${path} (a ${effect}${inputs ? `, with ${inputs}` : ''})`;
}
