import { codeSpan, md } from '../core/text/markdown.ts';
import type { Pause } from './calls.ts';
import { paragraphs } from './layout.ts';
import type { Choice, Memory } from './memory.ts';
import { answeredChoice, findChosen, type Means, performChoice } from './perform-choice.ts';
import type { Values } from './slots.ts';

export interface Briefing {
  kind: 'briefing';
  markdown: string;
  memory: Memory;
  /** None of its parts could be read. */
  failed: boolean;
}

/** Each is asked of every account that can answer it. */
const PARTS: [action: string, values: Values][] = [
  ['calendar_list', { when: { text: 'today' } }],
  ['mail_list', { unread: 'unread' }],
  ['tracker_list', { whose: 'assigned' }],
  ['tracker_list', { whose: 'review' }],
];

const NOTHING_CONNECTED =
  'A briefing draws on your calendar, your mail and your issues, and none of those is connected. `!apps` lists what I know.';

export function briefingChoices({ actions, accounts }: Pick<Means, 'actions' | 'accounts'>): Choice[] {
  return PARTS.flatMap(([id, values]) => {
    const action = actions.find((each) => each.id === id);
    const able = accounts.filter(({ app }) => action?.offers.some((offer) => offer.app.name === app && offer.fits(values)));
    const choices = able.map(({ app, id: account }) => ({ action: id, app, account, values, everywhere: action?.merges }));
    return action?.merges ? choices.slice(0, 1) : choices;
  });
}

/** Today's events, new mail, and the issues and reviews that wait. A part that cannot be read is named, and the rest is given. */
export async function brief(means: Means): Promise<Briefing | (Pause & { kind: 'needs_approval' })> {
  const memory: Memory = { choices: [], items: [], private: true };
  const sections = new Map<string, string[]>();
  const choices = briefingChoices(means);
  for (const [turn, choice] of choices.entries()) {
    const label = findChosen(means.actions, choice)?.offer.app.spec.label ?? choice.app;
    const own = means.accounts.filter(({ app }) => app === choice.app);
    const account = own.length > 1 ? ` (${own.find(({ id }) => id === choice.account)?.label})` : '';
    const heading = choice.everywhere ? 'Calendar' : label + account;
    const ran = await performChoice(choice, means, turn, memory.items.length + 1);
    if (ran.kind === 'needs_approval') return ran;
    if (ran.kind === 'done') {
      memory.items.push(...ran.items);
      memory.choices.push(answeredChoice(choice, means, ran));
    }
    const said =
      ran.kind === 'done'
        ? ran.markdown
        : ran.kind === 'failed'
          ? `This part is missing. ${ran.markdown}`
          : `${md`This part is missing, since ${label} wants a new sign-in.`} Send ${codeSpan(`!connect ${choice.app}`)}.`;
    sections.set(heading, [...new Set([...(sections.get(heading) ?? []), said])]);
  }
  const markdown = paragraphs(...[...sections].flatMap(([heading, parts]) => [md`### ${heading}`, ...parts]));
  return { kind: 'briefing', markdown: markdown || NOTHING_CONNECTED, memory, failed: memory.choices.length === 0 };
}
