import { checked } from '../../../connections/builtin-tools/builtin-tool.ts';
import { readBuiltinLevels } from '../../../connections/builtin-tools/levels.ts';
import type { Caller } from '../../../connections/gate/call.ts';
import { workspaceById } from '../../../connections/workspaces.ts';
import { Refusal } from '../../../core/refusal.ts';
import type { Context } from '../../handlers/context.ts';
import { waitById } from '../../state/waits.ts';
import { find, setDefault, status } from './commands/apps.ts';
import { awaitApps, card } from './commands/card.ts';
import type { AgentCommand, Invocation, Printed } from './commands/command.ts';
import { precheck } from './commands/precheck.ts';
import { reauth } from './commands/reauth.ts';
import { claim, note, rearm, verifyAccount } from './commands/waiting.ts';
import { TaskFolderPoller } from './task-folder-poller.ts';
import { Watch } from './watch.ts';

/** The bot as an outside agent meets it: the files, the commands, and the watch on its calls. */
export class ExternalAgentApi {
  /** Absent unless `agent.kind` is `external`. */
  readonly poller: TaskFolderPoller | undefined;
  readonly watch: Watch;
  readonly #context: Context;
  readonly #commands = new Map<string, AgentCommand>(
    Object.entries({
      find,
      status,
      await: awaitApps,
      card,
      reauth,
      note,
      claim,
      'verify-account': verifyAccount,
      'set-default': setDefault,
      rearm,
      precheck: precheck(),
    }),
  );

  /** `folders` is `agent.workspace`. */
  constructor(context: Context, folders: string | undefined) {
    this.#context = context;
    this.poller = folders ? new TaskFolderPoller(context, folders) : undefined;
    this.watch = new Watch(context, this.poller);
  }

  /** Whatever `work` comes to, what it has shown the agent is noted before the agent hears of it. */
  async invoke<T>(caller: Caller, work: (invocation: Invocation) => Promise<T>): Promise<T> {
    const workspace = await workspaceById(this.#context.store.db, caller.workspace);
    if (!workspace) throw new Refusal('not_signed_in', 'That workspace does not exist.');
    const invocation: Invocation = { context: this.#context, caller, workspace, poller: this.poller, shown: [] };
    try {
      return await work(invocation);
    } finally {
      await this.watch.onFacts(caller, invocation.shown);
    }
  }

  /** The operator's commands are not held to the levels of the built-in tools, here or elsewhere. */
  async run(
    caller: Caller,
    name: string,
    given: unknown,
    { operator, named }: { operator: boolean; named?: string },
  ): Promise<Printed> {
    const command = this.#commands.get(name);
    if (!command) throw new Refusal('invalid', `There is no command ${name.slice(0, 50)}.`);
    if (caller.preview && name !== 'find')
      throw new Refusal('connectors_disabled', 'A preview token reaches no task and no account.');
    if (!operator && (await readBuiltinLevels(this.#context.store.db, caller.workspace)).get(command.like) !== 'allow') {
      throw new Refusal('connectors_disabled', `With a token, this needs ${command.like} at allow. Only the owner can set that.`);
    }
    return this.invoke(caller, (invocation) => {
      // Where there is a task, the gate compares the owner with the task's.
      if (named !== undefined && named !== invocation.workspace.owner && !Object.hasOwn(Object(given), 'task'))
        throw new Refusal('wrong_account', 'This is not the workspace of the owner that --owner names.');
      return command.run(invocation, checked(command.input, given));
    });
  }

  /** Whose task or wait a command names, so that the operator of a bot with several owners need not say. */
  async ownerIn(given: unknown): Promise<string | undefined> {
    const { db } = this.#context.store;
    const { task, wait } = Object(given) as Record<string, unknown>;
    if (typeof wait === 'string') return (await waitById(db, wait))?.owner;
    if (typeof task !== 'string') return undefined;
    const ours = db.selectFrom('handoffs').select('owner').where('name', '=', task).where('kind', '!=', 'dropped');
    return (await ours.executeTakeFirst())?.owner;
  }
}
