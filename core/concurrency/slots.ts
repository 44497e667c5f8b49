/** So many pieces of work with one key run at once. The others wait, in the order they were handed in. */
export class Slots {
  readonly #count: number;
  /** By key, while it has work. */
  readonly #lines = new Map<string, { running: number; waiting: (() => void)[] }>();

  constructor(count: number) {
    this.#count = count;
  }

  waiting(key: string): number {
    return this.#lines.get(key)?.waiting.length ?? 0;
  }

  async take<T>(key: string, work: (hasWaited: boolean) => Promise<T>): Promise<T> {
    const line = this.#lines.get(key) ?? { running: 0, waiting: [] };
    this.#lines.set(key, line);
    const isFree = line.running < this.#count;
    if (isFree) line.running++;
    else await new Promise<void>((resume) => line.waiting.push(resume));
    try {
      return await work(!isFree);
    } finally {
      const next = line.waiting.shift();
      if (next) next();
      else if (--line.running === 0) this.#lines.delete(key);
    }
  }
}
