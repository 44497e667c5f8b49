// The commands for an outside agent. Each prints one JSON object, and exits with 0 (done), 1 (a plain no) or 2 (a set-up problem).

interface Flag {
  about: string;
  /** What the help calls its value. A flag without one takes none. */
  value?: string;
  required?: boolean;
}

/** Each flag that was given, with all its values. */
export type Flags = ReadonlyMap<string, readonly string[]>;

export interface AgentUsage {
  /** As the help writes them: `<one>`, `<one or more...>` or `[any...]`. */
  words: string[];
  about: string;
  flags?: Record<string, Flag>;
  /** What the bot is sent. */
  input(words: string[], flags: Flags): object;
}

/** The last one counts. */
export const flagValue = (flags: Flags, name: string): string | undefined => flags.get(name)?.at(-1);

export const COMMON_FLAGS: Record<string, Flag> = {
  config: { value: 'file', about: 'the configuration, unless CONNECT_BOT_URL and CONNECT_BOT_TOKEN are set' },
  owner: { value: 'user', about: 'whose workspace, where the bot has several owners' },
};

function carding(slugs: string, about: string, more: Record<string, Flag>): AgentUsage {
  return {
    words: [slugs],
    about,
    flags: {
      room: { value: 'id', required: true, about: "the task's room" },
      'reply-to': { value: 'event', required: true, about: "the task's source_message_id" },
      task: { value: 'id', required: true, about: "the task's id" },
      'owner-from-task': { about: 'in place of --owner' },
      request: { value: 'text', about: "the owner's request" },
      'request-file': { value: 'path', about: 'the request from a file, or with - from standard input' },
      private: { about: 'the room is shared, so only the owner sees the card' },
      line: { value: 'text', about: 'a line for the card, the first being its intro' },
      ...more,
    },
    input: (slugs, flags) => ({
      ...Object.fromEntries(['room', 'task', 'owner', 'error', 'account'].map((name) => [name, flagValue(flags, name)])),
      slugs,
      lines: flags.get('line'),
      private: flags.has('private'),
      switch: flags.has('switch'),
    }),
  };
}

const SWITCH = { switch: { about: 'wait for another account' } };

export const AGENT_COMMANDS: ReadonlyMap<string, AgentUsage> = new Map(
  Object.entries<AgentUsage>({
    find: { words: ['<words...>'], about: 'look an app up by its slug or name', input: (words) => ({ words: words.join(' ') }) },
    status: {
      words: ['[slugs...]'],
      about: 'list connections and waits',
      flags: { room: { value: 'id', about: "only this room's waits and cards" } },
      input: (slugs, flags) => ({ slugs, room: flagValue(flags, 'room') }),
    },
    await: carding('<slugs...>', 'have a task wait for apps, and show the owner a card', SWITCH),
    card: carding('<slugs...>', 'as await, and also print the apps and the card', SWITCH),
    reauth: carding('<slug>', 'as card, for an account that must sign in again', {
      error: { value: 'text', required: true, about: 'the error that the call gave' },
      account: { value: 'account', about: "the account's id or label" },
    }),
    note: {
      words: ['<wait>', '<text...>'],
      about: 'add a line to a private card',
      flags: { status: { value: 'status', about: "the card's status, once its wait has ended" } },
      input: ([wait, ...text], flags) => ({ wait, text: text.join(' '), status: flagValue(flags, 'status') }),
    },
    claim: { words: ['<room>'], about: "take over a room's ready waits, to answer them yourself", input: ([room]) => ({ room }) },
    'verify-account': {
      words: ['<wait>'],
      about: "say whether a wait's workspace is still the one in use",
      input: ([wait]) => ({ wait }),
    },
    'set-default': {
      words: ['<slug>', '<account...>'],
      about: "choose an app's default account",
      input: ([slug, ...account]) => ({ slug, account: account.join(' ') }),
    },
    rearm: { words: [], about: 'sweep the waits', input: () => ({}) },
    precheck: { words: [], about: 'a Claude Code hook: say which apps a task needs', input: () => ({}) },
  }),
);
