import { readFile } from 'node:fs/promises';
import { parse } from 'yaml';
import * as z from 'zod';
import { randomToken } from '../../../core/ids.ts';
import { Refusal } from '../../../core/refusal.ts';

const token = z.string().regex(/^[!-~]{16,}$/);
const schema = z.object({ id: z.string().min(1), as_token: token, hs_token: token });

/** What the bot and its homeserver know each other by. */
export type Credentials = z.infer<typeof schema>;

/** `undefined` if there is no such file. */
export async function readCredentials(file: string): Promise<Credentials | undefined> {
  const text = await readFile(file, 'utf8').catch(({ code }: NodeJS.ErrnoException) => {
    if (code === 'ENOENT') return undefined;
    throw new Refusal('invalid', `The registration ${file} cannot be read (${code}).`);
  });
  if (text === undefined) return undefined;
  try {
    return schema.parse(parse(text, { schema: 'failsafe', logLevel: 'error' }));
  } catch {
    // The parser's own message would quote the tokens.
    throw new Refusal(
      'invalid',
      `${file} is no registration: it must be YAML with an id, and an as_token and hs_token of 16 characters or more. ` +
        'Mend it, or move it away and run "connect-bot registration".',
    );
  }
}

/** The homeserver's file. It claims the bot's account and nothing else. */
export function registrationOf(user: string, url: string, kept: Credentials | undefined): object {
  const localpart = user.slice(1, user.indexOf(':'));
  return {
    ...(kept ?? { id: `connect-bot-${localpart}`, as_token: randomToken(), hs_token: randomToken() }),
    url,
    sender_localpart: localpart,
    rate_limited: false,
    namespaces: {
      users: [{ exclusive: true, regex: `^${user.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&')}$` }],
      aliases: [],
      rooms: [],
    },
  };
}
