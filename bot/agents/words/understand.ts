import type { AgentTools } from '../../handlers/responder.ts';
import { type AccountClause, accountClauses, accountsNamed, withoutAppName } from './accounts.ts';
import type { Moment } from './dates.ts';
import { type Match, Matcher } from './match.ts';
import type { Entry } from './phrasebook.ts';
import type { Value } from './slots.ts';
import { keysOf, type Sentence, sentenceOf, unquote, type Word, wordsOf } from './words.ts';

/** One way to meet a request. It is JSON, so that it outlives a restart. */
export interface Choice {
  app: string;
  recipe: string;
  values: Record<string, Value>;
  /** What the request called the account. */
  accountPart?: string;
  account?: string;
}

/** One request of a message. It has several choices while several apps fit it equally well. */
export interface Errand {
  choices: Choice[];
  /** Which apps are connected decided what is asked or shown next, so a shared room must not see that. */
  revealing: boolean;
  /** Every choice matched with nothing forgiven and nothing missing. */
  exact: boolean;
}

interface Hearing {
  entries: readonly Entry[];
  moment: Moment;
  connected: readonly string[];
  /** The apps that the operator has set up, where that is known. */
  configured?: readonly string[];
  tools: Pick<AgentTools, 'accounts'>;
}

type Reading = Match & { accountPart?: string };

const MOST_ERRANDS = 5;
const MOST_JOINS = 8;
const ASKING_WORDS = new Set(keysOf('list show what who when how am do is find search check give tell read'));

/** The requests in a message, or nothing unless recipes answer all of it. */
export async function understand(message: string, hearing: Hearing): Promise<Errand[] | undefined> {
  const [only, ...others] = wordsOf(message);
  const text = only?.quoted && others.length === 0 ? unquote(message.trim()) : message;
  const words = wordsOf(text);
  const joins = words.flatMap(({ key }, at) => (key === 'and' ? [at] : [])).slice(0, MOST_JOINS);

  const rests = new Map<number, Reading[][] | undefined>();
  const split = async (start: number): Promise<Reading[][] | undefined> => {
    for (const join of joins.filter((at) => at > start)) {
      const head = await readingsOf(sentenceOf(text, beforeJoin(text, words.slice(start, join))), hearing);
      if (!head[0]) continue;
      if (!rests.has(join)) rests.set(join, await split(join + 1));
      const rest = rests.get(join);
      if (rest?.[0]?.[0] && mayFollow(head[0], rest[0][0], sentenceOf(text, words.slice(join + 1)))) return [head, ...rest];
    }
    const whole = await readingsOf(sentenceOf(text, words.slice(start)), hearing);
    return whole.length > 0 ? [whole] : undefined;
  };
  const parts = await split(0);
  return parts && parts.length <= MOST_ERRANDS ? parts.map((readings) => errandOf(readings, hearing)) : undefined;
}

function beforeJoin(text: string, words: Word[]): Word[] {
  const last = words.at(-1);
  return last && text[last.end - 1] === ',' ? words.with(-1, { ...last, end: last.end - 1 }) : words;
}

/** After free text, "and ..." is more of that text unless it is plainly a request of its own. */
function mayFollow(head: Match, next: Match, { words, from }: Sentence): boolean {
  if (!head.openEnd) return true;
  if (head.openEnd === 'message' || missingFrom(next).length > 0) return false;
  // "titled Docs and issues" would otherwise end at "Docs", since "issues" alone asks for the list.
  if (next.entry.reads) return ASKING_WORDS.has(words[from]?.key ?? '');
  return head.entry.reads || head.entry.app !== next.entry.app;
}

/** The matches that explain the sentence best, the best of each app. */
async function readingsOf(sentence: Sentence, { entries, moment, connected, tools }: Hearing): Promise<Reading[]> {
  const read = (clause?: AccountClause): Reading[] => {
    const matcher = new Matcher(sentence, moment, clause);
    return entries
      .flatMap((entry) => matcher.matches(entry))
      .map((match) => {
        const accountPart = clause && withoutAppName(clause.part, match.entry.app.spec.label);
        return { ...match, named: match.named || (clause?.certain === true && !accountPart), accountPart };
      });
  };

  const plain = read();
  const withAccount: Reading[] = [];
  const withUnknownAccount: Reading[] = [];
  for (const clause of accountClauses(sentence)) {
    // "as ada" is part of a slot's value before it is an account, unless quotes have ended the value.
    if (!clause.certain && plain.length > 0 && !sentence.words[clause.from - 1]?.quoted) continue;
    for (const reading of read(clause)) {
      const app = reading.entry.app.name;
      const accounts = connected.includes(app) ? await tools.accounts(app) : [];
      if (accountsNamed(accounts, reading.accountPart ?? '', clause.certain).length > 0) withAccount.push(reading);
      else if (clause.certain) withUnknownAccount.push(reading);
    }
  }

  const all = [withAccount, plain, withUnknownAccount].find((readings) => readings.length > 0) ?? [];
  const fitting = best(
    best(all, ({ named }) => Number(named)),
    ({ freeWords }) => -freeWords,
  );
  const byApp = new Map<string, Reading>();
  for (const reading of fitting.toSorted(
    (a, b) => missingFrom(a).length - missingFrom(b).length || Number(b.exact) - Number(a.exact),
  )) {
    if (!byApp.has(reading.entry.app.name)) byApp.set(reading.entry.app.name, reading);
  }
  return [...byApp.values()];
}

function errandOf(readings: Reading[], { connected, configured }: Hearing): Errand {
  const usable = readings.filter(({ entry }) => connected.includes(entry.app.name));
  const chosen = usable.length > 0 ? usable : toConnect(readings, configured);
  const gaps = new Set(readings.map((reading) => missingFrom(reading).join()));
  return {
    choices: chosen.map(({ entry, values, accountPart }) => ({
      app: entry.app.name,
      recipe: entry.id,
      values,
      ...(accountPart ? { accountPart } : {}),
    })),
    revealing: gaps.size > 1,
    exact: chosen.every((reading) => reading.exact && missingFrom(reading).length === 0),
  };
}

/** Of apps that fit equally well, one that the operator has set up gets the card. With none such, the owner is asked. */
function toConnect(readings: Reading[], configured: Hearing['configured']): Reading[] {
  const available = best(readings, ({ entry: { app } }) => Number(!app.spec.coming_soon && !app.spec.prefer_skill));
  const setUp = available.find(
    ({ entry: { app } }) => !configured || configured.some((name) => name === app.name || name === app.spec.oauth?.provider),
  );
  return setUp ? [setUp] : available;
}

/** The slots that must still be asked for. */
export function missingFrom({ entry, values }: Pick<Match, 'entry' | 'values'>): string[] {
  return [...entry.slots]
    .filter(([name, slot]) => slot.default === undefined && !Object.hasOwn(values, name))
    .map(([name]) => name);
}

function best<T>(items: T[], score: (item: T) => number): T[] {
  const top = Math.max(...items.map(score));
  return items.filter((item) => score(item) === top);
}
