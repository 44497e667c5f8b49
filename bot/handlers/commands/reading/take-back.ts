const INTERJECTION = /oh|ok|okay|no|nope|wait|actually|sorry|oops|then|please|just|now|yet|hold on/.source;
const VERB = /cancel|stop|abort|drop|scratch|skip|forget(?: about)?|never ?mind|(?:don't|do not) (?:do|send)/.source;
const THIS = /it|that|this|(?:the|that|my) (?:last )?(?:one|request)/.source;
const ALL = /(?:(?:it|that|them) )?(?:all|everything)(?: of (?:it|that|them)| (?:that|(?:my |the )?requests))?/.source;

/** These say so with no object. */
const BARE = /cancel|stop|abort|never ?mind|no wait|wait no|(?:don't|do not) send/.source;

const PHRASE = `(?:(?:${VERB}) (?:${THIS}|${ALL})|${BARE}|no to all)`;
const TAKE_BACK = new RegExp(`^(?:(?:${INTERJECTION}) ){0,4}${PHRASE}(?: (?:${PHRASE}|${INTERJECTION})){0,4}$`, 'i');

/** What a sentence takes back, if it holds nothing but words for that. "Cancel the dentist" is a request. */
export function takenBackBy(sentence: string): 'all' | 'nearest' | undefined {
  const words = sentence.replace(/[,.!;\s]+/g, ' ').trim();
  if (!TAKE_BACK.test(words)) return undefined;
  return /\b(?:all|everything)\b/i.test(words) ? 'all' : 'nearest';
}
