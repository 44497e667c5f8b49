import { once } from 'node:events';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Chance } from './chance.ts';
import { NO_ROOM } from './disk.ts';
import { MOMENTS, type Stage } from './stage.ts';

/** A fault waits for its moment, strikes, and resolves once it is over. */
type Fault = (stage: Stage, chance: Chance, signal: AbortSignal) => Promise<void>;

/** Just after a moment of the flow, or else at any time, which after a kill is often during the start. */
async function aMoment({ moments }: Stage, chance: Chance, signal: AbortSignal) {
  const moment = chance.pick([...MOMENTS, undefined, undefined]);
  const delay = moment ? chance.pick([0, chance.below(15), chance.below(80)]) : chance.below(3000);
  if (moment) await once(moments, moment, { signal });
  if (delay > 0) await sleep(delay);
}

/** The owners give up if the bot is stuck, and that ends this too. */
async function until(signal: AbortSignal, holds: () => boolean) {
  while (!holds()) await sleep(25, undefined, { signal });
}

const killing =
  (kill: (stage: Stage) => boolean): Fault =>
  async (stage, chance, signal) => {
    do await aMoment(stage, chance, signal);
    while (!kill(stage));
  };

/** Until the bot has made a write and answered for it. */
async function aWrite({ moments }: Stage, signal: AbortSignal) {
  for (const moment of ['write', 'sent', 'sent'] as const) await once(moments, moment, { signal });
}

/** Until every owner has had an answer, and has got over the last time that the bot went back. */
function ownersAtWork({ owners }: Stage, signal: AbortSignal) {
  return until(signal, () => owners.every(({ account, requests }) => !account.rewound && requests.length > 1));
}

export const FAULTS = {
  'bot killed': killing(({ bot }) => bot.killBot()),
  'egress killed': killing(({ bot }) => bot.killEgress()),
  'both killed': killing(({ bot }) => bot.killEgress() && bot.killBot()),

  async 'homeserver killed'(stage, chance, signal) {
    await aMoment(stage, chance, signal);
    await stage.restartHomeserver();
  },

  /** The homeserver takes three sends, and the bot gets a proxy's error or a broken connection for each. */
  async 'answers lost'({ sends }, chance, signal) {
    let lost = 0;
    sends.meddle = async ({ forward }) => {
      await forward();
      lost++;
      if (chance.below(2)) throw new Error('The connection breaks.');
      return { status: 502, body: 'Bad Gateway' };
    };
    await until(signal, () => lost >= 3).finally(() => (sends.meddle = undefined));
  },

  /** Stays full for a while after the first write has failed. */
  async 'disk full'(stage, chance, signal) {
    const { bot, disk } = stage;
    await aMoment(stage, chance, signal);
    const from = bot.log.length;
    disk.fill();
    await until(signal, () => NO_ROOM.test(bot.log.slice(from)))
      .then(() => sleep(chance.below(3000)))
      .finally(disk.free);
  },

  /** Once on a read and once on a write, which takes effect. */
  async 'service hangs'({ moments, service }, _, signal) {
    for (const call of ['read', 'write'] as const) {
      await once(moments, call, { signal });
      const before = service.hung;
      service.hangs = true;
      await until(signal, () => service.hung > before);
      service.hangs = false;
    }
  },

  async 'connections dropped'(stage, chance, signal) {
    do await aMoment(stage, chance, signal);
    while (!(await stage.site.dropConnections()));
  },

  /** It is over once the bot has been started, so the next fault may strike while that is finding out. */
  async 'old copy'(stage, chance, signal) {
    const { site, bot } = stage;
    await ownersAtWork(stage, signal);
    await aWrite(stage, signal);
    await aMoment(stage, chance, signal);
    const putBack = await site.copy();
    // Without a start since the copy, only its messages can give it away.
    if (chance.below(3) === 0) bot.killBot();
    await aWrite(stage, signal);
    await aMoment(stage, chance, signal);
    await bot.stop().then(putBack);
    stage.noteRewind();
    bot.start();
  },

  /** The old bot stays under its supervisor until it has been started twice more, and the new one has made a write. */
  async 'restore beside'(stage, chance, signal) {
    const old = stage.site;
    const backup = join(old.folder, 'backup');
    await ownersAtWork(stage, signal);
    await aWrite(stage, signal);
    await aMoment(stage, chance, signal);
    await old.run('backup', backup);
    const next = await stage.newSite();
    await next.run('restore', backup);
    const [exits, from] = [old.bot.exits.length, old.bot.log.length];
    stage.moveTo(next);
    const comebacks = () => old.bot.log.slice(from).split('"msg":"ready"').length - 1;
    await until(signal, () => old.bot.exits.length >= exits + 3 || comebacks() > 0);
    await aWrite(stage, signal);
    await old.retire();
    old.bot.exits.splice(exits);
    stage.noteComebacks(comebacks());
  },
} satisfies Record<string, Fault>;

export type FaultName = keyof typeof FAULTS;

export const times = (count: number, fault: FaultName): FaultName[] => Array(Math.floor(count)).fill(fault);
