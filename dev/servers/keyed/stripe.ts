import { type Context, Hono } from 'hono';
import { noQuirks, type StandIn, serveStandIn } from './quirks.ts';

interface Account {
  /** What each key may read and write, such as `charges`. A secret key has `*`. */
  keys: Record<string, string[]>;
  /** Newest first, as are the charges. The search lags, and has not seen one that is `unindexed`. */
  customers: { id: string; email: string; created: number; name?: string; unindexed?: boolean }[];
  charges: { id: string; amount: number; amount_refunded: number; currency: string; disputed?: boolean; refunded?: boolean }[];
  /** Not every country has it. */
  hasSearch: boolean;
}

function refusal(status: number, message: string, code?: string): Response {
  return Response.json({ error: { type: 'invalid_request_error', message, code } }, { status });
}

/** Stripe's account, customers, payments and refunds. */
export function startStripe(): Promise<StandIn<Account>> {
  const data: Account = { keys: {}, customers: [], charges: [], hasSearch: true };
  const quirks = noQuirks();
  const list = (c: Context, all: readonly { id: string }[]): Response => {
    const from = all.findIndex(({ id }) => id === c.req.query('starting_after')) + 1;
    const to = from + Math.min(Number(c.req.query('limit') ?? 10), quirks.longestPage);
    return c.json({ object: 'list', data: all.slice(from, to), has_more: to < all.length });
  };
  const noCharge = (id: unknown): Response => refusal(404, `No such charge: '${id}'`, 'resource_missing');
  const api = new Hono();
  api.use('/v1/:resource/*', async (c, next) => {
    const may = data.keys[c.req.header('authorization')?.replace('Bearer ', '') ?? ''];
    if (!may) return refusal(401, 'Invalid API Key provided');
    if (may.includes('*') || may.includes(c.req.param('resource'))) return next();
    return refusal(403, "The provided key does not have the required permissions for this endpoint on account 'acct_1'.");
  });
  api.get('/v1/account', (c) => c.json({ id: 'acct_1', settings: { dashboard: { display_name: 'Sample' } } }));
  api.get('/v1/customers', (c) =>
    list(
      c,
      data.customers.filter(({ email }) => email === (c.req.query('email') ?? email)),
    ),
  );
  api.get('/v1/customers/search', (c) => {
    const [, wanted] = /^email:"([^"]+)"$/.exec(c.req.query('query')?.toLowerCase() ?? '') ?? [];
    if (!data.hasSearch || !wanted) return refusal(400, 'This search is not available.');
    return list(
      c,
      data.customers.filter(({ email, unindexed }) => !unindexed && email.toLowerCase().includes(wanted)),
    );
  });
  api.post('/v1/customers', async (c) => {
    const { email, name } = await c.req.parseBody<Record<string, string>>();
    const created = Math.floor(Date.now() / 1000);
    data.customers.unshift({ id: `cus_${data.customers.length}`, email: email ?? '', name, created, unindexed: true });
    return c.json(data.customers[0]);
  });
  api.get('/v1/charges', (c) => list(c, data.charges));
  api.get('/v1/charges/:id', (c) => {
    const charge = data.charges.find(({ id }) => id === c.req.param('id'));
    return charge ? c.json(charge) : noCharge(c.req.param('id'));
  });
  api.post('/v1/refunds', async (c) => {
    const form = await c.req.parseBody();
    const charge = data.charges.find(({ id }) => id === form.charge);
    if (!charge) return noCharge(form.charge);
    if (charge.disputed)
      return refusal(400, `Charge ${charge.id} has been charged back; cannot issue a refund.`, 'charge_disputed');
    const left = charge.amount - charge.amount_refunded;
    const amount = Number(form.amount ?? left);
    if (amount > left) return refusal(400, 'Refund amount is greater than unrefunded amount on charge', 'amount_too_large');
    Object.assign(charge, { amount_refunded: charge.amount_refunded + amount, refunded: amount === left });
    return c.json({ amount, currency: charge.currency, status: 'succeeded' });
  });
  const limited = { error: { type: 'invalid_request_error', code: 'rate_limit', message: 'Request rate limit exceeded.' } };
  return serveStandIn(api, data, quirks, limited);
}
