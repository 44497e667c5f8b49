import { readDocument } from '../../../catalog/documents/read.ts';
import { stringifyJson } from '../../../catalog/json.ts';
import { readSpec } from '../../../catalog/spec/read.ts';
import { toolsetOf } from '../../../catalog/toolset.ts';
import { DEFAULT_LIMITS as limits } from '../../../core/limits.ts';
import { Refusal } from '../../../core/refusal.ts';

export { limits };

export const ACME = {
  label: 'Acme',
  fields: { key: { label: 'Key', secret: true } },
  hosts: ['api.acme.example'],
  headers: [{ name: 'Authorization', format: 'Bearer {key}' }],
};

export const specOf = (more: object = {}) => readSpec(JSON.stringify({ ...ACME, ...more }), { limits, appDomains: [] });

export const documentOf = (document: object | string) =>
  readDocument(Buffer.from(typeof document === 'string' ? document : stringifyJson(document)), { limits });

export const toolsOf = async (document: object | string, spec: object = {}) =>
  toolsetOf(specOf(spec), limits, await documentOf(document));

/** The tools of an OpenAPI document whose one operation is `call`. */
export const oneTool = (path: string, operation: object, root: object = {}, spec: object = {}) =>
  toolsetOf(
    specOf({
      ...spec,
      operations: { openapi: '3.1.0', ...root, paths: { [path]: { post: { operationId: 'call', ...operation } } } },
    }),
    limits,
  );

/** `code: message`, so that one assertion covers both. */
export function refusalOf(work: () => unknown): string {
  try {
    return `not refused: ${stringifyJson(work())}`;
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    return `${error.code}: ${error.message}`;
  }
}
