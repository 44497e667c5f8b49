import type { ServerResponse } from 'node:http';

/** Bounds the memory that answers take while their clients do not read them. Past the bound, the oldest lose their connections. */
export class UnsentAnswers {
  readonly #most: number;
  /** Oldest first, each with the bytes that it holds. */
  readonly #waiting = new Map<ServerResponse, number>();
  #held = 0;

  constructor(most: number) {
    this.#most = most;
  }

  /** For a response that has been written whole. */
  watch(response: ServerResponse): void {
    if (response.writableLength === 0 || response.closed) return;
    for (const oldest of this.#waiting.keys()) {
      if (this.#held + response.writableLength <= this.#most) break;
      this.#forget(oldest);
      oldest.destroy();
    }
    this.#waiting.set(response, response.writableLength);
    this.#held += response.writableLength;
    response.once('close', () => this.#forget(response));
  }

  #forget(response: ServerResponse): void {
    this.#held -= this.#waiting.get(response) ?? 0;
    this.#waiting.delete(response);
  }
}
