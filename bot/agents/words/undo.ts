import { md } from '../../../core/text/markdown.ts';
import type { AgentTools } from '../../handlers/responder.ts';
import type { Verdict } from './plan.ts';
import type { Sentence } from './reader/words.ts';

const UNDO =
  /^(?:no |wait )*(?:(?:undo|revert|reverse)(?: (?:it|that|this|(?:the |my |that )?(?:last )?(?:one|change|step|thing|write|action)|what you (?:just )?did))?|(?:take|put|change) (?:it|that) back)$/;
const LONGEST = 8;

export function isUndo({ words, from, to }: Sentence): boolean {
  return (
    to - from <= LONGEST &&
    UNDO.test(
      words
        .slice(from, to)
        .flatMap(({ key }) => key || [])
        .join(' '),
    )
  );
}

export async function undoVerdict(tools: AgentTools, labelOf: (app: string) => string): Promise<Verdict> {
  const last = await tools.lastWrite?.();
  const reply = (markdown: string): Verdict => ({ kind: 'reply', markdown, isFinal: true });
  if (!last) return reply('I have changed nothing lately, so there is nothing to undo.');
  const { app, account, undo, isMeant } = last;
  if (!isMeant)
    return reply('I can only undo my last change, and that message is about another. Say “undo” by itself for the last.');
  if (!undo) return reply(md`I can’t undo my last change in ${labelOf(app)}. Please look there.`);
  if ('cannot' in undo) return reply(md`I can’t undo that. ${undo.cannot}`);
  return { kind: 'sure', plan: { requests: [{ choices: [{ action: 'undo', app, account, values: {}, undo }] }], private: true } };
}
