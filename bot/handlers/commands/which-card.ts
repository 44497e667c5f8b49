/** An open approval, as a yes or a no finds it. */
export interface Candidate {
  id: string;
  number: number | undefined;
  /** `no` if it had not been sent when the answer came in, and `later` if the homeserver has the answer as the earlier one. */
  shown: 'yes' | 'later' | 'no';
  /** An agent or a model has spoken since, so a bare answer may be meant for that. */
  spokenOver: boolean;
  /** It is for an unproven message, and another card has just gone: it may have been put in that one's place. */
  swapped: boolean;
  /** The root of the thread that it stands in. */
  thread: string | undefined;
}

export interface Answer {
  yes: boolean;
  number: number | undefined;
  /** What it replies to. `outer` where that lay outside the ciphertext. */
  replyTo: { kind: 'card'; id: string } | { kind: 'offer' } | { kind: 'other' } | { kind: 'thread'; root: string } | undefined;
  outer: boolean;
}

/** What else waits for a word from the owner. */
export type Asking = 'offer' | 'follow_up' | undefined;

export type Meant =
  | { kind: 'card'; id: string }
  | {
      kind:
        | 'offer'
        | 'nothing'
        | 'card_ended'
        | 'no_such_number'
        | 'elsewhere'
        | 'too_early'
        | 'several'
        | 'spoken_over'
        | 'swapped';
    };

/** A yes or no settles the one thing that it can only be meant for, and never a card that the owner cannot have seen. */
export function meantBy(answer: Answer, open: readonly Candidate[], asking: Asking): Meant {
  const { number, replyTo } = answer;
  if (number !== undefined) {
    const card = open.find((each) => each.number === number);
    if (!card) return { kind: 'no_such_number' };
    if (replyTo?.kind === 'card' && replyTo.id !== card.id) return { kind: 'several' };
    return card.shown === 'no' ? { kind: 'too_early' } : { kind: 'card', id: card.id };
  }
  if (!replyTo) return meantByBare(answer, open, asking);
  const meant = meantByReply(answer, replyTo, open, asking);
  if (!answer.yes || !answer.outer || (meant.kind !== 'card' && meant.kind !== 'offer')) return meant;
  // Such a relation may keep a yes from a card, but never leads it to one.
  return meantByBare(answer, open, asking);
}

function meantByReply(
  answer: Answer,
  replyTo: NonNullable<Answer['replyTo']>,
  open: readonly Candidate[],
  asking: Asking,
): Meant {
  if (replyTo.kind === 'card') return open.some(({ id }) => id === replyTo.id) ? replyTo : { kind: 'card_ended' };
  if (replyTo.kind === 'offer') return { kind: asking === 'offer' ? 'offer' : 'nothing' };
  const inThread = replyTo.kind === 'thread' ? open.filter(({ thread }) => thread === replyTo.root) : [];
  if (inThread.length > 0) return meantByBare(answer, inThread, asking);
  return { kind: open.length > 0 || asking === 'offer' ? 'elsewhere' : 'nothing' };
}

function meantByBare({ yes }: Answer, open: readonly Candidate[], asking: Asking): Meant {
  const [card, other] = open.filter(({ shown }) => shown === 'yes');
  if (!card) return { kind: asking === 'offer' ? 'offer' : open.length > 0 ? 'too_early' : 'nothing' };
  if (other || asking === 'offer') return { kind: 'several' };
  if (card.spokenOver || asking === 'follow_up') return { kind: 'spoken_over' };
  return yes && card.swapped ? { kind: 'swapped' } : { kind: 'card', id: card.id };
}
