import { codeSpan } from '../../../core/text/markdown.ts';
import type { Db } from '../../../store/store.ts';
import { acceptIdentity, codeOf, readProtection, turnOff, turnOn } from '../../trust/pins.ts';
import { closeTask } from '../reply.ts';
import type { Turn } from '../turn.ts';
import { usage } from './command.ts';
import { type Intent, intentOf } from './reading/intent.ts';

function wordsOf(args: string): string[] {
  return args.toLowerCase().replaceAll('`', '').split(/\s+/);
}

/** The intake acts on `!trust on` before this command runs, since only it has the device's keys. */
export function asksForPin(text: string): boolean {
  const intent = intentOf(text);
  return intent?.command === 'trust' && wordsOf(intent.args).join(' ') === 'on';
}

export function trust(turn: Turn, { args }: Intent): Promise<void> {
  const { context, task } = turn;
  const [word = '', ...code] = wordsOf(args);
  if (!['', 'accept', 'off', 'on'].includes(word) || (word === 'accept') !== code.length > 0) {
    throw usage('!trust, !trust on, !trust off or !trust accept CODE', '!trust accept 1A2B-3C4D-5E6F-7A8B');
  }
  return turn.finish(async (tx) => {
    const { state } = await readProtection(tx.db, task.user_id);
    if (word && task.unproven)
      return { reach: 'unseen', markdown: 'Only an encrypted message from a verified device can change that.' };
    if (word === 'accept') await acceptIdentity(tx, task.user_id, code.join(''));
    if (word === 'off') await turnOff(tx, task.user_id);
    // Where the message came from a verified device, the intake has pinned it already.
    if (word === 'on') await turnOn(tx, task.user_id);
    // The notice that all their devices get is the answer.
    if (word === 'accept' || (word === 'off' && state === 'on')) return void (await closeTask(tx, task.id, 'acknowledged'));
    return { reach: 'private', markdown: await protectionLine(tx.db, context.settings.checksDevices, task.user_id) };
  });
}

const EXPOSED = 'so anyone with your Matrix password can act as you';

export async function protectionLine(db: Db, checksDevices: boolean, owner: string): Promise<string> {
  if (!checksDevices) return `The way I’m run, I can’t check your devices, ${EXPOSED}.`;
  const protection = await readProtection(db, owner);
  if (protection.state === 'off') return `Checking your devices is turned off, ${EXPOSED}. \`!trust on\` turns it on.`;
  if (protection.state !== 'on')
    return `I don’t check your devices yet, ${EXPOSED}. I start once you write from a verified (cross-signed) device in an encrypted chat.`;
  const { changed } = protection;
  const reset = changed
    ? ` Your Matrix identity has been reset. If you did that, send ${codeSpan(`!trust accept ${codeOf(changed)}`)}.`
    : '';
  return `Only your verified devices speak for you.${reset}`;
}
