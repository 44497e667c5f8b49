import { DateTime } from 'luxon';
import { resolveTime } from '../../../actions/time/resolve.ts';
import { isUnclear } from '../../../actions/time/span.ts';
import {
  endedAt,
  type Stay,
  stayAt,
  staySentence,
  staySentences,
  staysOf,
  withStay,
  zoneAt,
} from '../../../connections/stays.ts';
import { setStays, setTimezone, type Workspace, workspaceById } from '../../../connections/workspaces.ts';
import { Refusal } from '../../../core/refusal.ts';
import { md } from '../../../core/text/markdown.ts';
import type { Tx } from '../../../store/store.ts';
import type { Reply } from '../reply.ts';
import type { Turn } from '../turn.ts';
import { NOT_A_COMMAND } from './command.ts';
import type { Intent } from './reading/intent.ts';
import { type SaidStay, stayIn } from './reading/stay-words.ts';

const clockIn = (zone: string, now: number): string =>
  DateTime.fromMillis(now, { zone, locale: 'en' }).toFormat("HH:mm 'on' cccc");
const zoneLine = (zone: string, now: number): string => md`Your time zone is ${zone}, where it is ${clockIn(zone, now)}.`;

/** Settings may have changed it since the turn began. */
async function reread(tx: Tx, { workspace }: Turn): Promise<Workspace> {
  return (await workspaceById(tx.db, workspace.id)) ?? workspace;
}

export function timezone(turn: Turn, { args }: Intent): Promise<void> {
  return turn.finish(async (tx) => {
    if (args)
      return { reach: 'private', markdown: zoneLine(await setTimezone(tx, turn.workspace.id, args.slice(0, 80)), tx.now) };
    const workspace = await reread(tx, turn);
    const zone = zoneAt(workspace, tx.now);
    const stays = staySentences(workspace, tx.now).map((sentence) => md`${sentence}`);
    const here = stayAt(workspace, tx.now) ? md`It is ${clockIn(zone, tx.now)} where you are.` : zoneLine(zone, tx.now);
    return { reach: 'private', markdown: [here, ...stays, 'Change it with, say, `!timezone Europe/Berlin`.'].join(' ') };
  });
}

/** "I'm in New York this week". */
export async function beginStay(turn: Turn, { args }: Intent): Promise<unknown> {
  const said = stayIn(args);
  if (!said) return NOT_A_COMMAND;
  const { sent_at } = turn.task;
  const stay = stayOf(said, sent_at);
  return turn.finish(async (tx) => {
    const before = await reread(tx, turn);
    if (!said.when && said.zone === before.timezone) return comeBack(tx, turn, before);
    const workspace = await setStays(tx, before, withStay(staysOf(before), stay, sent_at));
    const clock = stay.from <= sent_at ? ` It is ${clockIn(stay.zone, tx.now)} there.` : '';
    return { reach: 'private', markdown: md`${staySentence(workspace, stay, sent_at)}${clock}` };
  });
}

/** "I'm back". With no stay to end, an agent may know what the owner is back from. */
export async function endStay(turn: Turn): Promise<unknown> {
  if (turn.context.converses && !stayAt(turn.workspace, turn.task.sent_at)) return NOT_A_COMMAND;
  return turn.finish(async (tx) => comeBack(tx, turn, await reread(tx, turn)));
}

async function comeBack(tx: Tx, { task }: Turn, workspace: Workspace): Promise<Reply> {
  const welcome = stayAt(workspace, task.sent_at) ? 'Welcome back! ' : '';
  await setStays(tx, workspace, endedAt(staysOf(workspace), task.sent_at));
  return { reach: 'private', markdown: `${welcome}${zoneLine(workspace.timezone ?? 'UTC', tx.now)}` };
}

function stayOf({ zone, when, open }: SaidStay, sentAt: number): Stay {
  if (!when) return { zone, from: sentAt };
  const span = resolveTime({ text: when }, { sentAt, timezone: zone }, 'coming');
  if (isUnclear(span) || (!open && (span.point || +span.end <= sentAt))) {
    throw new Refusal(
      'invalid',
      `I can’t tell from “${when}” how long you’ll be there, so your time zone is as it was. Say, for one, “I’m in London until Friday”.`,
    );
  }
  return { zone, from: Math.max(sentAt, +span.start), until: open ? undefined : +span.end };
}
