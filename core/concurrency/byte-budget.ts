/** An answer up to this size is read, checked and parsed at once. A larger one waits for room, and is worked on in slices. */
export const LARGE_BYTES = 256 * 1024;

/** Resolves once there is room in memory for so many bytes. */
export type Admit = (bytes: number) => Promise<void>;

interface Claim {
  bytes: number;
  isGranted: boolean;
  grant(): void;
}

interface Share {
  held: number;
  waiting: Claim[];
}

/** Bounds the bytes that are in memory at once, in all and for each owner. Owners who wait take turns. */
export class ByteBudget {
  readonly #total: number;
  readonly #each: number;
  /** By owner, in the order of their turns. */
  readonly #shares = new Map<string, Share>();
  #held = 0;

  constructor({ total, each }: { total: number; each: number }) {
    this.#total = total;
    this.#each = each;
  }

  /** What `work` is admitted is held until it ends. A later claim takes the place of an earlier one, so that nobody waits while they hold room. */
  async spend<T>(owner: string, work: (admit: Admit) => Promise<T>): Promise<T> {
    let claim: Claim | undefined;
    const admit: Admit = (wanted) =>
      new Promise((grant) => {
        // What is larger than a share takes all of it.
        const bytes = Math.min(wanted, this.#each);
        if (claim?.isGranted && claim.bytes >= bytes) return grant();
        if (claim) this.#drop(owner, claim);
        claim = { bytes, isGranted: false, grant };
        const share = this.#shares.get(owner) ?? { held: 0, waiting: [] };
        this.#shares.set(owner, share);
        share.waiting.push(claim);
        this.#serve();
      });
    try {
      return await work(admit);
    } finally {
      if (claim) this.#drop(owner, claim);
    }
  }

  #drop(owner: string, claim: Claim): void {
    const share = this.#shares.get(owner) as Share;
    if (claim.isGranted) {
      share.held -= claim.bytes;
      this.#held -= claim.bytes;
    } else share.waiting.splice(share.waiting.indexOf(claim), 1);
    this.#shares.delete(owner);
    if (share.held > 0 || share.waiting.length > 0) this.#shares.set(owner, share);
    this.#serve();
  }

  /** An owner who is served goes to the back, where this loop meets them again. */
  #serve(): void {
    for (const [owner, share] of this.#shares) {
      const [claim] = share.waiting;
      if (!claim || share.held + claim.bytes > this.#each) continue;
      // Smaller claims do not overtake it, or it might never get its turn.
      if (this.#held + claim.bytes > this.#total) return;
      share.waiting.shift();
      share.held += claim.bytes;
      this.#held += claim.bytes;
      this.#shares.delete(owner);
      this.#shares.set(owner, share);
      claim.isGranted = true;
      claim.grant();
    }
  }
}
