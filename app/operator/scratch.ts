import { readdir, rm, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { DAY } from '../../core/clock.ts';
import { randomId } from '../../core/ids.ts';

// A backup or a restore works on copies of the database. Each is named after its process, so that a killed one's can be told.

/** Release 0.1.0 named no process. */
const SCRATCH = /^snapshot-(?:(\d+)-)?[\da-f]{24}\.db(?:-journal|-wal|-shm)?$/;

export function scratchName(pid: number = process.pid): string {
  return `snapshot-${pid}-${randomId()}.db`;
}

/** Call it before this process makes one: in a container, each run may have the same id. */
export async function removeLeftovers(folder: string): Promise<void> {
  for (const name of await readdir(folder).catch(() => [])) {
    const match = SCRATCH.exec(name);
    if (!match) continue;
    const [file, pid] = [join(folder, name), Number(match[1])];
    const changedAt = (await stat(file).catch(() => undefined))?.mtimeMs ?? 0;
    // After a day, its id has gone to another process.
    if (pid !== process.pid && isRunning(pid) && changedAt > Date.now() - DAY) continue;
    await rm(file, { force: true });
  }
}

function isRunning(pid: number): boolean {
  try {
    return pid > 0 && process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'EPERM';
  }
}
