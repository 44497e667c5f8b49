import { spawnSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { pathToFileURL } from 'node:url';
import { packagePath } from '../../core/paths.ts';
import type { Bot } from '../../dev/servers/bot.ts';

/** The `nodeFlags` of a bot for which `timePasses`. */
export const MOVABLE_CLOCK = ['--import', pathToFileURL(packagePath('test/support/movable-clock.mjs')).href];

export async function until(what: string, holds: () => unknown) {
  const deadline = Date.now() + 60_000;
  while (!(await holds())) {
    if (Date.now() > deadline) throw new Error(`Waited in vain for ${what}.`);
    await sleep(25);
  }
}

/** Throws at a line that is not JSON. */
export function logEntries(bot: Bot): any[] {
  const wholeLines = bot.log().split('\n').slice(0, -1);
  return wholeLines.map((line) => JSON.parse(line));
}

export async function timePasses(bot: Bot, milliseconds: number) {
  const ahead = () => logEntries(bot).findLast(({ name }) => name === 'clock')?.ahead ?? 0;
  const wanted = ahead() + milliseconds;
  writeFileSync(`${bot.configFile}.ahead`, String(wanted));
  process.kill(bot.pid(), 'SIGUSR2');
  await until('the clock to move', () => ahead() === wanted);
}

/** Of every egress that this bot has started, oldest first. */
export function egressPids(bot: Bot): number[] {
  return [...new Set(logEntries(bot).flatMap(({ name, pid }) => (name === 'egress' ? [pid] : [])))];
}

/** An orphan that nobody has reaped does not count. */
export function isRunning(pid: number) {
  return /^[^Z]/.test(spawnSync('ps', ['-o', 'stat=', '-p', String(pid)], { encoding: 'utf8' }).stdout.trim());
}
