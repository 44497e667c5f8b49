// What the stand-ins of services that take a key have in common.
import type { Hono } from 'hono';
import type { Quirks } from '../google/api.ts';
import { type Served, serveOnLoopback } from '../loopback.ts';

export interface StandIn<Data> extends Served {
  data: Data;
  quirks: Quirks;
}

export const noQuirks = (): Quirks => ({ emptyPages: 0, longestPage: Infinity, throttled: 0 });

/** A cursor is opaque, and a page may be short or empty while one remains. */
export function pageAt<T>(cursor: unknown, all: readonly T[], size: number, quirks: Quirks): { page: T[]; next?: string } {
  const from = cursor ? Number(atob(String(cursor))) : -quirks.emptyPages;
  const to = from < 0 ? from + 1 : from + Math.min(size, quirks.longestPage);
  return { page: from < 0 ? [] : all.slice(from, to), next: from < 0 || to < all.length ? btoa(String(to)) : undefined };
}

/** `limited` is the body of the service's HTTP 429. */
export async function serveStandIn<Data>(api: Hono, data: Data, quirks: Quirks, limited: object): Promise<StandIn<Data>> {
  const served = await serveOnLoopback(async (request) => {
    if (quirks.throttled > 0) {
      quirks.throttled--;
      return Response.json(limited, { status: 429, headers: { 'retry-after': '60' } });
    }
    const response = await api.fetch(request);
    await quirks.hold?.(request);
    return response;
  });
  return { ...served, data, quirks };
}
