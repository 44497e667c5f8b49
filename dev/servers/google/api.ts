// What Google's APIs have in common: who is asking, scopes, pages, limits and the form of an error.
import { type Context, Hono, type MiddlewareHandler } from 'hono';

/** What one access token may do. */
export interface Grant {
  account: string;
  scopes: readonly string[];
}

export type Api = Hono<{ Variables: Grant }>;

/** The ways in which Google may answer by its documents, and mostly does not. A test turns them on. */
export interface Quirks {
  /** So many empty pages come before each list. */
  emptyPages: number;
  /** No page is longer, whatever was asked for. */
  longestPage: number;
  /** So many of the next calls are answered with 429. */
  throttled: number;
  /** Each answer is held back until this has ended, though its call has taken effect. */
  hold?(request: Request): unknown;
}

const STATUS_NAMES: Record<number, string> = {
  400: 'INVALID_ARGUMENT',
  401: 'UNAUTHENTICATED',
  403: 'PERMISSION_DENIED',
  404: 'NOT_FOUND',
  412: 'FAILED_PRECONDITION',
  429: 'RESOURCE_EXHAUSTED',
};

export function googleError(code: number, reason: string, message: string, headers?: Record<string, string>): Response {
  const error = { code, message, errors: [{ message, domain: 'global', reason }], status: STATUS_NAMES[code] };
  return Response.json({ error }, { status: code, headers });
}

/** Any one of the scopes will do. Each is named by its last part, such as `gmail.modify`. */
export function needs(...names: string[]): MiddlewareHandler<{ Variables: Grant }> {
  const scopes = names.map((name) => `https://www.googleapis.com/auth/${name}`);
  const challenge = `Bearer realm="https://accounts.google.com/", error="insufficient_scope", scope="${scopes.join(' ')}"`;
  return async (c, next) =>
    scopes.some((scope) => c.get('scopes').includes(scope))
      ? next()
      : googleError(403, 'insufficientPermissions', 'Insufficient Permission', { 'www-authenticate': challenge });
}

/** The page that the request's `pageToken` names. */
export function pageOf<T>(c: Context, all: readonly T[], size: number, quirks: Quirks): { page: T[]; nextPageToken?: string } {
  const from = Number(c.req.query('pageToken') ?? -quirks.emptyPages);
  if (from < 0) return { page: [], nextPageToken: String(from + 1) };
  const to = from + Math.min(size, quirks.longestPage);
  return { page: all.slice(from, to), nextPageToken: to < all.length ? String(to) : undefined };
}

/** The APIs behind one check of the token. Nothing, for a path that none of them has. */
export function served(
  apis: readonly Api[],
  grants: ReadonlyMap<string, Grant>,
  quirks: Quirks,
): (request: Request) => Promise<Response> | undefined {
  const all: Api = new Hono();
  all.use(async (c, next) => {
    const grant = grants.get(c.req.header('authorization')?.replace(/^Bearer /, '') ?? '');
    if (!grant) return googleError(401, 'authError', 'Invalid Credentials');
    if (quirks.throttled > 0) {
      quirks.throttled--;
      return googleError(429, 'rateLimitExceeded', 'Rate Limit Exceeded', { 'retry-after': '1' });
    }
    c.set('account', grant.account);
    c.set('scopes', grant.scopes);
    await next();
    await quirks.hold?.(c.req.raw);
    return c.res;
  });
  for (const api of apis) all.route('/', api);
  return (request) => {
    const [handlers] = all.router.match(request.method, new URL(request.url).pathname);
    return handlers.length > 1 ? Promise.resolve(all.fetch(request)) : undefined;
  };
}
