import { standingOf } from '../../../core/people.ts';
import { md } from '../../../core/text/markdown.ts';
import { intentOf } from '../../handlers/commands/reading/intent.ts';
import type { Context } from '../../handlers/context.ts';
import { problemReply } from '../../handlers/problems.ts';
import { whileTyping } from '../../outbox/typing.ts';
import { isOwners, type Task } from '../../state/tasks.ts';
import { recall } from './prompt/memory.ts';
import type { Model } from './types.ts';

const PASTED_KEY = 'That looks like a key, so I haven’t kept or used it. Please revoke it and delete the message.';

/** Team members and collaborators may, as the configuration now stands. Commands and pairing codes are owners' alone. */
export function mayTalk({ settings }: Context, task: Task): boolean {
  const intent = intentOf(task.text);
  const isCommand = intent !== undefined && !intent.sentence && !intent.weak && !intent.afterwards;
  return !isOwners(task) && standingOf(task.user_id, settings.people).tier !== 'guest' && !isCommand;
}

/** No workspace is opened here, so there is nothing of an owner's that could be shown. */
export async function talk(context: Context, model: Model, task: Task): Promise<string> {
  const { id, text, sent_at, problem } = task;
  if (problem) return problem === 'pasted_key' ? PASTED_KEY : problemReply(context, problem).markdown;
  const memory = (await recall(context.store.db, task)).map(({ request, answer }) => ({ request, answer }));
  const said = await whileTyping(context.store, task, () => model.talk({ id, text, sentAt: sent_at }, memory));
  return said.kind === 'answer' ? said.markdown : md`${said.reason}`;
}
