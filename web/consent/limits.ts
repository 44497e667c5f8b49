import { html } from 'hono/html';
import * as z from 'zod';
import type { Integration } from '../../connections/settings.ts';
import { describeLimits, type TokenLimits } from '../../connections/tokens/limits.ts';
import { Refusal } from '../../core/refusal.ts';
import type { Html } from '../layout.ts';

// The part of a form that limits a client, on the consent page and in Settings.

export const limitsSchema = z.object({
  access: z.enum(['all', 'reads']),
  app: z.preprocess((names) => [names ?? []].flat(), z.array(z.string())),
});

export function limitFields(integrations: readonly Integration[]): Html {
  const apps = integrations.map(
    ({ connection, label }) =>
      html`<label class="choice"><input type="checkbox" name="app" value="${connection.name}"><span>${label}</span></label>`,
  );
  return html`<fieldset class="options">
      <legend>What it may do</legend>
      <label class="choice"><input type="radio" name="access" value="all" checked><span>Read and write</span></label>
      <label class="choice"><input type="radio" name="access" value="reads"><span>Only read</span></label>
      <p class="hint">Your levels hold either way, so a tool at Ask waits for your yes.</p>
    </fieldset>
    ${
      apps.length > 0 &&
      html`<fieldset class="options">
        <legend>Limit it to some apps</legend>
        ${apps}
        <p class="hint">With none ticked, it can use all your apps, and those that you connect later.</p>
      </fieldset>`
    }`;
}

/** An app that has gone is refused and not dropped, since an empty list would mean every app. */
export function limitsOf(form: z.infer<typeof limitsSchema>, integrations: readonly Integration[]): TokenLimits | undefined {
  const apps = [...new Set(form.app)];
  if (apps.some((app) => !integrations.some(({ connection }) => connection.name === app)))
    throw new Refusal('invalid', 'One of those apps is no longer connected. Go back, reload the page and choose again.');
  if (form.access === 'all' && apps.length === 0) return undefined;
  return { ...(apps.length > 0 && { apps }), ...(form.access === 'reads' && { readsOnly: true }) };
}

export function limitsInWords(limits: TokenLimits | undefined, integrations: readonly Integration[]): string {
  return describeLimits(limits, (app) => integrations.find(({ connection }) => connection.name === app)?.label ?? app);
}
