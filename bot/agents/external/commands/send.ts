import * as z from 'zod';
import { lockWorkspace } from '../../../../connections/workspaces.ts';
import { Refusal } from '../../../../core/refusal.ts';
import type { Db } from '../../../../store/store.ts';
import { rowByKey } from '../../../outbox/outbox.ts';
import { liveHandoffs, type Placed, placedHandoffs } from '../../../state/handoffs.ts';
import { roomById } from '../../../state/rooms.ts';
import { deliver, type Fate } from '../answer.ts';
import { takeFiles } from '../attachments.ts';
import { MOST_FILE_BYTES } from '../folder.ts';
import { withoutMarkers } from '../markers.ts';
import type { Invocation } from './command.ts';

const id = z.string().trim().min(1).max(300);

export const sendInput = z.object({
  room: id.describe("The task's room, or the owner's DM."),
  body: z.string().trim().min(1).max(MOST_FILE_BYTES).describe('The whole answer, in Markdown.'),
  extra_content: z.record(z.string(), z.unknown()).optional().describe('Never posted: cards are the bot’s own.'),
  reply_to: id.optional().describe("The task's source_message_id."),
  operation_id: id.describe('"<task id>:answer", or for a resume "<wait id>:answer".'),
});

type Input = z.infer<typeof sendInput>;

interface Sent {
  ok: true;
  operation_id: string;
  /** `already` where this operation has been done, and `dropped` where the request has had its ending some other way. */
  delivered: Fate | 'already';
}

const CARD_OPERATION = /:(?:connect|switch|reauth)-card(?::\d+)?$/;
const WAIT_OPERATION = /^(\d{13}-[\da-f]{8}):(answer|timeout|unverified|account)(?::(\d+))?$/;

/** `room.message.send`. Every message answers a task, so an agent cannot write to a room that has not asked. */
export async function send({ context, workspace, poller }: Invocation, input: Input): Promise<Sent> {
  const { room, body, operation_id } = input;
  const toDm = (await roomById(context.store.db, room))?.dm_of === workspace.owner;
  const marked = withoutMarkers(body);
  const holder = marked.paths.length > 0 ? await answered(context.store.db, workspace, input, toDm) : undefined;
  const words =
    holder && poller
      ? await context.connections.files.inTurn(workspace.id, () =>
          takeFiles(context, poller.folder(workspace.owner), holder, marked),
        )
      : { ...marked, files: [] };
  return context.store.write(async (tx): Promise<Sent> => {
    await lockWorkspace(tx, workspace.id);
    const sent = (delivered: Sent['delivered']): Sent => ({ ok: true, operation_id, delivered });
    if (
      CARD_OPERATION.test(operation_id) ||
      Object.keys(input.extra_content ?? {}).some((key) => /^space\.ag2\.(connector|card)$/.test(key))
    ) {
      if ((await rowByKey(tx.db, operation_id))?.user_id === workspace.owner) return sent('already');
      throw new Refusal('invalid', 'The bot posts cards itself. Ask for one with "connect-bot card".');
    }
    const handoff = await answered(tx.db, workspace, input, toDm);
    if (!handoff || (handoff.room !== room && !toDm)) {
      throw new Refusal('not_owner_task', 'This workspace has no task in that room that this message could answer.');
    }
    if (handoff.operation === operation_id) return sent('already');
    const isNote = (WAIT_OPERATION.exec(operation_id)?.[2] ?? 'answer') !== 'answer';
    const reach = isNote ? 'unseen' : toDm ? 'private' : words.reach;
    return sent(await deliver(tx, context, handoff, { ...words, reach, operation: operation_id }));
  });
}

/** The handoff that a message is for: by what it replies to, else by its operation id, else the only one that it can be. */
async function answered(db: Db, workspace: Invocation['workspace'], input: Input, toDm: boolean): Promise<Placed | undefined> {
  const { reply_to, operation_id, room } = input;
  const ours = placedHandoffs(db).where('handoffs.workspace', '=', workspace.id).orderBy('handoffs.id', 'desc');
  const [, wait, , number] = WAIT_OPERATION.exec(operation_id) ?? [];
  const name = wait ? `task-connect-${wait}${number ? `-${number}` : ''}` : (operation_id.split(':')[0] ?? '');
  const named = await ours.where('name', '=', name).executeTakeFirst();
  const replied = reply_to ? await ours.where('source_message_id', '=', reply_to).executeTakeFirst() : undefined;
  // A request and its resume share a message, and what is said under the first is not the second's answer.
  const found = named && (!replied || replied.task === named.task) ? named : replied;
  if (found || wait || name.startsWith('task-')) return found;
  const repeated = await ours.where('operation', '=', operation_id).executeTakeFirst();
  if (repeated || reply_to) return repeated;

  const live = (await liveHandoffs(db, workspace.owner)).filter(
    (each) => each.workspace === workspace.id && each.kind !== 'claim',
  );
  const here = live.filter((each) => each.room === room);
  const [only, other] = here.length > 0 || !toDm ? here : live;
  if (other) throw new Refusal('invalid', 'More than one task is open there. Say which this answers with reply_to.');
  return only;
}
