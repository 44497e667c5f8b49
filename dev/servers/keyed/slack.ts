import { Hono } from 'hono';
import { noQuirks, pageAt, type StandIn, serveStandIn } from './quirks.ts';

interface Message {
  ts: string;
  text?: string;
  [field: string]: unknown;
}

interface Workspace {
  /** The scopes of each token. One that starts with xoxb- is a bot's. */
  tokens: Record<string, string[]>;
  /** A channel's messages are oldest first. */
  channels: { id: string; name: string; is_member?: boolean; messages: Message[] }[];
  users: { id: string; name: string; real_name?: string }[];
  profile: Record<string, unknown>;
}

type Form = Record<string, string | undefined>;
type Method = [scope: string | undefined, answer: (form: Form, isBot: boolean) => object];

/** Slack's Web API, which says nearly every failure with HTTP 200. */
export function startSlack(): Promise<StandIn<Workspace>> {
  const data: Workspace = { tokens: {}, channels: [], users: [], profile: {} };
  const quirks = noQuirks();
  const fail = (error: string): object => ({ ok: false, error });
  const paged = (key: string, all: readonly object[], { cursor, limit = '100' }: Form): object => {
    const { page, next = '' } = pageAt(cursor, all, Number(limit), quirks);
    return { [key]: page, response_metadata: { next_cursor: next } };
  };
  const history = (form: Form): object => {
    const channel = data.channels.find(({ id }) => id === form.channel);
    const messages = channel?.messages.filter(({ ts }) => !form.oldest || Number(ts) > Number(form.oldest));
    return messages ? paged('messages', messages.toReversed(), form) : fail('channel_not_found');
  };
  const person = (form: Form): object => {
    const user = data.users.find(({ id }) => id === form.user);
    return user ? { user } : fail('user_not_found');
  };
  const search = ({ query = '', count = '20', page = '1' }: Form, isBot: boolean): object => {
    const all = data.channels.flatMap(({ id, name, messages }) =>
      messages.filter(({ text }) => text?.includes(query)).map((message) => ({ ...message, channel: { id, name } })),
    );
    const paging = { page: Number(page), pages: Math.ceil(all.length / Number(count)) };
    const matches = all.toReversed().slice((paging.page - 1) * Number(count), paging.page * Number(count));
    return isBot ? fail('not_allowed_token_type') : { messages: { matches, paging } };
  };
  const post = ({ channel: named, text }: Form): object => {
    const channel = data.channels.find(({ id, name }) => [id, name, `#${name}`].includes(named ?? ''));
    if (!channel || !text) return fail(channel ? 'no_text' : 'channel_not_found');
    channel.messages.push({ ts: String(Date.now() / 1000), user: 'U1', text });
    return { channel: channel.id };
  };
  const setProfile = ({ profile, name = '', value }: Form, isBot: boolean): object => {
    const fields = profile ? JSON.parse(profile) : { [name]: value };
    if (isBot || fields.status_text?.length > 100) return fail(isBot ? 'not_allowed_token_type' : 'too_long');
    return { profile: Object.assign(data.profile, fields) };
  };
  const channels = (): object[] => data.channels.map(({ messages: _, ...channel }) => channel);
  const methods: Record<string, Method> = {
    'auth.test': [undefined, (_, isBot): object => ({ team: 'Sample', user_id: 'U1', ...(isBot && { bot_id: 'B1' }) })],
    'conversations.list': ['channels:read', (form): object => paged('channels', channels(), form)],
    'conversations.history': ['channels:history', history],
    'users.list': ['users:read', (form): object => paged('members', data.users, form)],
    'users.info': ['users:read', person],
    'search.messages': ['search:read', search],
    'chat.postMessage': ['chat:write', post],
    'users.profile.set': ['users.profile:write', setProfile],
  };
  const api = new Hono().post('/api/:method', async (c) => {
    const token = c.req.header('authorization')?.replace('Bearer ', '') ?? '';
    const [scopes, [needed, answer] = []] = [data.tokens[token], methods[c.req.param('method')]];
    if (!answer || !scopes) return c.json(fail(answer ? 'invalid_auth' : 'unknown_method'));
    if (needed && !scopes.includes(needed)) return c.json({ ...fail('missing_scope'), needed, provided: scopes.join() });
    return c.json({ ok: true, ...answer((await c.req.parseBody()) as Form, token.startsWith('xoxb-')) });
  });
  return serveStandIn(api, data, quirks, fail('ratelimited'));
}
