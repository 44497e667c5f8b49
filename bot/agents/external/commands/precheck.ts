import { LRUCache } from 'lru-cache';
import * as z from 'zod';
import { slugFor } from '../../../../core/cards.ts';
import { handoffNamed } from '../../../state/handoffs.ts';
import { openTask } from '../../../state/tasks.ts';
import { MOST_APPS } from '../../../state/waits.ts';
import { findRoomKind, standingOfFile } from '../dropped.ts';
import { requestOf } from '../hand-off.ts';
import { TASK_NAME } from '../task-file.ts';
import { type KnownApp, WorkspaceApps } from './apps.ts';
import { type AgentCommand, command, type Invocation } from './command.ts';

interface Seen {
  key: string;
  text: string;
  kind: 'dm' | 'room';
  /** What to do about apps that are missing. */
  advice(slugs: string): string;
}

const NO_CARD = 'no card for this task: say in text that the app is not connected';

/** Advice for a coding agent as each of its runs first touches a task. It is only advice, so a restart may repeat it. */
export function precheck(): AgentCommand {
  const told = new LRUCache<string, true>({ max: 10_000 });
  return command({
    like: 'connection_search',
    input: z.object({
      task: z.string().regex(TASK_NAME),
      event: z.string().min(1).max(100),
      run: z.string().max(200).optional(),
    }),
    async run(invocation, { task, event, run }) {
      const seen = await seenOf(invocation, task);
      if (!seen || told.has(`${seen.key} ${event} ${run}`)) return { yes: true, output: null };
      told.set(`${seen.key} ${event} ${run}`, true);
      const { sure, guessed } = (await WorkspaceApps.of(invocation)).meant(seen.text);
      const apps = sure.filter(({ spec }) => !spec.coming_soon);
      const slugs = (some: KnownApp[]): string[] => some.map(({ name }) => slugFor(name));
      const lacking = (some: KnownApp[]): string[] =>
        slugs(some.filter(({ connected, spec }) => !connected && !spec.prefer_skill && !spec.coming_soon));
      const [missing, possible] = [lacking(apps), lacking(guessed)];
      const guess =
        possible.length > 0 ? `. Only a guess: it may need ${possible.join(' or ')}. If so: ${seen.advice('SLUG')}` : '';
      const skills = apps.flatMap(({ connected, spec }) =>
        connected || !spec.prefer_skill ? [] : `the ${spec.prefer_skill} skill`,
      );
      const parts = [
        `needs_connect=${missing.join(',') || 'none'}`,
        `connected=${slugs(apps.filter(({ connected }) => connected)).join(',') || 'none'}`,
        `room_kind=${seen.kind}`,
        `reply_to=${seen.kind}`,
        `run: ${missing.length > 0 ? seen.advice(missing.slice(0, MOST_APPS).join(' ')) : (skills.join(', ') || 'the request as it stands') + guess}`,
      ];
      const additionalContext = `connect-apps precheck: ${parts.join('; ')}`;
      return { yes: true, output: { hookSpecificOutput: { hookEventName: event, additionalContext } } };
    },
  });
}

async function seenOf({ context, workspace, poller }: Invocation, name: string): Promise<Seen | undefined> {
  const { db } = context.store;
  const handoff = await handoffNamed(db, workspace.owner, name);
  if (!handoff || handoff.kind === 'dropped') {
    const file = await poller?.taskFile(workspace.owner, name);
    if (typeof file !== 'object' || !['ours_to_answer', 'bridged'].includes(standingOfFile(name, file, workspace.owner)))
      return undefined;
    const key = `${workspace.id} ${name} ${file.headers.get('timestamp')}`;
    const text = file.text.slice(0, context.settings.limits.message_characters);
    return { key, text, kind: await findRoomKind(db, file, workspace.owner), advice: () => NO_CARD };
  }
  const task = handoff.workspace === workspace.id ? await openTask(db, handoff.task) : undefined;
  if (!task) return undefined;
  const where = `--room ${quoted(task.room)} --reply-to ${quoted(task.source_message_id ?? '')} --task ${name}`;
  const flags = `--owner-from-task${task.channel_kind === 'room' ? ' --private' : ''} --request-file tasks/${name}.txt`;
  const advice = (slugs: string): string =>
    handoff.wait ? 'the request as it stands' : `connect-bot card ${slugs} ${where} ${flags}`;
  return { key: String(handoff.id), text: requestOf(task), kind: task.channel_kind, advice };
}

/** One word to a POSIX shell. Ids come from other homeservers, and may hold anything. */
function quoted(text: string): string {
  return `'${text.replaceAll("'", "'\\''")}'`;
}
