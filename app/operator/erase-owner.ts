import { CARDS_TOPIC, cardsTopic } from '../../bot/state/cards.ts';
import type { Tx } from '../../store/store.ts';

/** Deletes the owner's workspaces, past ones too, and their conversation. Says whether a request was left without its answer. */
export async function eraseOwner({ db, notify }: Tx, owner: string): Promise<{ dropped: boolean }> {
  const workspaces = db.selectFrom('workspaces').select('id').where('owner', '=', owner);
  const connections = db.selectFrom('connections').select('id').where('workspace', 'in', workspaces);
  const approvals = db.selectFrom('approvals').select('id').where('workspace', 'in', workspaces);
  const sessions = db.selectFrom('sessions').select('id').where('owner', '=', owner);
  const tasks = db.selectFrom('tasks').select('id').where('user_id', '=', owner);
  const unsent = db.selectFrom('outbox').select('task').where('user_id', '=', owner).where('done_at', 'is', null);
  const unanswered = await tasks
    .where((task) => task('id', 'not in', db.selectFrom('endings').select('id')).or('id', 'in', unsent))
    .limit(1)
    .executeTakeFirst();

  const steps = [
    db.deleteFrom('calls').where((call) => call('request', 'in', tasks).or('request', 'in', approvals)),
    db.deleteFrom('levels').where((level) => level('scope', 'in', connections).or('scope', 'in', workspaces)),
    db.deleteFrom('metered_consents').where('connection', 'in', connections),
    db.deleteFrom('oauth_states').where('session', 'in', sessions),
    ...(['accounts', 'api_tokens', 'approvals', 'links', 'events', 'waits', 'connections'] as const).map((table) =>
      db.deleteFrom(table).where('workspace', 'in', workspaces),
    ),
    ...(['sessions', 'pairing_misses', 'agent_knowledge', 'workspaces'] as const).map((table) =>
      db.deleteFrom(table).where('owner', '=', owner),
    ),
    ...(['outbox', 'tasks'] as const).map((table) => db.deleteFrom(table).where('user_id', '=', owner)),
    ...(['prompts', 'pins'] as const).map((table) => db.deleteFrom(table).where('id', '=', owner)),
    db.deleteFrom('posts').where('sender', '=', owner),
    db.deleteFrom('cards').where('owner', '=', owner).where('room', 'is', null),
    // These must first leave the panel and the cards file. The next sweep deletes them.
    db.updateTable('cards').set({ hidden: 1, filed_at: null, finished_at: 0 }).where('owner', '=', owner),
  ];
  for (const step of steps) await step.execute();
  notify(CARDS_TOPIC);
  notify(cardsTopic(owner));
  return { dropped: unanswered !== undefined };
}
