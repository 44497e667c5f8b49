import type { OwnAccount } from '../../../actions/calls.ts';
import { isSource } from '../../../actions/slots.ts';
import type { Moment } from '../../../actions/time/span.ts';
import type { Catalog } from '../../../catalog/catalog.ts';
import { appsNamedIn } from '../../../catalog/named-apps.ts';
import type { App } from '../../../catalog/spec/spec.ts';
import { knownIn } from './known.ts';
import type { Request } from './plan.ts';
import type { Hearing } from './rank.ts';
import { isSmall } from './reader/lexicon.ts';
import { type Sentence, typedOf } from './reader/words.ts';
import { sentenceIn, understand } from './understand.ts';

/** After "my", so many words may say what is the owner's. */
const REACH = 3;
const MOST_WORDS = 200;

export interface Meant {
  sure: App[];
  /** The request may need one of these, or none. */
  guessed: App[];
}

interface Workspace {
  catalog: Catalog;
  /** Its live connections. */
  own: readonly App[];
  accounts: readonly OwnAccount[];
  moment: Moment;
}

/** The apps that a request needs, for those who answer it in their own way. It is read as the chat would read it. */
export function appsMeant(text: string, { catalog, own, accounts, moment }: Workspace): Meant {
  // With no app set up, none wins a tie.
  const hearing: Hearing = { ...knownIn(catalog), accounts, moment, configured: [] };
  const sentence = sentenceIn(text, hearing.vocabulary);
  const verdict = understand(sentence, hearing);
  const connected = accounts.map(({ app }) => app);
  const named = appsNamedIn(text, catalog, own);
  const isWhole = 'plan' in verdict && !verdict.plan.partial;
  const groups = isWhole
    ? verdict.plan.requests.flatMap(groupsOf).map((names) => names.flatMap((name) => catalog.get(name) ?? []))
    : [];
  // Where no action accounts for the words, an app that they name is the one.
  const owned = isWhole || named.length > 0 ? [] : ownedIn(sentence, catalog, connected, hearing);
  const isSettled = (apps: App[]): boolean => apps.length === 1 || apps.every(({ name }) => connected.includes(name));
  const all = [...groups.map((apps) => ({ apps, isPlain: true })), ...owned];
  // In a text or a title, a name is only a word.
  const sure = [...(isWhole ? [] : named), ...all.flatMap(({ apps, isPlain }) => (isPlain && isSettled(apps) ? apps : []))];
  const guessed = all.flatMap(({ apps }) => apps).filter((app) => !sure.includes(app));
  return { sure: [...new Set(sure)], guessed: [...new Set(guessed)] };
}

/** The apps of each group could each do one part of the request. */
function groupsOf({ choices }: Request): string[][] {
  const sources = choices.flatMap(({ values }) => Object.values(values).filter(isSource));
  return [choices.map(({ app }) => app), ...sources.map(({ choice }) => (choice ? [choice.app] : []))];
}

/** What "my invoices" and the like could be. "My Outlook inbox" is in an app that is not known, and "my old inbox" may be. */
function ownedIn(
  sentence: Sentence,
  catalog: Catalog,
  connected: string[],
  { vocabulary, actions }: Hearing,
): { apps: App[]; isPlain: boolean }[] {
  const words = sentence.words.slice(0, MOST_WORDS);
  // "My calendar" is whichever one the owner has, though the word is one app's keyword.
  const connectedInstead = (app: App): App[] => {
    const offers = actions.find((action) => action.offers.some((offer) => offer.app.name === app.name))?.offers ?? [];
    const alike = offers.flatMap((offer) => (connected.includes(offer.app.name) ? (catalog.get(offer.app.name) ?? []) : []));
    return alike.length > 0 ? alike : [app];
  };
  return words.flatMap(({ key }, start) => {
    const found: { apps: App[]; isPlain: boolean }[] = [];
    let isPlain = true;
    for (let at = start + 1; /^(?:my|our)$/.test(key) && at <= start + REACH && at < words.length; at++) {
      const [word, own] = [typedOf(sentence, at, at + 1), words[at]?.key ?? ''];
      const apps = catalog.mentioned(word, connected).flatMap(connectedInstead);
      const isElsewhere = /^(?:in|on|at|with) \p{Lu}/u.test(typedOf(sentence, at + 1, at + 3));
      if (apps.length > 0) found.push({ apps, isPlain: isPlain && !isElsewhere });
      else if (/^\p{Lu}/u.test(word) || (isSmall(own) && own !== 'and')) break;
      else isPlain &&= vocabulary.has(own);
    }
    return found;
  });
}
