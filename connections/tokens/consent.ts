import { digest } from '../../core/ids.ts';
import type { Db, Tx } from '../../store/store.ts';
import { type Approval, approvalById, askApproval } from '../gate/asking/approvals.ts';
import type { Session } from '../sign-in/sessions.ts';
import { lockWorkspace, type Workspace } from '../workspaces.ts';
import type { AuthorizationRequest } from './authorization-request.ts';
import { beginGrant } from './grants.ts';
import type { TokenLimits } from './limits.ts';

// A client's sign-in is an approval like any other, so only the owner's proven yes settles it. Its code goes to the browser that asked.

/** Names the approval. It is no tool that anybody can call. */
export const CONFIRM_CLIENT = 'client_sign_in';

interface Asked {
  request: AuthorizationRequest;
  limits?: TokenLimits;
  /** The id of the browser's session. */
  session: string;
  /** The code has been given out. */
  used?: true;
}

export type Consent = Asked & { approval: Approval };

interface Wish extends Pick<Asked, 'request' | 'limits'> {
  /** The limits, in words. */
  access: string;
}

/** Returns the approval's id. The same wish from the same browser gets the same card. */
export function askConsent(tx: Tx, workspace: Workspace, session: Session, { request, limits, access }: Wish): Promise<string> {
  const { client, redirect } = request;
  const params: Asked = { request, limits, session: session.id };
  const who = { actor: workspace.owner, conversation: CONFIRM_CLIENT };
  return askApproval(
    tx,
    { ...who, workspace: workspace.id, tier: 'owner' },
    {
      fingerprint: digest(JSON.stringify([CONFIRM_CLIENT, params])),
      subject: { ...who, kind: 'own', tool: CONFIRM_CLIENT, params },
      question: {
        app: 'your connections',
        tool: CONFIRM_CLIENT,
        plain: true,
        summary: 'Let an MCP client use your apps',
        opening:
          'An MCP client asks to sign in as you. Its name is its own claim, which I can’t check. Say yes only if you have just started this yourself, in that client.',
        details: [
          { name: 'calls itself', value: client.name },
          { name: 'redirects to', value: redirect },
          ...(client.publisher ? [{ name: 'described by', value: client.publisher }] : []),
          { name: 'access', value: access },
          { name: 'asked in', value: session.browser },
        ],
      },
    },
  );
}

/** Nothing for any browser but the one that asked. */
export async function findConsent(db: Db, id: string, session: Session): Promise<Consent | undefined> {
  const approval = await approvalById(db, id);
  if (approval?.subject.kind !== 'own' || approval.subject.tool !== CONFIRM_CLIENT) return undefined;
  const asked = approval.subject.params as Asked | null;
  return asked?.session === session.id ? { ...asked, approval } : undefined;
}

export function stateOf({ approval: { state, deadline_at }, used }: Consent, now: number): Approval['state'] | 'used' {
  if (used) return 'used';
  return (state === 'open' || state === 'approved') && deadline_at <= now ? 'lapsed' : state;
}

/** Gives an approved consent's authorization code, once. */
export async function takeCode(tx: Tx, { approval }: Consent, session: Session, resource: string): Promise<string | undefined> {
  const workspace = await lockWorkspace(tx, approval.workspace);
  const consent = await findConsent(tx.db, approval.id, session);
  if (workspace?.retired_at !== null || !consent || stateOf(consent, tx.now) !== 'approved') return undefined;
  const { request, limits } = consent;
  const params: Asked = { request, limits, session: session.id, used: true };
  await tx.db
    .updateTable('approvals')
    .set({ subject: JSON.stringify({ ...approval.subject, params }) })
    .where('id', '=', approval.id)
    .execute();
  const { client, redirect, challenge } = request;
  const grant = { workspace: workspace.id, label: client.name, client: client.id, redirect, challenge, resource, limits };
  return beginGrant(tx, grant, workspace.owner);
}
