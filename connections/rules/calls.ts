import type { OwnAccount, ToolOrder, ToolResult } from '../../actions/calls.ts';
import type { Means } from '../../actions/perform-choice.ts';
import { actionsIn } from '../../actions/registry.ts';
import type { Moment } from '../../actions/time/span.ts';
import type { Connections } from '../connections.ts';
import type { Wanted } from '../gate/asking/standing.ts';
import type { Caller } from '../gate/call.ts';
import { toolResultOf } from '../gate/tool-result.ts';

/** A rule's reach into the workspace. The owner is never asked, so it keeps count of what they would have been asked. */
export class RuleCalls {
  /** What the first call lacked that the rule may not make. */
  wanted: Wanted | undefined;
  /** It has read something that a shared room may not see. */
  isPrivate = false;
  /** The account of its last call that was sent. */
  account: string | undefined;
  readonly #connections: Connections;
  readonly #caller: Caller & Required<Pick<Caller, 'request' | 'standing'>>;
  readonly #accounts: readonly OwnAccount[];

  constructor(
    connections: Connections,
    caller: Caller & Required<Pick<Caller, 'request' | 'standing'>>,
    accounts: readonly OwnAccount[],
  ) {
    this.#connections = connections;
    this.#caller = caller;
    this.#accounts = accounts;
  }

  meansAt(moment: Moment, limit: NonNullable<Means['files']>['limit'] = async () => undefined): Means {
    const { catalog, files } = this.#connections;
    return {
      actions: actionsIn(catalog),
      accounts: this.#accounts,
      moment,
      call: (order) => this.#call(order),
      files: { text: (file) => files.text(this.#caller.workspace, file), limit },
    };
  }

  async #call({ step, ...order }: ToolOrder): Promise<ToolResult> {
    const result = await this.#connections.gate.call({ ...this.#caller, request: { ...this.#caller.request, step } }, order);
    if (result.kind === 'failed') this.wanted ??= result.wanted;
    this.isPrivate ||= result.kind !== 'ok' || result.visibility === 'private';
    if (result.kind === 'ok')
      this.account = order.account ?? this.#accounts.find(({ app, isDefault }) => app === order.app && isDefault)?.id;
    return toolResultOf(result);
  }
}
