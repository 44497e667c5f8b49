import { gather } from '../layout.ts';
import { likeness } from '../names.ts';
import type { Run } from '../run.ts';
import { Stopped } from '../stop.ts';
import type { Named, TrackerApp } from './tracker.ts';

// How an owner says which label, and which person.

const MOST_OFFERED = 20;

export const namesOf = (some: readonly Named[]): string => some.map(({ name }) => name).join(', ');

interface Naming {
  slot: string;
  /** The slot's value with this name in the entry's place. */
  valueWith(name: string): string | string[];
  /** Completes "I found no ...". */
  none(name: string): string;
}

function chosen(run: Run, all: readonly Named[], entry: string, { slot, valueWith, none }: Naming): Named {
  const name = entry.replace(/^@/, '');
  const same = all.filter((each) => [each.name, each.id].some((own) => own.toLowerCase() === name.toLowerCase()));
  const { exact, close, isUnnamed } = likeness(name, all, { name: (each) => each.name, more: ({ also = '' }) => also });
  const found = [same, ...(isUnnamed ? [] : [exact, close])].find(({ length }) => length > 0) ?? [];
  const [only, other] = found;
  if (only && !other) {
    if (same.length === 0) run.takeCare();
    return only;
  }
  const options = (only ? found : all).slice(0, MOST_OFFERED).map((each) => ({
    label: each.also ? `${each.name} (${each.also})` : each.name,
    values: { [slot]: valueWith(slot === 'labels' ? each.name : each.id) },
  }));
  if (options.length === 0) run.fail(`I found no ${none(name)}.`);
  const question = only ? `Which “${name}” do you mean?` : `I found no ${none(name)}. Which do you mean?`;
  throw new Stopped({ kind: 'question', question, slot: slot === 'labels' ? undefined : slot, entry, options });
}

const replaced = (said: readonly string[], entry: string, name: string): string[] =>
  said.map((each) => (each === entry ? name : each));

/** Labels that exist: a service would make a new one of a slip, or pass over it. */
export async function labelsNamed(run: Run, app: TrackerApp, project: string, { labels }: { labels?: string }): Promise<Named[]> {
  if (!labels) return [];
  const { things } = await gather((cursor) => app.labels(run, project, cursor), Infinity);
  const isOne = things.some(({ name }) => name.toLowerCase() === labels.toLowerCase());
  const said = isOne
    ? [labels]
    : labels
        .replace(/[.!?]$/, '')
        .split(/,? and |, ?/)
        .filter(Boolean);
  const none = (name: string): string => `label “${name}” in ${project}`;
  return said.map((entry) =>
    chosen(run, things, entry, { slot: 'labels', none, valueWith: (name) => replaced(said, entry, name).join(', ') }),
  );
}

export async function membersNamed(
  run: Run,
  app: TrackerApp,
  project: string,
  { assignees = [], me }: { assignees?: string[]; me?: string },
): Promise<Named[]> {
  const { things } =
    assignees.length > 0 ? await gather((cursor) => app.members(run, project, cursor), Infinity) : { things: [] };
  const none = (name: string): string => `“${name}” who can be assigned in ${project}`;
  const others = assignees.map((entry) =>
    chosen(run, things, entry, { slot: 'assignees', none, valueWith: (id) => replaced(assignees, entry, id) }),
  );
  const all = me ? [await app.me(run), ...others] : others;
  if (app.holds === 'team' && all[1]) run.fail(`An issue in ${run.app.spec.label} has one assignee only.`);
  return all;
}
