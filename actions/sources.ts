import { bodiesOf } from '../core/text/bodies.ts';
import type { Action, Answer } from './action.ts';
import { Progress, Run } from './run.ts';
import { type Content, type Item, isSource, itemIn, type Slot, type Source, type Values } from './slots.ts';
import { type Failure, isFailure, Stopped } from './stop.ts';

/** The file that came with the request, or the text or file of the message that it replies to. */
export type ReadChat = (wants: 'text' | 'file') => Promise<Content | Failure | undefined>;

interface Supplied {
  actions: readonly Action[];
  run: Run;
  progress: Progress;
  chat: ReadChat | undefined;
}

type Supply = NonNullable<Source['choice']>;

/** The values, with each source read: a `source` slot gets its content, and a text's slot gets its text. */
export async function withSources(action: Action, values: Values, supplied: Supplied): Promise<Values> {
  const read = { ...values };
  for (const [name, slot] of Object.entries(action.slots)) {
    const source = values[name];
    if (!isSource(source)) continue;
    const content = source.content ?? (await (source.chat ? fromChat(slot, supplied) : contentOf(name, slot, source, supplied)));
    // What comes from another app or person leaves only after the owner has seen it.
    if (!content.isOwners) supplied.run.takeCare();
    if (slot.wants === 'file' && !content.files?.length) supplied.run.fail(`There is no file in ${content.from}.`);
    read[name] = slot.type === 'source' ? content : content.text;
  }
  return read;
}

/** The action that gives an item's text or file, and the slot that takes the item. */
export function supplierOf(
  actions: readonly Action[],
  { kind, app }: Item,
  wants: Slot['wants'] = 'text',
): [Action, string] | [] {
  for (const action of actions.filter(({ supplies }) => supplies?.gives === wants)) {
    const slot = Object.keys(action.slots).find((name) => action.slots[name]?.of === kind);
    if (slot && action.offers.some((offer) => offer.app.name === app)) return [action, slot];
  }
  return [];
}

async function fromChat({ wants = 'text' }: Slot, { chat, run }: Supplied): Promise<Content> {
  const content = (await chat?.(wants)) ?? run.fail('I no longer have the message that this is about. Please send it again.');
  if (isFailure(content)) throw new Stopped(content);
  return content;
}

async function contentOf(name: string, slot: Slot, source: Source, supplied: Supplied): Promise<Content> {
  const supplies = (source.items ?? []).map((item): Supply => {
    const [action, own] = supplierOf(supplied.actions, item, slot.wants);
    if (!action || !own)
      return supplied.run.fail(`I can’t take ${slot.wants === 'file' ? 'a file' : 'text'} from ${item.label}.`);
    return {
      action: action.id,
      app: item.app,
      account: item.account,
      values: { [own]: action.slots[own]?.many ? [item] : item },
    };
  });
  const parts: Content[] = [];
  for (const supply of source.choice ? [source.choice] : supplies) {
    try {
      parts.push(await supplying(supply, source, supplied));
    } catch (error) {
      if (!(error instanceof Stopped) || error.stop.kind !== 'question') throw error;
      const options = error.stop.options.map(({ label, values }) => {
        const merged = Object.entries({ ...supply.values, ...values }).filter(([, value]) => value !== null);
        const choice = { ...supply, values: Object.fromEntries(merged) as Values };
        return { label, values: { [name]: { source: source.source, choice } } };
      });
      if (options.length === 0) supplied.run.fail(`I can’t tell what “${source.source}” is. ${error.stop.question}`);
      throw new Stopped({ kind: 'question', question: error.stop.question, options });
    }
  }
  const [only, other] = parts;
  if (only && !other) return only;
  const joined = (key: 'from' | 'text', by: string): string => parts.flatMap((part) => part[key] ?? []).join(by);
  return { from: joined('from', '; '), text: joined('text', '\n\n'), files: parts.flatMap(({ files = [] }) => files) };
}

async function supplying(supply: Supply, { source }: Source, { actions, run, progress }: Supplied): Promise<Content> {
  const action = actions.find(({ id }) => id === supply.action);
  const offer = action?.offers.find(({ app }) => app.name === supply.app);
  if (action?.effect !== 'read' || !offer) return run.fail(`I can no longer read “${source}”.`);
  const item = itemIn(supply.values);
  const settings = { ...run.settings, cursor: undefined, firstNumber: 1, supplying: true };
  const own = new Run(settings, new Progress(progress.ranges), offer.app, item?.account ?? supply.account);
  const { markdown, content, cursor }: Answer = await offer.run(supply.values, own, supply.everywhere === true && !item);
  if (content) return content;
  // It found nothing, and its answer says so.
  if (action.supplies) throw new Stopped({ kind: 'failed', markdown });
  if (cursor !== undefined) run.fail(`“${source}” is longer than one answer, so I have passed none of it on. Ask for less.`);
  return { from: source, text: bodiesOf(markdown).body };
}
