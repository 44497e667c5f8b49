import { html } from 'hono/html';
import type { Integration } from '../../connections/settings.ts';
import type { Tool } from '../../connections/toolsets/tools.ts';
import { digest } from '../../core/ids.ts';
import type { Html } from '../layout.ts';
import { badge, counted } from './frame.ts';
import type { ChangeForm } from './tool-forms.ts';

/** Of one app. A longer list is folded. */
const MOST_UNFOLDED = 12;

const WORDING: Partial<Record<ChangeForm['to'], { question(tools: string): string; meaning: string; yes: string }>> = {
  ask: {
    question: (tools) => `Set ${tools} to Ask?`,
    meaning: 'Each can then run whenever you approve it in chat.',
    yes: 'Set to Ask',
  },
  allow: {
    question: (tools) => `Allow ${tools}?`,
    meaning: 'Each can then run without asking you.',
    yes: 'Allow them',
  },
  public: {
    question: (tools) => `Make ${tools} public?`,
    meaning: 'Everyone in a shared room can then read what each answers there.',
    yes: 'Make public',
  },
};

/** Stands for exactly these tools, so that a yes covers none that has come since the question. */
export function coverageOf(tools: readonly Tool[]): string {
  return digest(tools.map(({ name, operation }) => `${name} ${operation.effect}`).join());
}

interface Widening {
  form: ChangeForm;
  tools: readonly Tool[];
  integrations: readonly Integration[];
  /** The list that the change was made in, which both answers lead back to. */
  back: string;
}

/** Asks before a change gives many tools more access, and names them, app by app. */
export function wideningQuestion({ form, tools, integrations, back }: Widening): Html {
  const wording = WORDING[form.to];
  const fields = [
    ['to', form.to],
    ['every', form.every ?? ''],
    ['confirmed', coverageOf(tools)],
    ...form.tool.map((name) => ['tool', name]),
  ];
  const apps = integrations.map(({ connection, label }) => {
    const own = tools.filter((tool) => tool.connection.id === connection.id);
    return own.length > 0 && appRow(label, own);
  });
  return html`<section>
    <header>
      <h2 id="question" tabindex="-1">${wording?.question(counted(tools.length, 'tool'))}</h2>
      <p class="muted">${wording?.meaning}</p>
    </header>
    <div class="card rows">${apps}</div>
    <form class="actions" method="post" action="${back}">
      ${fields.map(([name, value]) => html`<input type="hidden" name="${name}" value="${value}">`)}
      <a class="button" href="${back}">Cancel</a><button class="danger">${wording?.yes}</button>
    </form>
  </section>`;
}

function appRow(label: string, tools: readonly Tool[]): Html {
  const writes = tools.filter(({ operation }) => operation.effect === 'write').length;
  const counts = [tools.length > writes && counted(tools.length - writes, 'read'), writes > 0 && counted(writes, 'write')];
  const items = tools.map(
    ({ name, operation: { summary, effect } }) =>
      html`<li>${summary || name} ${effect === 'write' && badge('Writes')} <code class="hint">${name}</code></li>`,
  );
  return html`<details class="covered" ${tools.length <= MOST_UNFOLDED && 'open'}>
    <summary><strong>${label}</strong> <span class="muted">${counts.filter(Boolean).join(', ')}</span></summary>
    <ul>${items}</ul>
  </details>`;
}
