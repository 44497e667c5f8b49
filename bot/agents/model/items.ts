import type { Action } from '../../../actions/action.ts';
import type { Choice, Memory } from '../../../actions/memory.ts';
import type { Item } from '../../../actions/slots.ts';
import type { Found, ItemMemory } from '../../../connections/action-tools/prepare.ts';
import { wordsIn } from './guards/exfiltration.ts';

/** What a model can point at in one task. It is saved with the model's steps, so that a number means the same after a wait. */
export interface Items {
  /** The answer that the request follows. */
  recalled?: Memory;
  /** The model has pointed into that answer, or gone on with it. */
  follows?: true;
  /** The task has a list of its own, which has taken over the numbers. */
  renumbered?: true;
  /** After those recalled, unless `renumbered`. */
  own: Item[];
  /** How each was worded for the model, by number. */
  lines: Record<number, string>;
  choices: Choice[];
  focus?: Item;
}

export function appsIn(memory: Memory | undefined): string[] {
  const { choices = [], items = [], focus } = memory ?? {};
  return [...new Set([...choices, ...items, focus].flatMap((each) => each?.app ?? []))];
}

const NUMBERED = /^(\d{1,4})\. (.*)$/gm;

function numberedIn(text: string): { number: number; line: string }[] {
  return Array.from(text.matchAll(NUMBERED), ([, number, line = '']) => ({ number: Number(number), line }));
}

/** The last answer's numbers hold until the task's first list, which starts at 1. Its later lists go on counting. */
export class ModelItems implements ItemMemory {
  readonly hasChat: boolean;
  readonly #state: Items;

  constructor(state: Items, hasChat = false) {
    this.hasChat = hasChat;
    this.#state = state;
  }

  get #earlier(): Memory['items'] {
    return this.#state.renumbered ? [] : (this.#state.recalled?.items ?? []);
  }

  get #all(): Memory['items'] {
    return [...this.#earlier, ...this.#state.own];
  }

  async item(number: number): Promise<{ item: Item; private: boolean } | undefined> {
    const item = this.#all[number - 1];
    return item ? { item, private: number <= this.#earlier.length && this.#follow() } : undefined;
  }

  async lastChoice({ id }: Action): Promise<{ choice: Choice; private: boolean } | undefined> {
    const { choices, recalled } = this.#state;
    const own = choices.findLast(({ action }) => action === id);
    const choice = own ?? recalled?.choices.findLast(({ action }) => action === id);
    return choice && { choice, private: !own && this.#follow() };
  }

  async keep({ items, focus, choice, goesOn, private: isPrivate }: Found): Promise<number> {
    const state = this.#state;
    // A number that follows a private list would tell a shared room how long that was.
    const startsAnew = (items.length > 0 && !goesOn) || (state.recalled?.private && !isPrivate && !state.follows);
    if (startsAnew && !state.renumbered) Object.assign(state, { renumbered: true, own: [], lines: {}, choices: [] });
    const first = this.#all.length + 1;
    state.own.push(...items, ...(focus ? [focus] : []));
    state.focus = focus ?? (items.length === 1 ? items[0] : undefined);
    // Looking at one item of a list leaves that list's "more" as it is.
    if (choice && (items.length > 0 || !state.follows))
      state.choices = [...state.choices.filter(({ action }) => !goesOn || action !== choice.action), choice];
    return first;
  }

  noteShown(text: string): void {
    for (const { number, line } of numberedIn(text)) this.#state.lines[number] ??= line;
  }

  /**
   * What the owner's next words can point at. A model may reorder, drop or reword what it was given, so a number means the item
   * that its line in the `answer` shows, or nothing.
   */
  memoryOf(answer: string): Memory | undefined {
    const { recalled, follows, renumbered, choices, focus, own } = this.#state;
    const earlier = follows && !renumbered ? recalled : undefined;
    if (!earlier && choices.length === 0 && own.length === 0) return undefined;
    const shown = numberedIn(answer);
    const kept = { focus, private: earlier?.private ?? false };
    const listed = own.length - Number(own.at(-1)?.id === focus?.id);
    if (shown.length === 0 && listed <= 0)
      return { ...kept, items: earlier?.items ?? [], choices: earlier && choices.length === 0 ? earlier.choices : choices };

    const all = this.#all;
    const start = shown[0]?.number ?? 0;
    // Clients count a list themselves, so with a gap the owner sees other numbers than were written.
    if (start < 1 || start > all.length || shown.some(({ number }, at) => number !== start + at))
      return { ...kept, items: [], choices: [] };
    const before = Array.from({ length: start - 1 }, (_, at) => earlier?.items[at] ?? null);
    const items = [...before, ...shown.map(({ line }) => this.#meant(line, earlier !== undefined))];
    const isWhole = items.length === all.length && items.every((item, at) => item === all[at]);
    return { ...kept, items, choices: isWhole ? choices : [] };
  }

  /** The item that shares most words with the line, if that is half of the shorter of the two. */
  #meant(line: string, mayBeEarlier: boolean): Item | null {
    const wordsOf = (text: string): Set<string> => new Set(wordsIn(text.replace(/https?:\/\/\S+/g, ' ')));
    const said = wordsOf(line);
    const scores = this.#all.map((item, at) => {
      if (!item || (at < this.#earlier.length && !mayBeEarlier)) return 0;
      const own = wordsOf(this.#state.lines[at + 1] ?? item.label);
      const shared = [...own].filter((word) => said.has(word)).length;
      return 2 * shared >= Math.min(own.size, said.size) ? shared : 0;
    });
    const best = Math.max(...scores);
    return (best > 0 && scores.indexOf(best) === scores.lastIndexOf(best) && this.#all[scores.indexOf(best)]) || null;
  }

  /** Says whether what is followed was private. */
  #follow(): boolean {
    this.#state.follows = true;
    return this.#state.recalled?.private ?? false;
  }
}
