import { readSpec } from '../../catalog/spec/read.ts';
import type { Spec } from '../../catalog/spec/spec.ts';
import { DEFAULT_LIMITS } from '../../core/limits.ts';

const ANY_HOST = '127.0.0.1:65535';
const known = new Map<string, Spec>();

/** Reading specs is a fifth of a short test's work, and from one world to the next they differ only in the service's port. */
export function readSpecAt(host: string, spec: object): Spec {
  const source = JSON.stringify(moved(spec, host, ANY_HOST));
  if (!known.has(source)) known.set(source, readSpec(source, { limits: DEFAULT_LIMITS, appDomains: [] }));
  return moved(known.get(source)!, ANY_HOST, host);
}

function moved(data: any, from: string, to: string): any {
  if (typeof data === 'string') return data.replaceAll(from, to);
  if (Array.isArray(data)) return data.map((each) => moved(each, from, to));
  if (Object.prototype.toString.call(data) !== '[object Object]') return data;
  return Object.fromEntries(Object.entries(data).map(([key, value]) => [key, moved(value, from, to)]));
}
