import { DateTime } from 'luxon';
import { googleSamples } from '../../../dev/servers/google/samples.ts';
import type { World } from '../../support/world.ts';

export const ZONE = 'Pacific/Auckland';
export const bare = () => ({ ...googleSamples(), events: [], mail: [] });

/** Counts days from the world's today, which is a Tuesday. */
export class Days {
  readonly #world: World;

  constructor(world: World) {
    this.#world = world;
  }

  at(day: number, time = '00:00') {
    const [hour, minute] = time.split(':').map(Number);
    return DateTime.fromMillis(this.#world.clock.now(), { zone: ZONE }).plus({ days: day }).startOf('day').set({ hour, minute });
  }

  label(day: number) {
    return this.at(day).toFormat(this.at(day).year === this.at(0).year ? 'ccc d LLL' : 'ccc d LLL yyyy', { locale: 'en-US' });
  }
}
