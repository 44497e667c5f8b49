import type { Store } from '../../../store/store.ts';
import type { Intake } from '../../transport.ts';
import type { KeyDirectory } from './key-directory.ts';

/** Tells the intake of owners whose keys have changed, so that a new identity is noticed before it has written anything. */
export class KeyWatch {
  readonly #directory: KeyDirectory;
  readonly #store: Store;
  readonly #intake: Intake;
  readonly #changed = new Set<string>();

  constructor(directory: KeyDirectory, store: Store, intake: Intake) {
    this.#directory = directory;
    this.#store = store;
    this.#intake = intake;
  }

  devicesChanged(users: readonly string[]): void {
    for (const user of users) if (this.#intake.isOwner(user)) this.#changed.add(user);
  }

  async report(): Promise<void> {
    for (const user of this.#changed) {
      this.#changed.delete(user);
      try {
        const keys = await this.#directory.keys(user);
        if (keys) await this.#store.write((tx) => this.#intake.accept(tx, { kind: 'keys', user, keys }));
      } catch (error) {
        this.#changed.add(user);
        throw error;
      }
    }
  }
}
