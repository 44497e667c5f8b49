import { linkById } from '../../../connections/sign-in/links.ts';
import { endSessions, pair } from '../../../connections/sign-in/sessions.ts';
import { md } from '../../../core/text/markdown.ts';
import type { Turn } from '../turn.ts';
import type { Intent } from './reading/intent.ts';

export function settingsLink({ context }: Turn): string {
  return `[Settings → Integrations](<${context.publicUrl}/settings>)`;
}

export function settings(turn: Turn): Promise<void> {
  const markdown = `Your accounts, tools, events and browsers are in ${settingsLink(turn)}.`;
  return turn.finish(async () => ({ reach: 'private', markdown }));
}

const UNPAIRED = {
  unknown: 'I don’t know that code. Check it against the page, or reload the page if it has been open for a while.',
  too_many_tries: 'That was one wrong code too many. Please wait ten minutes, then send the one that the page shows.',
};

export function pairBrowser(turn: Turn, { args: code }: Intent): Promise<void> {
  const { task } = turn;
  return turn.finish(async (tx) => {
    if (task.channel_kind !== 'dm')
      return { reach: 'unseen', markdown: 'A pairing code counts only here, in our DM. Please send it again.' };
    if (task.unproven)
      return {
        reach: 'unseen',
        markdown: 'I take a pairing code only from a verified device of yours, so no browser was signed in.',
      };
    const pairing = await pair(tx, task.user_id, code);
    if (pairing.kind !== 'paired') return { reach: 'unseen', markdown: UNPAIRED[pairing.kind] };
    const { browser, link: id } = pairing.session;
    const open = id !== null && (await linkById(tx.db, id))?.state === 'open';
    const markdown = [
      md`**${browser}** is signed in as you. For 30 days it can connect your apps and change what I may do with them.`,
      'If that isn’t your own browser, or to end this early, send `!signout`.',
    ].join(' ');
    // On a phone the page has been closed by now.
    if (open) return { reach: 'unseen', markdown, link: { id, label: 'Back to the page →' } };
    return { reach: 'unseen', markdown: `${markdown}\n\n${settingsLink(turn)}` };
  });
}

export function signOut(turn: Turn): Promise<void> {
  return turn.finish(async (tx) => {
    const ended = await endSessions(tx, turn.task.user_id);
    const markdown =
      ended === 0
        ? 'No browser is signed in as you.'
        : `I’ve signed out ${ended === 1 ? 'your browser' : `all ${ended} of your browsers`}. Your apps stay connected.`;
    return { reach: 'private', markdown };
  });
}
