import { brief, briefingChoices } from '../../actions/briefing.ts';
import type { Choice } from '../../actions/memory.ts';
import type { Done } from '../../actions/perform.ts';
import { findChosen, type Means, performChoice } from '../../actions/perform-choice.ts';
import { type Content, type Item, isSource, isTime } from '../../actions/slots.ts';
import { type ReadChat, supplierOf } from '../../actions/sources.ts';
import { isFailure, type Stop } from '../../actions/stop.ts';
import type { Moment } from '../../actions/time/span.ts';
import { randomId } from '../../core/ids.ts';
import { clipped } from '../../core/text/plain.ts';
import { ownAccounts } from '../accounts/accounts.ts';
import type { ToolContext } from '../builtin-tools/builtin-tool.ts';
import { closeJournal } from '../gate/journal.ts';
import { writeOf } from '../gate/pass.ts';
import { RuleCalls } from './calls.ts';
import { titleOf } from './draft.ts';
import type { Draft, Watched, Work } from './rule.ts';
import { lookForNews, TOO_LONG } from './watch.ts';

/** With `wanted`, the draft needs the owner's approval. A stop names the choice that it is about. */
export type Rehearsed = { kind: 'draft'; draft: Draft } | (Stop & { choice?: number });

type Tried = Partial<Draft> | (Stop & { choice?: number });

const NOT_PUBLIC =
  'I post in a shared room only what comes from public tools, and that does not. `!public TOOL` makes a tool public. Or ask again without “here”, and I’ll send it to you alone.';

const failed = (markdown: string): Stop => ({ kind: 'failed', markdown });

/**
 * Runs the rule once, up to its first write, which is not sent. So its questions come while the owner is there, its card shows
 * the very request, and a watch starts from what is there now.
 */
export async function rehearse(
  { connections, caller }: ToolContext,
  draft: Draft,
  moment: Moment,
  chat?: ReadChat,
): Promise<Rehearsed> {
  const { store } = connections;
  if (draft.work.kind === 'reminder' || draft.work.kind === 'model') return { kind: 'draft', draft };
  const request = { id: randomId(), step: 0, write: writeOf(store, caller) };
  const standing = { ...draft.granted, writes: [] };
  const own = { ...caller, isInChat: undefined, request, standing };
  const calls = new RuleCalls(connections, own, await ownAccounts(store.db, caller.workspace));
  const work = await withChatRead(draft.work, calls.meansAt(moment), chat);
  if (isFailure(work)) return work;
  const tried = await attempt(work, calls.meansAt(moment), store.clock.now()).finally(() =>
    store.write((tx) => closeJournal(tx, request.id)),
  );
  const { wanted = null } = calls;
  if (wanted?.standing.writes.length) {
    if (work.kind !== 'write') return failed('That would change something, and I change nothing again and again by myself.');
    const values = wanted.question.details.slice(0, 2).map(({ value }) => clipped(value, 80));
    return { kind: 'draft', draft: { ...draft, work, wanted, title: `${wanted.question.summary}: ${values.join(', ')}` } };
  }
  if (wanted) return { kind: 'draft', draft: { ...draft, work, wanted } };
  if ('kind' in tried) return tried;
  return draft.room && calls.isPrivate ? failed(NOT_PUBLIC) : { kind: 'draft', draft: { ...draft, work, wanted, ...tried } };
}

async function attempt(work: Work, means: Means, now: number): Promise<Tried> {
  const watched = { at: now, known: [], held: [] };
  if (work.kind === 'briefing') {
    const briefing = await brief(means);
    return briefing.kind === 'briefing' && briefingChoices(means).length === 0 ? failed(briefing.markdown) : {};
  }
  if (work.kind === 'watch') {
    const look = await lookForNews(work.choices, means, watched, now);
    if (look.kind !== 'look') return look;
    if (look.watched.unfinished) return failed(TOO_LONG);
    const named = { ...work, subject: look.subject };
    return { work: named, watched: look.watched, ...(look.subject && { title: titleOf(named, '') }) };
  }
  const answers: Done[] = [];
  for (const [turn, choice] of work.choices.entries()) {
    const ran = await performChoice(choice, means, turn);
    if (ran.kind !== 'done') return { ...ran, choice: turn };
    answers.push(ran);
  }
  const [choice, answer] = [work.choices[0] as Choice, answers[0] as Done];
  const { slots = {}, lists } = findChosen(means.actions, choice)?.action ?? {};
  // It found that there was nothing to change, and says why.
  if (work.kind === 'write') return failed(answer.markdown);
  if (work.kind === 'read') {
    const isDated = Object.entries(slots).some(([name, slot]) => isTime(slot) && choice.values[name]);
    const subjects = answers.flatMap(({ subject }) => subject ?? []);
    return isDated || subjects.length < answers.length ? {} : { title: `Show ${[...new Set(subjects)].join(', and ')}` };
  }
  if (work.kind === 'before' && lists && !answer.focus) return { watched };

  return pin(work, answer, means, watched);
}

/** Ties the rule to the one thing that its request has found. */
async function pin(work: Work, { focus, items, markdown }: Done, means: Means, watched: Watched): Promise<Tried> {
  const [item, other] = focus ? [focus] : items;
  const [action, slot = ''] = item ? supplierOf(means.actions, item) : [];
  if (!item || !action) return failed(markdown);
  const pointing = (each: Item): Choice['values'] => ({ [slot]: action.slots[slot]?.many ? [each] : each });
  if (other || !focus) {
    const options = items.map((each) => ({ label: each.label, values: pointing(each) }));
    const canPick = work.choices[0]?.action === action.id;
    return canPick
      ? { kind: 'question', question: 'Which one?', options, choice: 0 }
      : failed('That is not one thing. Please name it.');
  }
  const choice = { action: action.id, app: item.app, account: item.account, values: pointing(item) };
  const shown = await performChoice(choice, means, work.choices.length);
  if (shown.kind !== 'done') return shown;
  const { facts, at = 0, until = Infinity } = shown.thing ?? {};
  if ((work.kind === 'before' ? at : until) <= watched.at) return failed('That has passed.');
  const pinned = { ...work, choices: [choice] };
  return { work: pinned, title: titleOf(pinned, item.label), watched: { ...watched, facts } };
}

/** A rule outlives the message that "this" meant, so it takes that one's text or file along. */
async function withChatRead(
  work: Work,
  { actions }: Means,
  chat: ReadChat | undefined,
): Promise<Work | (Stop & { kind: 'failed' })> {
  const choices = structuredClone(work.choices);
  for (const choice of choices) {
    for (const [name, source] of Object.entries(choice.values)) {
      if (!isSource(source) || !source.chat) continue;
      const content = await chat?.(findChosen(actions, choice)?.action.slots[name]?.wants ?? 'text');
      if (isFailure(content)) return content;
      choice.values[name] = { source: source.source, content: content as Content | undefined, chat: content ? undefined : true };
    }
  }
  return { ...work, choices };
}
