import type { JobOf } from '../../../core/jobs.ts';
import { codeSpan } from '../../../core/text/markdown.ts';
import { abridged } from '../../../core/text/plain.ts';
import type { Tx } from '../../../store/store.ts';
import { tell } from '../../outbox/tell.ts';
import type { Context } from '../context.ts';

const MOST_LISTED = 20;

export async function onToolsWidened(tx: Tx, _context: Context, { owner, tools }: JobOf<'tools_widened'>): Promise<void> {
  const lines = tools.map(({ name, impact, level }) => {
    return `- ${codeSpan(name)} can now ${impact === 'destructive' ? 'delete or overwrite' : 'change'} things. It is at **${level}**.`;
  });
  const markdown = [
    `${tools.length === 1 ? 'A tool does' : 'Some tools do'} more than when you chose a level:`,
    abridged(lines, MOST_LISTED, ', which Settings lists under Events.').join('\n'),
    'Such a tool gets no higher level than the app’s other writes. `!level TOOL LEVEL` sets another.',
  ].join('\n\n');
  await tell(tx, owner, markdown);
}
