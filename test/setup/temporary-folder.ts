import { chmodSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

/** Gives the run a temporary directory that goes with it. A process that a test kills cannot tidy up after itself. */
export default function useTemporaryFolder() {
  // The name is short, since a socket's whole path holds about a hundred bytes.
  const folder = mkdtempSync(join(tmpdir(), 'jest-'));
  // Under root, servers run as other users.
  chmodSync(folder, 0o1777);
  process.env.TMPDIR = folder;
  process.once('exit', () => rmSync(folder, { recursive: true, force: true, maxRetries: 3 }));
}
