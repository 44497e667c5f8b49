import type { Task } from '../state/tasks.ts';
import type { Context } from './context.ts';
import type { Reply } from './reply.ts';

const inRoom = (markdown: string): Reply => ({ reach: 'public', markdown });
const unseen = (markdown: string): Reply => ({ reach: 'unseen', markdown });
const alert = (markdown: string): Reply => ({ reach: 'unseen', alert: true, markdown });

/** One sentence for a message that cannot be run. */
export function problemReply({ settings: { limits } }: Context, problem: NonNullable<Task['problem']>): Reply {
  const replies: Record<typeof problem, Reply> = {
    not_text: inRoom('I can only read text, so please write what you need.'),
    file_alone: inRoom('Please write what I shall do with that.'),
    voice: inRoom('I can’t listen to that, so please write what you need.'),
    empty: inRoom('I’m here: write what you need, or send `!help`.'),
    too_long: inRoom(
      `That is more than the ${limits.message_characters.toLocaleString('en')} characters that I read, so please shorten it.`,
    ),
    too_many: inRoom('That is more than I can take in one minute, so I’m skipping your requests until it has passed.'),
    pasted_key: alert(
      'That looks like a key, so I haven’t kept or used it. A chat is no safe place for one: please revoke it, and delete the message if I wasn’t allowed to. ' +
        'Then type a new key on the page that a Connect card leads to; `!connect APP` gets you one. ' +
        'If it was a hash or an id, say what it is, as in “commit …”, or send it as a reply to my question.',
    ),
    unreadable: alert(
      'That room is encrypted, and I’m set up without encryption, so I can’t read it and won’t write there. ' +
        'If your message was for me, please send it here. This chat is not encrypted.',
    ),
    failed: alert('Something went wrong when I read this, so I haven’t acted on it. If it was for me, please send it again.'),
    undecryptable: alert(
      'I couldn’t decrypt this message, because its key never reached me. If it was for me, please send it again.',
    ),
    late: alert(
      'The key for this message has only now reached me, so I haven’t run it. If you still want it, please send it again.',
    ),
    edit_late: unseen(
      'I had finished with that message before you edited it, so the edit runs nothing, and whatever the message did or set still stands. To ask for that, send it as a new message.',
    ),
    edit_begun: alert(
      'I had already begun when you edited that, so I’ve stopped, and the edit runs nothing. ' +
        'Part of it may have been done, so please check before you ask again.',
    ),
    edit_to_reply: unseen(
      'Nothing more will run for the message that you edited. To answer a card or cancel anything else, send a new message.',
    ),
    edit_of_answer: alert('You’ve changed your answer to my question, so I’ve dropped that request. Please ask again.'),
  };
  return { ...replies[problem], ending: 'not_understood' };
}
