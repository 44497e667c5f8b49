import { type Google, startGoogle } from '../../dev/servers/google/google.ts';
import type { GoogleSeed } from '../../dev/servers/google/samples.ts';
import { World, type WorldOptions } from './world.ts';

/** A world with the shipped apps, each pointed at a server on loopback by its section of `apps`. */
export function shippedAt(apps: Record<string, { base_url: string }>, config: object = {}): WorldOptions {
  const allow_private = Object.values(apps).map(({ base_url }) => new URL(base_url).host);
  const own = { apps, egress: { allow_private }, catalog: { fetch_documents: false }, limits: { requests_per_minute: 10_000 } };
  return { shipped: true, config: { ...own, ...config } };
}

/** Gives each test of the file a world with the shipped apps, and a Google of its own. */
export function eachWithGoogle(seed: () => GoogleSeed, use: (world: World, google: Google) => unknown, more = () => ({})) {
  let world: World;
  let google: Google;
  beforeEach(async () => {
    google = await startGoogle({ publicUrl: 'https://connect.test', seed: seed() });
    world = await World.start(shippedAt({ google: google.settings, ...more() }));
    await use(world, google);
  });
  afterEach(async () => {
    await Promise.all([world.stop(), google.stop()]);
    expect(world.errors).toEqual([]);
  });
}
