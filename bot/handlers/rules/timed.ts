import { brief } from '../../../actions/briefing.ts';
import { link, paragraphs, quotation } from '../../../actions/layout.ts';
import type { Memory } from '../../../actions/memory.ts';
import type { Done } from '../../../actions/perform.ts';
import { answeredChoice, performChoice } from '../../../actions/perform-choice.ts';
import { dueLabel, repeats } from '../../../actions/time/schedule.ts';
import { type Work, zonesOf } from '../../../connections/rules/rule.ts';
import { MINUTE } from '../../../core/clock.ts';
import { md } from '../../../core/text/markdown.ts';
import type { Occasion, Result } from './result.ts';

// The rules that do something at a time.

const LATE_AFTER = 2 * MINUTE;

function lateLine({ due, now, workspace }: Occasion): string | undefined {
  return now - due > LATE_AFTER ? md`This is late: it was due ${dueLabel(due, now, zonesOf(workspace))}.` : undefined;
}

export function remind(occasion: Occasion, { text, quote, url, item }: Work & { kind: 'reminder' }): Result {
  const { number, schedule } = occasion.rule;
  const ways = `Say “snooze 10 minutes” to hear of it again${repeats(schedule) ? `, or “end rule ${number}” to stop these` : ''}.`;
  const markdown = paragraphs(
    md`⏰ **Reminder:** ${text}`,
    quote && quotation(quote),
    url && link('Go to the message', url),
    lateLine(occasion),
    ways,
  );
  return {
    kind: 'ran',
    news: { markdown, private: true, memory: item && { choices: [], items: [], focus: item, private: true } },
  };
}

export async function sendBriefing(occasion: Occasion): Promise<Result> {
  const briefing = await brief(occasion.means());
  if (briefing.kind !== 'briefing') return briefing;
  const markdown = paragraphs(lateLine(occasion), briefing.markdown);
  return briefing.failed
    ? { kind: 'failed', markdown }
    : { kind: 'ran', news: { markdown, memory: briefing.memory, private: true } };
}

export async function makeRequest(occasion: Occasion, work: Work): Promise<Result> {
  const { rule, due, workspace } = occasion;
  // However late "at 11pm show me tomorrow" runs, it is about the same day.
  const asked = repeats(rule.schedule) ? undefined : { sentAt: due, timezone: zonesOf(workspace)(due) };
  const means = occasion.means(work.kind === 'write' ? work.moment : asked);
  const memory: Memory = { choices: [], items: [], private: true };
  const answers: Done[] = [];
  for (const [turn, choice] of work.choices.entries()) {
    const ran = await performChoice(choice, means, turn, memory.items.length + 1);
    if (ran.kind !== 'done') return ran;
    answers.push(ran);
    memory.items.push(...ran.items);
    memory.choices.push(answeredChoice(choice, means, ran));
    memory.focus = ran.focus ?? (memory.items.length === 1 ? ran.items[0] : undefined);
  }
  const news = {
    markdown: paragraphs(lateLine(occasion), ...answers.map(({ markdown }) => markdown)),
    files: answers.flatMap(({ files = [] }) => files),
    memory,
    private: occasion.calls.isPrivate || answers.some((answer) => answer.private),
  };
  return { kind: 'ran', news, undo: answers[0]?.undo };
}
