import { parseAhead } from '../catalog/responses/parse-ahead.ts';
import { type Admit, ByteBudget } from '../core/concurrency/byte-budget.ts';
import type { ServiceResponse } from '../core/http.ts';
import type { Limits } from '../core/limits.ts';
import type { Egress } from '../egress/protocol.ts';

/** The egress, with each large answer taken in when it is its owner's turn, and parsed while other work goes on. */
export function withLargeAnswersInTurn(egress: Egress, limits: Limits): Egress {
  // There is one thread, so more at once would be no sooner done.
  const budget = new ByteBudget({ total: limits.answer_bytes, each: limits.answer_bytes });
  const inTurn = (owner: string, ask: (admit: Admit) => Promise<ServiceResponse>): Promise<ServiceResponse> =>
    budget.spend(owner, async (admit) => {
      const response = await ask(admit);
      await parseAhead(response, limits);
      return response;
    });
  return {
    // Files take turns of their own, and a document is read in another process.
    call: (order) => (order.download ? egress.call(order) : inTurn(order.workspace, (admit) => egress.call(order, admit))),
    fetch: (url, options) => (options?.direct ? inTurn(url, (admit) => egress.fetch(url, options, admit)) : egress.fetch(url)),
    publicKey: (workspace) => egress.publicKey(workspace),
    exchange: (order) => egress.exchange(order),
    reseal: (order) => egress.reseal(order),
    compare: (order) => egress.compare(order),
    ping: () => egress.ping(),
  };
}
