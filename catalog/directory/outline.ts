import { digest } from '../../core/ids.ts';
import type { Contents, HttpOperation } from '../documents/compiled.ts';
import { splitUrl } from '../spec/address.ts';

/** No spec file can write a digest that starts so: only the directory pins by outline. */
export const OUTLINE = 'outline:';

/**
 * A sha256 of what decides where each tool sends its request and of what the owner is told about it. It is the same for a document
 * in YAML or JSON, and in Swagger 2 or converted to OpenAPI 3. Schemas, which conversion rewrites, are not in it.
 */
export function outlineDigest({ operations }: Contents): string {
  const lines = operations.map((operation) => JSON.stringify(operation.kind === 'http' ? outlineOf(operation) : operation.name));
  return OUTLINE + digest(lines.sort().join('\n'));
}

function outlineOf({ name, method, path, uploadPath, summary, description, servers, parameters }: HttpOperation): unknown[] {
  const addresses = servers.map(({ url, defaults }) => {
    const address = splitUrl(url.replace(/\{([^{}]+)\}/g, (slot, variable: string) => `${slot}${defaults[variable] ?? ''}`));
    return address.host + address.path;
  });
  const inputs = parameters.map((parameter) => `${parameter.in} ${parameter.name}`);
  return [name, method, path, uploadPath, summary, description, [...new Set(addresses)].sort(), inputs.sort()];
}
