import { type Context, Hono } from 'hono';
import { html } from 'hono/html';
import * as z from 'zod';
import type { Connections } from '../../connections/connections.ts';
import { endRule, pauseRule, resumeRule, retimeRule } from '../../connections/rules/manage.ts';
import { quietSentence, setQuietHours } from '../../connections/rules/quiet-hours.ts';
import { listRules, type Rule, ruleById, zonesOf } from '../../connections/rules/rule.ts';
import { lastRunOf, stateOf } from '../../connections/rules/wording.ts';
import { lockWorkspace, type Workspace } from '../../connections/workspaces.ts';
import { Refusal } from '../../core/refusal.ts';
import { formOf } from '../guard.ts';
import type { Html } from '../layout.ts';
import { action, badge, type Signed, settingsPage } from './frame.ts';

const HERE = '/settings/rules';
const formSchema = z.object({ id: z.string().default(''), words: z.string().trim().max(200).default('') });

type Tx = Parameters<typeof endRule>[0];
type Change = (tx: Tx, workspace: Workspace, rule: Rule, words: string) => Promise<Rule | undefined>;

const CHANGES: Record<string, Change> = {
  pause: (tx, _, rule) => pauseRule(tx, rule),
  resume: resumeRule,
  retime: retimeRule,
  end: async (tx, _, rule) => void (await endRule(tx, rule)),
};

export function ruleRoutes(store: Connections['store']): Hono<Signed> {
  /** What is refused is said on the page, where the form still is. */
  const changing = async (c: Context<Signed>, work: (tx: Tx, workspace: Workspace) => Promise<string>): Promise<Response> => {
    try {
      return c.var.done(
        HERE,
        await store.write(async (tx) => work(tx, (await lockWorkspace(tx, c.var.workspace.id)) as Workspace)),
      );
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      return c.var.done(HERE, error.message, 'caution');
    }
  };
  return new Hono<Signed>()
    .get('/', async (c) => {
      const { workspace } = c.var;
      const rows = (await listRules(store.db, workspace.id)).map((rule) => rowOf(rule, workspace, store.clock.now()));
      const none = html`<p class="empty">There are none. Ask the bot in chat, as in “remind me in 20 minutes to call Kim”.</p>`;
      const content = html`<section>${rows.length > 0 ? html`<ul class="card rows">${rows}</ul>` : none}</section>${quietHours(workspace)}`;
      return settingsPage(
        c,
        'Rules',
        'What the bot does by itself: reminders, requests for later, watches and briefings.',
        content,
      );
    })
    .post('/quiet', async (c) => {
      const { words } = await formOf(c, formSchema);
      return changing(c, async (tx, workspace) => quietSentence(await setQuietHours(tx, workspace, words)));
    })
    .post('/:change{pause|resume|retime|end}', async (c) => {
      const { id, words } = await formOf(c, formSchema);
      return changing(c, async (tx, workspace) => {
        const rule = await ruleById(tx.db, id);
        if (rule?.workspace !== workspace.id || rule.ended_at !== null) return 'That rule has ended.';
        const changed = await CHANGES[c.req.param('change')]?.(tx, workspace, rule, words);
        const card = changed?.paused === 'approval' ? ' Its card is in your chat.' : '';
        return `Rule ${rule.number}: ${changed ? stateOf(changed, tx.now, zonesOf(workspace)) : 'Ended.'}${card}`;
      });
    });
}

function rowOf(rule: Rule, workspace: Workspace, now: number): Html {
  const { id, number, title, paused, work } = rule;
  const zoneAt = zonesOf(workspace);
  const button = (words: string, style?: string): Html =>
    action(words, { path: `${HERE}/${words.toLowerCase()}`, values: { id }, label: `${words} rule ${number}`, style });
  const isLive = rule.ended_at === null;
  const retime = html`<form class="search" method="post" action="${HERE}/retime">
    <input type="hidden" name="id" value="${id}">
    <input name="words" required maxlength="200" placeholder="Another time" aria-label="Another time for rule ${number}, such as “at 9am”" autocapitalize="off">
    <button aria-label="Change the time of rule ${number}">Change</button>
  </form>`;
  return html`<li class="row">
    <div>
      <strong>Rule ${number}:</strong> ${title} ${paused && badge('Paused', 'caution')} ${rule.room && badge('Posts in a room')}
      <p class="hint">${stateOf(rule, now, zoneAt)}</p>
      <p class="hint">${lastRunOf(rule, now, zoneAt)}</p>
    </div>
    ${isLive && work.kind !== 'before' && retime}
    ${isLive && html`<div class="actions">${button(paused ? 'Resume' : 'Pause')}${button('End', 'danger')}</div>`}
  </li>`;
}

function quietHours(workspace: Workspace): Html {
  return html`<section>
    <header><h2><label for="quiet">Quiet hours</label></h2><p class="muted">${quietSentence(workspace)}</p></header>
    <form class="search" method="post" action="${HERE}/quiet">
      <input id="quiet" name="words" value="${workspace.quiet_hours}" maxlength="200" placeholder="10pm to 7am" autocapitalize="off"><button>Save</button>
    </form>
  </section>`;
}
