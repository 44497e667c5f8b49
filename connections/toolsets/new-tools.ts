import type { Operation } from '../../catalog/operation.ts';
import { LEVELS, type Level } from '../../core/levels.ts';
import type { Db } from '../../store/store.ts';
import type { Connection } from '../accounts/connections.ts';
import { readExposures } from './levels.ts';

/** Tools that an upgrade has added to a connected app. They are at `deny` until the owner gives them a level. */
export interface NewTools {
  effect: Operation['effect'];
  operations: Operation[];
  /** The highest level among the app's other tools with that effect. */
  highest: Level;
}

/** Those worth asking about: an owner who denies all of an app's writes, or all of its reads, has answered already. */
export async function listNewTools(db: Db, { id, origin }: Connection, bundled: readonly Operation[]): Promise<NewTools[]> {
  if (origin !== 'catalog') return [];
  const exposures = await readExposures(db, id);
  return (['read', 'write'] as const).flatMap((effect) => {
    const alike = bundled.filter((operation) => operation.effect === effect && !operation.returnsCredentials);
    const given = alike.flatMap(({ name }) => exposures.get(name)?.level ?? []);
    const levels = given.length > 0 ? given : Array.from(exposures.values(), ({ level }) => level);
    const highest = LEVELS.findLast((level) => levels.includes(level)) ?? 'deny';
    const operations = alike.filter(({ name }) => !exposures.get(name)?.level);
    return highest !== 'deny' && operations.length > 0 ? { effect, operations, highest } : [];
  });
}
