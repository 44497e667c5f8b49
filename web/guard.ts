import type { Context, MiddlewareHandler } from 'hono';
import { bodyLimit } from 'hono/body-limit';
import { every } from 'hono/combine';
import type * as z from 'zod';
import { Refusal } from '../core/refusal.ts';

const LARGEST_BODY_KB = 128;

const POLICY = [
  "default-src 'none'",
  "script-src 'self'",
  "style-src 'self'",
  "img-src 'self'",
  "connect-src 'self'",
  "form-action 'self'",
  "base-uri 'none'",
];

interface Leeway {
  /** Any page may frame these. */
  framed?: boolean;
  /** These post plain forms, whose `Origin` a browser blanks under `no-referrer`. Other sites get no referrer either way. */
  forms?: boolean;
}

/** What stands before every page: the headers, the same-origin check and the limit on a body. */
export function guard(publicUrl: string, { framed, forms }: Leeway = {}): MiddlewareHandler {
  const headers = {
    'content-security-policy': [...POLICY, ...(framed ? [] : ["frame-ancestors 'none'"])].join('; '),
    ...(!framed && { 'x-frame-options': 'DENY' }),
    'referrer-policy': forms ? 'same-origin' : 'no-referrer',
    'cache-control': 'no-store',
    'x-content-type-options': 'nosniff',
    'x-robots-tag': 'noindex',
  };
  const sameOrigin: MiddlewareHandler = (c, next) => {
    for (const [name, value] of Object.entries(headers)) c.header(name, value);
    const reads = c.req.method === 'GET' || c.req.method === 'HEAD';
    // Browsers send Sec-Fetch-Site only to https and localhost.
    if (reads || c.req.header('sec-fetch-site') === 'same-origin' || c.req.header('origin') === publicUrl) return next();
    throw new Refusal('denied', `This did not come from one of the bot's own pages. Open ${publicUrl} and try again.`);
  };
  const onError = (): never => {
    throw new Refusal('too_large', `That is more than the ${LARGEST_BODY_KB} KB that a page may send.`);
  };
  return every(sameOrigin, bodyLimit({ maxSize: LARGEST_BODY_KB * 1024, onError }));
}

/** The refusal names the part that does not read and never its value, which could be a secret. */
export function parsed<T>(schema: z.ZodType<T>, value: unknown): T {
  const result = schema.safeParse(value);
  if (result.success) return result.data;
  const part = String(result.error.issues[0]?.path[0] ?? 'body');
  throw new Refusal('invalid', `The request's "${part}" is missing or does not read. Reload the page and try again.`);
}

export async function jsonOf<T>(c: Context, schema: z.ZodType<T>): Promise<T> {
  return parsed(schema, await c.req.json().catch(() => undefined));
}

export async function formOf<T>(c: Context, schema: z.ZodType<T>): Promise<T> {
  return parsed(schema, await c.req.parseBody({ all: true }).catch(() => undefined));
}
