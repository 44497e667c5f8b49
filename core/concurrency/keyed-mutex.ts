/** Work that shares a key runs one at a time, in the order it was handed in. */
export class KeyedMutex {
  readonly #last = new Map<string, Promise<void>>();

  take<T>(key: string, work: () => Promise<T>): Promise<T> {
    const result = (this.#last.get(key) ?? Promise.resolve()).then(work);
    const release = (): void => {
      if (this.#last.get(key) === over) this.#last.delete(key);
    };
    const over = result.then(release, release);
    this.#last.set(key, over);
    return result;
  }

  get busy(): boolean {
    return this.#last.size > 0;
  }

  async idle(): Promise<void> {
    while (this.busy) await Promise.all(this.#last.values());
  }
}
