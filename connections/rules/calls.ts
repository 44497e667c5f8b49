import type { OwnAccount, ToolOrder, ToolResult } from '../../actions/calls.ts';
import type { Means } from '../../actions/perform-choice.ts';
import { actionsIn } from '../../actions/registry.ts';
import type { Moment } from '../../actions/time/span.ts';
import { toolName } from '../../catalog/names.ts';
import { retryWaitOf } from '../../core/http.ts';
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
  /** The tools that have answered it. */
  readonly tools = new Set<string>();
  /** The longest that a service has asked to be left alone. */
  wait = 0;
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

  /** Whether the owner still lets a shared room see what these tools give. */
  async arePublic(names: readonly string[]): Promise<boolean> {
    for (const name of names) {
      const [tool] = (await this.#connections.tools.matching(this.#caller.workspace, name)).tools;
      if (tool?.visibility !== 'public' || tool.level === 'deny') return false;
    }
    return true;
  }

  async #call({ step, ...order }: ToolOrder): Promise<ToolResult> {
    const result = await this.#connections.gate.call({ ...this.#caller, request: { ...this.#caller.request, step } }, order);
    if (result.kind === 'failed') {
      this.wanted ??= result.wanted;
      this.wait = Math.max(this.wait, retryWaitOf(result.retryAfter, this.#connections.store.clock.now()) ?? 0);
    }
    this.isPrivate ||= result.kind !== 'ok' || result.visibility === 'private';
    if (result.kind === 'ok') {
      this.tools.add(toolName(order.app, order.operation));
      this.account = order.account ?? this.#accounts.find(({ app, isDefault }) => app === order.app && isDefault)?.id;
    }
    return toolResultOf(result);
  }
}
