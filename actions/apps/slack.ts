import { DateTime } from 'luxon';
import * as z from 'zod';
import { md } from '../../core/text/markdown.ts';
import { type Answer, kind } from '../action.ts';
import { gather, link, MORE, type Page, paragraphs, rows } from '../layout.ts';
import type { Run } from '../run.ts';
import { failureIn } from '../stop.ts';
import { readTime } from '../time/pieces.ts';
import type { SaidTime } from '../time/resolve.ts';
import { momentLabel } from '../time/span.ts';
import { entry, ownAction } from './own-action.ts';
import { type Message, markdownOf, messageSchema, type Names, peopleIn, wordsIn } from './slack-text.ts';

const PAGE = 10;
const MOST_PEOPLE = 30;
const LONGEST_STATUS = 100;

const paged = z.object({ response_metadata: z.object({ next_cursor: z.string().optional() }).optional() });
const channelsSchema = paged.extend({ channels: z.array(z.object({ id: z.string(), name: z.string() })).default([]) });
const historySchema = paged.extend({ messages: z.array(messageSchema).default([]) });
const paging = z.object({ page: z.number(), pages: z.number() }).optional();
const foundSchema = z.object({ messages: z.object({ matches: z.array(messageSchema).default([]), paging }) });
const personSchema = z.object({ user: z.object({ name: z.string().optional(), real_name: z.string().optional() }) });

/** Where a watch begins, as Slack writes a time. */
const oldestOf = ({ settings: { watching } }: Run): string | undefined => watching && (watching.since / 1000).toFixed(6);

/** Somebody whom Slack does not name keeps their id. Only the first call may ask the owner. */
async function namesIn(messages: readonly Message[], run: Run): Promise<Map<string, string>> {
  const names = new Map<string, string>();
  const lookUp = async (user: string): Promise<void> => {
    try {
      const person = await run.read({ operation: 'users_info', params: { body: { user } } }, personSchema);
      names.set(user, person.user.real_name || person.user.name || user);
    } catch (error) {
      if (!failureIn(error)) throw error;
    }
  };
  const [first, ...others] = [...new Set(messages.flatMap(peopleIn))].slice(0, MOST_PEOPLE);
  if (first) await lookUp(first);
  await run.glance(() => Promise.allSettled(others.map(lookUp)));
  return names;
}

function listOf(messages: readonly Message[], names: Names, run: Run): string {
  const lines = messages.map((message, at) => {
    const { user, username, bot_profile, channel, ts, permalink } = message;
    const author = names.get(user ?? '') || username || bot_profile?.name || user || 'An app';
    const place = channel?.is_im ? ' in a direct message' : channel?.name ? ` in #${channel.name}` : '';
    const time = DateTime.fromSeconds(Number(ts) || 0, { zone: run.now.zone });
    const head = md`**${author}**${place}, ` + link(run.timeLabel(time), permalink);
    const words = wordsIn(message).trim();
    const quoted = words.split(/\s*[\r\n]\s*/).map((line) => `> ${markdownOf(line, names)}`);
    return entry(
      at,
      // A timestamp names a message only within its channel.
      [channel?.id, ts].filter(Boolean).join(' '),
      `${head}: ${markdownOf(words.replace(/\s+/g, ' '), names, 400)}`,
      `${head}:\n\n${quoted.join('\n>\n')}`,
    );
  });
  return run.list(lines);
}

const readChannel = ownAction({
  id: 'slack_read',
  about: 'Read the latest messages of a channel.',
  sample: "what's new in #general",
  effect: 'read',
  lists: true,
  literal: true,
  slots: {
    channel: {
      type: 'word',
      about: 'channel',
      ask: 'In which channel? Give it as #name.',
      parse: (said) => (/^#[^\s#]+$/.test(said) ? said : undefined),
      distinct: true,
    },
  },
  examples: [
    "what's (new|happening|going on) in {channel}",
    'show the [latest|recent] messages (in|from) {channel}',
    'catch me up on {channel}',
    'what did I miss in {channel}',
    'read {channel}',
  ],
  operation: () => 'conversations_history',
  promise: ({ channel = 'the channel' }) => `read ${channel}`,
  async run({ channel = '' }, _, run): Promise<Answer> {
    const channels = new Map<string, string>();
    const found = await gather(async (cursor): Promise<Page<string>> => {
      const body = { types: 'public_channel,private_channel', exclude_archived: true, limit: 1000, cursor };
      const page = await run.read({ operation: 'conversations_list', params: { body } }, channelsSchema);
      for (const { id, name } of page.channels) channels.set(id, name);
      const same = page.channels.filter(({ name }) => `#${name}`.toLowerCase() === channel.toLowerCase());
      return { things: same.map(({ id }) => id), cursor: page.response_metadata?.next_cursor };
    }, 1);
    const [id] = found.things;
    if (!id && found.cursor) run.fail(`${channel} is not among the first channels that Slack lists, and I look no further.`);
    if (!id) run.fail(`Slack shows this account no channel ${channel}. Check the name, or say “list my Slack channels”.`);
    const history = async (cursor?: string): Promise<Page<Message>> => {
      const params = { body: { channel: id, limit: PAGE, cursor, oldest: oldestOf(run) } };
      const page = await run.read({ operation: 'conversations_history', params }, historySchema);
      return { things: page.messages, cursor: page.response_metadata?.next_cursor };
    };
    const { things, cursor } = await gather(history, 1, run.cursor as string | undefined);
    const list = listOf(things.toReversed(), new Map([...channels, ...(await namesIn(things, run))]), run);
    const none = cursor
      ? 'I have found nothing so far.'
      : run.cursor
        ? 'That was all.'
        : md`Nothing has been said in ${channel}.`;
    const heading = md`${run.cursor ? 'Earlier' : 'The latest'} in ${channel}:`;
    return { markdown: paragraphs(list ? heading : none, list, cursor && MORE), cursor, subject: `messages in ${channel}` };
  },
});

const search = ownAction({
  id: 'slack_search',
  about: 'Search messages.',
  sample: 'search Slack for WORDS',
  effect: 'read',
  lists: true,
  literal: true,
  slots: { words: { type: 'text', about: 'words', ask: 'What shall I look for?' } },
  examples: [
    'search Slack for {words}',
    '(find|search for|look for) {words} (in|on) Slack',
    '(find|show) Slack messages about {words}',
  ],
  operation: () => 'search_messages',
  promise: () => 'search Slack',
  async run({ words = '' }, _, run): Promise<Answer> {
    const body = { query: words, count: PAGE, sort: 'timestamp', page: Number(run.cursor ?? 1) };
    const { messages } = await run.read({ operation: 'search_messages', params: { body } }, foundSchema);
    const { matches, paging: { page, pages } = { page: 1, pages: 1 } } = messages;
    const recent = matches.filter(({ ts }) => !(Number(ts) < Number(oldestOf(run))));
    const cursor = page < pages && recent.length === matches.length ? page + 1 : undefined;
    const list = listOf(recent, await namesIn(recent, run), run);
    const none = md`I found no ${run.cursor ? 'further ' : ''}message with “${words}”${cursor ? ' so far' : ''}.`;
    const markdown = paragraphs(list ? md`Messages with “${words}”, newest first:` : none, list, cursor && MORE);
    return { markdown, cursor, subject: `Slack messages with “${words}”` };
  },
});

/** When a status goes. "For Monday" names no end, and so is part of its text. */
function endOf(until: SaidTime, run: Run): DateTime | undefined {
  const { length, days, clock } = readTime(until.text) ?? {};
  if (typeof length === 'number' && !days && !clock) return run.now.plus({ minutes: length });
  if (/^for /i.test(until.text)) return undefined;
  const time = until.text.replace(/^(?:until|till?) /i, '');
  const said = { ...until, text: readTime(time) ? time : `at ${time}` };
  return run.span(said, 'planned', { slot: 'until' }).start;
}

const setStatus = ownAction({
  id: 'slack_status',
  about: 'Set your status, until a time or for a while if one is given.',
  sample: 'set my Slack status to STATUS until 2pm',
  effect: 'write',
  literal: true,
  slots: {
    status: { type: 'text', about: 'status', ask: 'What shall your status say?' },
    // Any other time is part of the status, as in "back on Monday".
    until: { type: 'period', about: 'how long it stays, as in “until 2pm” or “for an hour”', lead: 'until,till,til,for' },
  },
  examples: ['(set|change|update) my [Slack] status to {status}', '(set|change|update) my [Slack] status to {status} {until}'],
  operation: () => 'users_profile_set',
  promise: () => 'set your status',
  async run({ status: said = '', until }, _, run): Promise<Answer> {
    const end = until && endOf(until, run);
    const status = until && !end ? `${said} ${until.text}` : said;
    if ([...status].length > LONGEST_STATUS) run.fail(`A Slack status has ${LONGEST_STATUS} characters at most. Shorten it.`);
    if (end && end <= run.now) run.ask('That time has passed. Until when shall the status stay?', 'until');
    const label = end && momentLabel(end, run.now) + (run.now.zoneName === 'UTC' ? ' (UTC)' : '');
    // Without the 0, the new status would go when the old one was due to.
    const profile = JSON.stringify({ status_text: status, status_expiration: end?.toUnixInteger() ?? 0 });
    const card = { summary: 'Set your status', details: rows({ Status: status, Until: label }) };
    await run.write(card, [{ operation: 'users_profile_set', params: { body: { profile } } }]);
    return { markdown: md`Your Slack status is now “${status}”${label ? `, until ${label}` : ''}.` };
  },
});

export const slackActions = kind([readChannel, search, setStatus], { slack: (app) => app });
