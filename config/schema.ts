import * as z from 'zod';
import { DEFAULT_LIMITS, type Limits } from '../core/limits.ts';

// The file is read with YAML's failsafe schema, where every scalar is text: a password of `0123` or `no` stays what was typed.

const text = z.string().min(1, 'must not be empty');

/** An empty key, as when every line under it is commented out, counts as absent. */
function blank<T extends z.ZodType>(schema: T): z.ZodPreprocess<T> {
  return z.preprocess((value) => (value === '' || value === null ? undefined : value), schema);
}

function section<T extends z.ZodRawShape>(shape: T): z.ZodPreprocess<z.ZodObject<T, z.core.$strict>> {
  return z.preprocess((value) => value || {}, z.strictObject(shape));
}

/** One item needs no brackets. */
function list<T extends z.ZodType>(item: T): z.ZodPreprocess<z.ZodArray<T>> {
  return z.preprocess((value) => (value ? [value].flat() : []), z.array(item));
}

function oneOf<const T extends string>(words: readonly T[]): z.ZodType<T> {
  return z.preprocess((value) => (typeof value === 'string' ? value.toLowerCase() : value), z.enum(words)) as z.ZodType<T>;
}

const url = z
  .url({ protocol: /^https?$/, error: 'must be a URL such as https://matrix.example.org' })
  .transform((value) => new URL(value).href.replace(/\/+$/, ''));

const userId = z.string().regex(/^@[^\s:*]+:[^\s,*]+$/, 'must be a Matrix id such as "@assistant:example.org"');
const userPattern = z.string().regex(/^@[^\s:]+:[^\s,]+$/, 'must be a Matrix id such as "@ada:example.org", or "@*:example.org"');

const HOST_PORT = /^(\[[\da-f:.]+\]|[^\s:/]+):(\d{1,5})$/i;
const hostPort = z
  .string()
  .refine((value) => Number(HOST_PORT.exec(value)?.[2]) < 65536, 'must be a host and a port, such as 127.0.0.1:8420')
  .toLowerCase();
const address = hostPort.transform((value) => {
  const colon = value.lastIndexOf(':');
  return { host: value.slice(0, colon).replace(/^\[|\]$/g, ''), port: Number(value.slice(colon + 1)) };
});

const flag = z.stringbool({ error: 'must be true or false' });
const count = z
  .string()
  .regex(/^[1-9]\d*$/, 'must be a whole number above 0, in digits only')
  .transform(Number);
const limits = section(
  Object.fromEntries(Object.entries(DEFAULT_LIMITS).map(([name, value]) => [name, blank(count.default(value))])),
) as unknown as z.ZodType<Limits>;

const app = section({
  client_id: blank(text.optional()),
  client_secret: blank(text.optional()),
  base_url: blank(url.optional()),
  authorize_url: blank(url.optional()),
  token_url: blank(url.optional()),
  revoke_url: blank(url.optional()),
});

const appservice = z
  .strictObject({ registration: text, listen: blank(address.prefault('127.0.0.1:8422')), url: blank(url.optional()) })
  .refine(({ listen, url }) => url || !['0.0.0.0', '::'].includes(listen.host), {
    path: ['url'],
    error: 'is needed when listen is every address. It is where the homeserver reaches the bot, such as http://bot:8422',
  })
  .transform(({ listen: { host, port }, url, registration }) => ({
    registration,
    listen: { host, port },
    url: url ?? `http://${host.includes(':') ? `[${host}]` : host}:${port}`,
  }));

const HOSTED = { openai: 'https://api.openai.com/v1', anthropic: 'https://api.anthropic.com/v1' };
/** Ollama's port. Its context is 4,096 tokens on most machines, and it drops what does not fit without a word. */
const OLLAMA = /^\w+:\/\/[^/]+:11434(\/|$)/;

const model = z
  .strictObject({
    provider: blank(oneOf(['openai-compatible', 'openai', 'anthropic']).default('openai-compatible')),
    base_url: blank(url.refine((value) => !/^[^/]*\/\/[^/]*@/.test(value), 'must hold no password: use api_key').optional()),
    name: text,
    api_key: blank(
      z
        .string()
        .trim()
        .regex(/^[!-~]+$/, 'must be the key alone, with no spaces')
        .optional(),
    ),
    steps: blank(count.default(12)),
    seconds: blank(count.default(180)),
    context_tokens: blank(count.refine((value) => value >= 2048, 'must be 2048 at least').optional()),
    answer_tokens: blank(count.optional()),
    request_tokens: blank(count.default(200_000)),
    result_characters: blank(count.refine((value) => value >= 1000, 'must be 1000 at least').default(16_000)),
  })
  .refine(({ provider, base_url }) => base_url || provider in HOSTED, {
    path: ['base_url'],
    error: 'is missing. It is a URL such as http://127.0.0.1:11434/v1',
  })
  .refine(({ provider, api_key }) => api_key || !(provider in HOSTED), { path: ['api_key'], error: 'is missing' })
  .transform((given) => ({
    ...given,
    base_url: given.base_url ?? HOSTED[given.provider as keyof typeof HOSTED],
    context_tokens: given.context_tokens ?? (OLLAMA.test(given.base_url ?? '') ? 4096 : 128_000),
    // OpenAI's models spend these on their reasoning too.
    answer_tokens: given.answer_tokens ?? (given.provider === 'openai' ? 16_000 : 4096),
  }));

/** What the egress reads. It needs nothing of Matrix, so those variables may be unset where it runs alone. */
export const egressSchema = z.object({
  data_dir: blank(text.default('./data')),
  catalog: section({ dirs: list(text), fetch_documents: blank(flag.default(true)), directory_url: blank(url.optional()) }),
  app_domains: list(text.toLowerCase()),
  apps: blank(z.record(z.string(), app).default({})),
  egress: section({
    allow_private: list(hostPort),
    key_file: blank(text.optional()),
    url: blank(url.optional()),
    listen: blank(address.optional()),
    token: blank(z.string().min(16, 'must have 16 characters at least').optional()),
    proxy: blank(url.optional()),
    ca_file: blank(text.optional()),
  }).refine((egress) => egress.token || !(egress.url || egress.listen), {
    path: ['token'],
    error: 'is needed when the egress is reached over HTTP',
  }),
  limits,
  log: section({ level: blank(oneOf(['debug', 'info', 'warn', 'error']).default('info')) }),
});

export const configSchema = z
  .strictObject({
    matrix: z
      .strictObject({
        homeserver: url.refine(
          (value) => !/^[^/]*\/\/[^/]*@|[?#]/.test(value),
          'must be the address alone, such as https://matrix.example.org',
        ),
        user: userId,
        password: blank(text.optional()),
        access_token: blank(text.trim().optional()),
        refresh_token: blank(text.trim().optional()),
        client_id: blank(text.trim().optional()),
        recovery_key: blank(text.optional()),
        openid_url: blank(url.optional()),
        appservice: blank(appservice.optional()),
        source: blank(oneOf(['matrix', 'ag2space']).default('matrix')),
      })
      .refine((matrix) => matrix.password || matrix.access_token || matrix.appservice, 'needs a password or an access_token'),
    owners: list(userPattern).refine((owners) => owners.length > 0, 'needs one Matrix id at least, such as "@ada:example.org"'),
    team: list(userPattern),
    collaborators: list(userPattern),
    public_url: blank(
      url.refine((value) => new URL(value).origin === value, 'must have no path: give the bot a host name of its own').optional(),
    ),
    listen: blank(address.prefault('127.0.0.1:8420')),
    database: blank(
      z
        .string()
        .trim()
        .refine(
          (value) => /^postgres(ql)?:\/\//.test(value) && URL.canParse(value),
          'must be a URL such as postgres://bot:PASSWORD@db.example.org/bot, with signs in the password percent-encoded. Leave it out for SQLite',
        )
        .optional(),
    ),
    agent: section({
      model: blank(model.optional()),
      kind: blank(oneOf(['recipes', 'model', 'external']).default('recipes')),
      workspace: blank(text.optional()),
      timeout_minutes: blank(count.default(10)),
      fresh_per_task: blank(flag.default(false)),
    }),
    mcp: section({ station: blank(flag.default(false)) }),
    retention: section({
      conversation_days: blank(count.default(7)),
      room_days: blank(count.default(30)),
      event_days: blank(count.default(90)),
    }),
    metrics: section({ listen: blank(address.optional()) }),
    cards: section({ private: list(oneOf(['dm', 'panel', 'ag2'])) }),
    ...egressSchema.shape,
  })
  .superRefine((config, context) => {
    const refuse = (path: string[], message: string): void => context.addIssue({ code: 'custom', path, message });
    if (config.owners.some((owner) => owner.toLowerCase() === config.matrix.user.toLowerCase())) {
      refuse(['matrix', 'user'], 'is also an owner. The bot needs a Matrix account of its own');
    }
    if (config.cards.private.includes('ag2') && !config.agent.workspace) {
      refuse(['cards', 'private'], 'lists ag2, which needs agent.workspace: the folder that the AG2 Space client reads');
    }
    if (config.agent.kind === 'model' && !config.agent.model) {
      refuse(['agent', 'kind'], 'is model, which needs agent.model with a name and a base_url');
    }
    if (config.metrics.listen?.port === config.listen.port) {
      refuse(['metrics', 'listen'], 'has the port of listen, which is the public one. Give it another, such as 127.0.0.1:9420');
    }
    if (config.agent.kind === 'external' && !config.agent.workspace) {
      refuse(['agent', 'kind'], 'is external, which needs agent.workspace: the folder for its task and result files');
    }
    const several = config.owners.length > 1 || config.owners.some((owner) => owner.includes('*'));
    if (several && config.agent.workspace?.includes('{owner}') === false) {
      refuse(['agent', 'workspace'], 'must contain {owner}, since there are several owners');
    }
  });
