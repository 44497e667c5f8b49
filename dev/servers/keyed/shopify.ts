import { buildSchema, GraphQLError, type GraphQLResolveInfo, graphql } from 'graphql';
import { Hono } from 'hono';
import { noQuirks, pageAt, type StandIn, serveStandIn } from './quirks.ts';

interface Store {
  scopes: string[];
  /** Newest first. `returned` is the part of `total` that has come back. */
  orders: { name: string; createdAt: string; total: number; returned?: number; cancelledAt?: string }[];
  products: { title: string; tracksInventory: boolean; totalInventory: number }[];
  /** The idempotency key of each refund. */
  refunds: string[];
}

const PAGED = 'first: Int!, after: String, query: String, reverse: Boolean, sortKey: SortKey';
const SCHEMA = buildSchema(`
  directive @idempotent(key: String!) on FIELD
  enum SortKey { CREATED_AT TITLE }
  type Money { amount: String, currencyCode: String }
  type MoneyBag { shopMoney: Money }
  type PriceRange { minVariantPrice: Money }
  type PageInfo { hasNextPage: Boolean, endCursor: String }
  type Order { name: String, createdAt: String, cancelledAt: String, displayFinancialStatus: String,
    displayFulfillmentStatus: String, totalPriceSet: MoneyBag, currentTotalPriceSet: MoneyBag }
  type Product { title: String, status: String, tracksInventory: Boolean, totalInventory: Int, priceRangeV2: PriceRange }
  type Orders { nodes: [Order], pageInfo: PageInfo }
  type Products { nodes: [Product], pageInfo: PageInfo }
  type Shop { id: ID, name: String }
  type Refund { id: ID }
  type Query { shop: Shop, orders(${PAGED}): Orders, products(${PAGED}): Products }
  type Mutation { "The key must be given with the @idempotent directive." refundCreate(orderId: ID!): Refund }`);

const SIXTY_DAYS = 60 * 86_400_000;
const money = (amount: number): object => ({ amount: String(amount), currencyCode: 'EUR' });

type Asked = { first: number; after?: string; query?: string };

/** A small part of Shopify's Admin API, with its exchange of client credentials. */
export function startShopify(secret: string, now: () => number): Promise<StandIn<Store>> {
  const data: Store = { scopes: [], orders: [], products: [], refunds: [] };
  const [quirks, token] = [noQuirks(), `shpat_${crypto.randomUUID()}`];
  const connection = (scope: string, all: object[], { first, after }: Asked): object => {
    if (!data.scopes.some((each) => each.endsWith(scope)))
      throw new GraphQLError(`Access denied for ${scope} field.`, { extensions: { code: 'ACCESS_DENIED' } });
    const { page, next } = pageAt(after, all, first, quirks);
    return { nodes: page, pageInfo: { hasNextPage: next !== undefined, endCursor: next ?? 'end' } };
  };
  const rootValue = {
    shop: { id: 'gid://shopify/Shop/1', name: 'Sample' },
    orders(asked: Asked): object {
      const [from, to] = ['>=', '<'].map((sign) =>
        Date.parse(new RegExp(`created_at:${sign}'(.*?)'`).exec(asked.query ?? '')?.[1] ?? ''),
      );
      const orders = data.orders
        .filter(
          ({ createdAt }) =>
            Date.parse(createdAt) >= Math.max(from || 0, now() - SIXTY_DAYS) && Date.parse(createdAt) < (to || Infinity),
        )
        .map(({ total, returned = 0, ...order }) => ({
          ...order,
          displayFinancialStatus: returned ? 'PARTIALLY_REFUNDED' : 'PAID',
          displayFulfillmentStatus: 'FULFILLED',
          totalPriceSet: { shopMoney: money(total) },
          currentTotalPriceSet: { shopMoney: money(total - returned) },
        }));
      return connection('orders', orders, asked);
    },
    products(asked: Asked): object {
      const below = Number(/inventory_total:<(\d+)/.exec(asked.query ?? '')?.[1] ?? Infinity);
      const products = data.products
        .filter(
          (each) => each.totalInventory < below && (each.tracksInventory || !asked.query?.includes('tracks_inventory:true')),
        )
        .map((each) => ({ ...each, status: 'ACTIVE', priceRangeV2: { minVariantPrice: money(5) } }));
      return connection('products', products, asked);
    },
    refundCreate(_: unknown, __: unknown, { fieldNodes }: GraphQLResolveInfo): object {
      const key = fieldNodes[0]?.directives?.find(({ name }) => name.value === 'idempotent')?.arguments?.[0]?.value;
      if (key?.kind !== 'StringValue' || !key.value.trim()) throw new GraphQLError('The @idempotent directive is required.');
      if (!data.refunds.includes(key.value)) data.refunds.push(key.value);
      return { id: `gid://shopify/Refund/${data.refunds.indexOf(key.value) + 1}` };
    },
  };
  const api = new Hono();
  api.post('/admin/oauth/access_token', async (c) =>
    (await c.req.parseBody()).client_secret === secret
      ? c.json({ access_token: token, scope: data.scopes.join(), expires_in: 86_399 })
      : c.json({ error: 'invalid_request' }, 400),
  );
  api.post('/admin/api/:version/graphql.json', async (c) => {
    if (c.req.header('x-shopify-access-token') !== token) return c.json({ errors: '[API] Invalid API key or access token' }, 401);
    const { query, variables } = await c.req.json();
    return Response.json(await graphql({ schema: SCHEMA, source: query, variableValues: variables, rootValue }));
  });
  return serveStandIn(api, data, quirks, { errors: [{ message: 'Throttled', extensions: { code: 'THROTTLED' } }] });
}
