import { digest } from '../../core/ids.ts';
import { Refusal } from '../../core/refusal.ts';
import type { Tx } from '../../store/store.ts';
import type { Row } from '../../store/tables.ts';
import { type Approval, askApproval } from '../gate/asking/approvals.ts';
import type { Caller, Finished } from '../gate/call.ts';
import { recordEvent } from '../gate/events.ts';
import { lockWorkspace } from '../workspaces.ts';

// A restore suspends every API token, since any may have been revoked after the backup. A token's next use asks its owner.

/** Names the approval. It is no tool that anybody can call. */
export const CONFIRM_TOKEN = 'token_confirm';

/** Returns what the token's holder is told. While an approval for the token lasts, no other is made. */
export async function askToConfirm(
  tx: Tx,
  caller: Caller,
  { id, label, created_at }: Pick<Row<'api_tokens'>, 'id' | 'label' | 'created_at'>,
): Promise<Refusal> {
  const { actor, conversation } = caller;
  await askApproval(tx, caller, {
    fingerprint: digest(`${CONFIRM_TOKEN} ${id}`),
    subject: { kind: 'own', actor, conversation, tool: CONFIRM_TOKEN, params: id },
    question: {
      app: 'your connections',
      tool: CONFIRM_TOKEN,
      summary: 'Let this API token work again',
      details: [
        { name: 'token', value: `${label} (${id})` },
        { name: 'made', value: new Date(created_at).toISOString().slice(0, 10) },
      ],
      asker: actor,
      caution: 'I was restored from older data, so I can’t tell whether it has been revoked since. If it was, say no.',
    },
  });
  return new Refusal(
    'not_signed_in',
    'The token is suspended, because the bot was restored. Its owner has been asked in chat, and it works again once they say yes.',
  );
}

export async function confirmToken(tx: Tx, { workspace, subject }: Approval, id: string): Promise<Finished> {
  await lockWorkspace(tx, workspace);
  const confirmed = await tx.db
    .updateTable('api_tokens')
    .set({ suspended_at: null })
    .where('id', '=', id)
    .where('workspace', '=', workspace)
    .returning('id')
    .executeTakeFirst();
  if (!confirmed) return { kind: 'failed', code: 'not_signed_in', message: 'The token has been revoked meanwhile.' };
  await recordEvent(tx, { workspace, actor: subject.actor, tool: subject.actor, decision: 'token_confirmed' });
  return { kind: 'ok', data: confirmed, visibility: 'private' };
}
