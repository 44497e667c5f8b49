import type { Dispatcher } from 'undici';
import { type Clock, MINUTE, SECOND } from '../../core/clock.ts';
import { type Admit, LARGE_BYTES } from '../../core/concurrency/byte-budget.ts';

export interface RawAnswer {
  status: number;
  headers: Record<string, string | string[] | undefined>;
  body: Buffer;
}

export interface Bounds {
  clock: Clock;
  /** Epoch milliseconds. */
  deadline: number;
  bytes: number;
  /** Past `LARGE_BYTES`, no more is read until this has made room. That wait is not the service's, and does not count. */
  admit?: Admit;
  /** Sees each chunk, and says whether the answer is whole although the service has not ended it. */
  completes?(chunk: Buffer, headers: RawAnswer['headers']): boolean;
}

/** A round trip that brought no whole answer. While `sent` is false, not one byte of the request has left, and none will. */
export class TripFailure extends Error {
  override readonly name = 'TripFailure';
  readonly reason: 'late' | 'large' | 'crowded' | 'broken';
  readonly sent: boolean;

  constructor(reason: TripFailure['reason'], sent: boolean, cause?: NodeJS.ErrnoException) {
    // The code alone where there is one: a parser's message can quote what it was reading.
    super(cause?.code === 'UND_ERR_ABORTED' ? cause.message : (cause?.code ?? cause?.name ?? reason), { cause });
    this.reason = reason;
    this.sent = sent;
  }
}

const LONGEST_WAIT_FOR_ROOM = 2 * MINUTE;

/** Most messages come in one chunk, which needs no copy. */
export function joined(chunks: Buffer[]): Buffer {
  return chunks.length === 1 ? (chunks[0] as Buffer) : Buffer.concat(chunks);
}

/** One request and its whole answer. It goes below undici's `request`, which cannot say whether a failed request was written. */
export function roundTrip(dispatcher: Dispatcher, request: Dispatcher.DispatchOptions, bounds: Bounds): Promise<RawAnswer> {
  return new Promise((resolve, reject) => {
    const chunks: Buffer[] = [];
    let size = 0;
    let head: Omit<RawAnswer, 'body'> = { status: 0, headers: {} };
    let writing: Dispatcher.DispatchController | undefined;
    let failure: TripFailure | undefined;
    let whole = false;
    let { admit } = bounds;

    let cancelTimer = bounds.clock.after(bounds.deadline - bounds.clock.now(), () => fail('late'));
    function fail(reason: TripFailure['reason'], cause?: Error): void {
      if (failure) return;
      failure = new TripFailure(reason, writing !== undefined, cause);
      cancelTimer();
      reject(failure);
      if (reason !== 'broken') writing?.abort(failure);
    }

    function finish(): void {
      cancelTimer();
      if (!whole) resolve({ status: head.status, headers: head.headers, body: joined(chunks.splice(0)) });
      whole = true;
    }

    /** The rest waits in the kernel's buffers and at the service. */
    function awaitRoom(controller: Dispatcher.DispatchController, room: Promise<void>): void {
      const left = bounds.deadline - bounds.clock.now();
      controller.pause();
      cancelTimer();
      cancelTimer = bounds.clock.after(LONGEST_WAIT_FOR_ROOM, () => fail('crowded'));
      void room.then(() => {
        if (failure || whole) return;
        cancelTimer();
        cancelTimer = bounds.clock.after(left, () => fail('late'));
        controller.resume();
      });
    }

    dispatcher.dispatch(request, {
      onRequestStart(controller): void {
        if (failure) controller.abort(failure);
        else writing = controller;
      },
      onResponseStart(_controller, status, headers): void {
        head = { status, headers };
        if (request.method !== 'HEAD' && status !== 304 && Number(headers['content-length']) > bounds.bytes) fail('large');
      },
      onResponseData(controller, chunk): void {
        size += chunk.length;
        if (size > bounds.bytes) fail('large');
        if (failure || whole) return;
        chunks.push(chunk);
        if (bounds.completes?.(chunk, head.headers)) {
          finish();
          // Most servers end the stream now, which keeps the connection for the pool. The others are hung up on.
          cancelTimer = bounds.clock.after(SECOND, () => fail('late'));
          return;
        }
        const declared = Number(head.headers['content-length']);
        if (!admit || (declared || size) <= LARGE_BYTES || size === declared) return;
        awaitRoom(controller, admit((!head.headers['content-encoding'] && declared) || bounds.bytes));
        admit = undefined;
      },
      onResponseEnd: finish,
      onResponseError: (_controller, error): void => fail('broken', error),
    });
  });
}
