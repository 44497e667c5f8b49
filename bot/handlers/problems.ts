import type { Task } from '../state/tasks.ts';
import type { Context } from './context.ts';
import type { Reply } from './reply.ts';

/** One sentence for a message that cannot be run. */
export function problemReply({ settings: { limits } }: Context, problem: NonNullable<Task['problem']>): Reply {
  const replies: Record<typeof problem, Reply> = {
    not_text: { reach: 'public', markdown: 'I can only read text, so please write what you need.' },
    empty: { reach: 'public', markdown: 'I’m here: write what you need, or send `!help`.' },
    too_long: {
      reach: 'public',
      markdown: `That is more than the ${limits.message_characters.toLocaleString('en')} characters that I read, so please shorten it.`,
    },
    too_many: {
      reach: 'public',
      markdown: 'That is more than I can take in one minute, so I’m skipping your requests until it has passed.',
    },
    pasted_key: {
      reach: 'unseen',
      alert: true,
      markdown:
        'That looks like a key, so I haven’t kept or used it. A chat is no safe place for one: please revoke it, and delete the message if I wasn’t allowed to. ' +
        'Then type a new key on the page that a Connect card leads to; `!connect APP` gets you one. ' +
        'If it was a hash or an id, say what it is, as in “commit …”, or send it as a reply to my question.',
    },
    unreadable: {
      reach: 'unseen',
      alert: true,
      markdown:
        'That room is encrypted, and I’m set up without encryption, so I can’t read it and won’t write there. ' +
        'If your message was for me, please send it here. This chat is not encrypted.',
    },
    failed: {
      reach: 'unseen',
      alert: true,
      markdown: 'Something went wrong when I read this, so I haven’t acted on it. If it was for me, please send it again.',
    },
    undecryptable: {
      reach: 'unseen',
      alert: true,
      markdown: 'I couldn’t decrypt this message, because its key never reached me. If it was for me, please send it again.',
    },
    late: {
      reach: 'unseen',
      alert: true,
      markdown:
        'The key for this message has only now reached me, so I haven’t run it. If you still want it, please send it again.',
    },
    edit_late: {
      reach: 'unseen',
      markdown:
        'I had finished with that message before you edited it, so the edit runs nothing. To ask for that, send it as a new message.',
    },
    edit_begun: {
      reach: 'unseen',
      alert: true,
      markdown:
        'I had already begun when you edited that, so I’ve stopped, and the edit runs nothing. ' +
        'Part of it may have been done, so please check before you ask again.',
    },
    edit_to_reply: {
      reach: 'unseen',
      markdown:
        'Nothing more will run for the message that you edited. To answer a card or cancel anything else, send a new message.',
    },
    edit_of_answer: {
      reach: 'unseen',
      alert: true,
      markdown: 'You’ve changed your answer to my question, so I’ve dropped that request. Please ask again.',
    },
  };
  return { ...replies[problem], ending: 'not_understood' };
}
