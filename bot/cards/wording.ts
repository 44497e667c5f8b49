import type { ApprovalCard, ConnectCard, WaitEnding } from '../../core/cards.ts';
import { clipped } from '../../core/text/plain.ts';

/** What a card says, as plain text, for every surface that shows it. */
interface Summary {
  /** The app or apps. */
  title: string;
  /** Why the card is there. */
  text: string;
  /** What happens next, or how it ended. */
  status: string;
  /** The words on its button, while it has one. */
  action?: string;
}

const LIST = new Intl.ListFormat('en-GB');

/** "Gmail", "Gmail and Slack", "Gmail, Slack and Linear". */
export function listed(labels: readonly string[]): string {
  return LIST.format(labels);
}

export function areConnected(labels: readonly string[]): string {
  return `${listed(labels)} ${labels.length > 1 ? 'are' : 'is'} connected.`;
}

/** What comes before the answer that a card's wait held up. */
export function leadOf({ mode, apps, reconnect }: ConnectCard): string {
  if (reconnect?.cause.startsWith('tools') || reconnect?.cause === 'spec') return 'Saved.';
  return mode === 'switch' ? 'Switched.' : areConnected(apps.map(({ label }) => label));
}

export function summaryOf(card: ConnectCard | ApprovalCard): Summary {
  return card.kind === 'connect' ? connectSummary(card) : approvalSummary(card);
}

/** A card's status lines. Its opening sentence is stored as a line too, for the cards file, and is left out here. */
export function newsOf(card: ConnectCard | ApprovalCard): string[] {
  const opening = card.kind === 'connect' ? connectSummary({ ...card, status: 'waiting' }).text.slice(0, 300) : undefined;
  return card.lines.map(({ text }) => text).filter((text) => text !== opening);
}

/** What is approved must be what is seen: line breaks show, and characters that hide or reorder text are spelt out. */
export function visible(value: string): string {
  const spelt = value
    .replace(/\r?\n/g, ' ⏎ ')
    .replace(/(?!\u200D|\uFE0F)[\p{Cc}\p{Cf}\p{DI}]/gu, (sign) => `\\u${sign.codePointAt(0)?.toString(16)}`);
  return spelt.trim() || '(empty)';
}

const ENDINGS: Record<WaitEnding, string> = {
  connected: '✅ Connected.',
  claim: '✅ Connected.',
  timeout: '⌛ Timed out. Ask again whenever you like.',
  expired: '⌛ Timed out. Ask again whenever you like.',
  user_changed: '⚠️ Stopped, because your workspace changed.',
  unverified: '⚠️ Stopped, because I couldn’t confirm your workspace.',
  superseded: '↓ Moved to my newer card, which covers this request too.',
  cancelled: '✖️ Cancelled.',
};

function reconnectWording(title: string, reconnect: ConnectCard['reconnect']): Record<'text' | 'action' | 'step', string> {
  const { account = 'you', cause = 'credential', reason } = reconnect ?? {};
  const again = { action: `Reconnect ${title}`, step: 'Sign in again' };
  const added = `I can do more in ${title} than when you connected it, and that needs a part which you haven’t allowed yet.`;
  return {
    credential: {
      ...again,
      text: reason ? `${title} did not accept the key of ${account}. It said: ${reason}` : `${title} has signed ${account} out.`,
    },
    scope: { ...again, text: `${title} needs more access for that than ${account} has given me.` },
    asked: { ...again, text: `Let’s renew the sign-in of ${account} to ${title}.` },
    spec: { text: `There is a new spec for ${title}.`, action: `Review ${title}`, step: 'Look at what differs' },
    tools: { text: added, action: `Review ${title}`, step: 'Choose what I may do' },
    tools_and_scope: { text: added, action: `Review ${title}`, step: `Choose what I may do, sign in again as ${account},` },
  }[cause];
}

function connectSummary(card: ConnectCard): Summary {
  const title = listed(card.apps.map(({ label }) => label));
  const several = card.apps.length > 1;
  const { text, action, step } = {
    connect: {
      text: card.again ? `${title} ${several ? 'are' : 'is'} no longer connected.` : `I can’t see ${title} yet.`,
      action: several ? 'Connect them' : `Connect ${title}`,
      step: several ? 'Connect them' : 'Connect it',
    },
    switch: {
      text: `Let’s switch your ${title} account${several ? 's' : ''}.`,
      action: 'Switch account',
      step: 'Sign in with the other one',
    },
    reconnect: reconnectWording(title, card.reconnect),
  }[card.mode];
  if (card.status === 'waiting')
    return { title, text: card.intro ?? text, action, status: `${step} and I’ll ${card.promise ?? 'take it from there'}.` };
  const switched = card.mode === 'switch' && (card.status === 'connected' || card.status === 'claim');
  const past = card.mode === 'switch' ? `You asked to switch ${title}.` : `This request needed ${title}.`;
  return { title, text: past, status: switched ? '✅ Switched.' : ENDINGS[card.status] };
}

const SETTLED: Record<Exclude<ApprovalCard['status'], 'open'>, string> = {
  approved: '✅ Approved.',
  declined: '❌ Declined. Nothing was done.',
  lapsed: '⌛ Lapsed. Nothing was done.',
  withdrawn: '✖️ Withdrawn. Nothing was done.',
};

function howToAnswer({ number, typedOnly }: ApprovalCard): string {
  const ways = typedOnly ? 'Answer “yes” or “no” in our DM' : 'React with ✅ or ❌, or answer “yes” or “no”, in our DM';
  return `${ways}${number ? ` (“yes ${number}” if several are open)` : ''}. This lapses in 30 minutes.`;
}

const LONGEST_VALUES = 120;

/** One line that tells an approval from the others. */
export function approvalLine(card: ApprovalCard): string {
  const { app, opening, plain } = card.question;
  // An action's first rows say which thing it is about.
  const details = card.question.details.slice(0, plain ? 2 : undefined);
  const values = clipped(details.map(({ value }) => visible(value)).join(', '), LONGEST_VALUES);
  return `${summaryOf(card).title}${opening ? '' : ` in ${app}`}${values && `: ${values}`}`;
}

function approvalSummary(card: ApprovalCard): Summary {
  const { app, account, summary, tool, asker, price, caution, opening } = card.question;
  const place = account ? `in ${app} as ${account}` : `in ${app}`;
  const text = `${asker ? `An agent (${asker}) asks to do this` : 'Shall I do this'} ${place}${asker ? '.' : '?'}${price ? ` It costs ${price}.` : ''}`;
  return {
    title: summary.slice(0, 200).replace(/\.$/, '') || tool,
    text: opening ?? (caution ? `${text} ${caution}` : text),
    status: card.status === 'open' ? howToAnswer(card) : SETTLED[card.status],
  };
}
