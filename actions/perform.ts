import type { Sentence } from '../core/cards.ts';
import { capitalised } from '../core/text.ts';
import type { Action, Answer, Offer } from './action.ts';
import { Run, type RunSettings, type Stop, Stopped } from './run.ts';
import { type Item, saidOf, type Values } from './slots.ts';
import type { Moment } from './time/span.ts';

export interface Done extends Answer {
  kind: 'done';
  items: Item[];
  focus?: Item;
}

interface Performance extends Omit<RunSettings, 'app' | 'reading'> {
  /** The account that its items belong to: the one named, or else the default. */
  owner: string | undefined;
}

/** Runs an action to its answer, or to the point at which it needs the owner. Every caller comes through here. */
export async function perform(action: Action, offer: Offer, values: Values, settings: Performance): Promise<Done | Stop> {
  const run = new Run({ ...settings, app: offer.app, reading: readingOf(action, values, settings.moment) });
  try {
    const answer = await offer.run(values, run);
    const place = { app: offer.app.name, account: settings.owner };
    const items = run.items.map((item) => ({ ...item, ...place }));
    return { kind: 'done', ...answer, items, focus: run.focus && { ...run.focus, ...place } };
  } catch (error) {
    if (error instanceof Stopped) return error.stop;
    throw error;
  }
}

function readingOf(action: Action, values: Values, moment: Moment): Sentence {
  if (action.unworded) return {};
  const promise = action.promise(values, moment);
  const given = Object.entries(action.slots).filter(([name]) => values[name] !== undefined);
  return {
    summary: action.effect === 'read' ? capitalised(promise) : `Look up what I need to ${promise}`,
    details: given.map(([name, { about }]) => ({ name: capitalised(about), value: saidOf(values[name]) })),
  };
}
