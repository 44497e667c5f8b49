import { spawnSync } from 'node:child_process';
import { rmSync, statfsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Supervisor } from './supervisor.ts';

interface Disk {
  kind: 'tmpfs' | 'file-size limit';
  fill(): void;
  free(): void;
  stop(): Promise<void>;
}

const succeeds = (program: string, ...args: string[]) => spawnSync(program, args).status === 0;

/** How a write that failed shows in the log: to the database, or to a file. */
export const NO_ROOM = /SQLITE_(FULL|IOERR)|ENOSPC|EFBIG/;

/** Linux has both ways to fill a disk, and one of them needs no privilege. */
export const DISK_CAN_FILL = succeeds('prlimit', '--version');

/** Makes the empty `folder` a disk that can be filled: a small tmpfs where we may mount one, else a limit on the bot's writes. */
export function diskAt(folder: string, current: () => Supervisor): Disk {
  if (succeeds('mount', '-t', 'tmpfs', '-o', 'size=64m', 'tmpfs', folder)) {
    const ballast = join(folder, 'ballast');
    return {
      kind: 'tmpfs',
      fill() {
        try {
          writeFileSync(ballast, Buffer.alloc(statfsSync(folder).blocks * statfsSync(folder).bsize));
        } catch (error) {
          if ((error as NodeJS.ErrnoException).code !== 'ENOSPC') throw error;
        }
      },
      free: () => rmSync(ballast),
      stop: async () => void succeeds('umount', '--lazy', folder),
    };
  }
  const limit = (size: string) => {
    const bot = current();
    bot.onStart = (pid) => succeeds('prlimit', `--pid=${pid}`, `--fsize=${size}:`);
    if (bot.pid) bot.onStart(bot.pid);
  };
  return { kind: 'file-size limit', fill: () => limit('0'), free: () => limit('unlimited'), stop: async () => {} };
}
