import { Refusal } from '../../core/refusal.ts';
import { OUTLINE } from '../directory/outline.ts';

export class OtherDigest extends Refusal {
  readonly found: string;

  constructor(found: string, pinned: string) {
    super(
      'unavailable',
      `The API document's digest is ${found}, and the spec pins ${pinned}. If the change is expected, pin the new one.`,
    );
    this.found = found;
  }
}

/** An outline's digest can be checked only once the document has been read. */
export function checkDigest(found: string, pinned: string | undefined): void {
  if (pinned !== undefined && !pinned.startsWith(OUTLINE) && pinned.toLowerCase() !== found) throw new OtherDigest(found, pinned);
}
