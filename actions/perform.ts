import type { Sentence } from '../core/cards.ts';
import { capitalised } from '../core/text/plain.ts';
import type { Action, Answer, Offer } from './action.ts';
import type { Undo } from './calls.ts';
import type { Row } from './row.ts';
import { Progress, Run, type RunSettings } from './run.ts';
import { type Item, saidOf, type Values } from './slots.ts';
import { type ReadChat, withSources } from './sources.ts';
import { type Stop, Stopped } from './stop.ts';
import type { Moment } from './time/span.ts';

export interface Done extends Answer {
  kind: 'done';
  items: Item[];
  rows: Row[];
  focus?: Item;
  undo?: Undo;
}

export interface Performance extends Omit<RunSettings, 'reading' | 'directories' | 'supplying'> {
  /** All that the catalog has, since one action may draw on others. */
  actions: readonly Action[];
  /** The default one, if absent. */
  account: string | undefined;
  everywhere?: boolean;
  chat?: ReadChat;
  /** Its writes get a card even at `allow`. */
  careful?: boolean;
}

/** Runs an action to its answer, or to the point at which it needs the owner. Every caller comes through here. */
export async function perform(action: Action, offer: Offer, values: Values, given: Performance): Promise<Done | Stop> {
  const { actions, account, everywhere = false, careful, chat, ...rest } = given;
  const directories = actions.flatMap(({ offers }) => offers.flatMap(({ app, people }) => (people ? { app, find: people } : [])));
  const settings = { ...rest, directories, reading: readingOf(action, values, given.moment) };
  const progress = new Progress();
  const run = new Run(settings, progress, offer.app, account);
  if (careful) run.takeCare();
  try {
    const answer = await offer.run(await withSources(action, values, { actions, run, progress, chat }), run, everywhere);
    const files = [...(answer.files ?? []), ...progress.files];
    return {
      kind: 'done',
      ...answer,
      files: files.length > 0 ? files : undefined,
      items: progress.rows.map(({ item }) => item),
      rows: progress.rows,
      focus: progress.focus,
      undo: progress.undo,
    };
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
