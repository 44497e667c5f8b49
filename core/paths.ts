import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';

const root = dirname(createRequire(import.meta.url).resolve('matrix-connect-bot/package.json'));

/** A file that ships with the package, found alike from the sources and from `dist/`. */
export function packagePath(...parts: string[]): string {
  return join(root, ...parts);
}

export const PACKAGE = createRequire(import.meta.url)('matrix-connect-bot/package.json') as Record<
  'name' | 'version' | 'description',
  string
>;
