/** Of several in one message, the earliest here is answered. */
const PHRASES = {
  how_are_you:
    /how (?:are|r) (?:you|u|things)(?: doing)?(?: today)?|how(?:'?s| is) (?:it going|your day|everything)|(?:are )?you (?:there|awake|around)/,
  goodbye:
    /(?:good ?)?bye|good ?night|see (?:you|ya)(?: later| soon| tomorrow)?|talk (?:to you )?(?:later|soon)|that(?:'?s| is|'ll be) all(?: for (?:now|today))?|have a (?:good|nice|great) (?:day|evening|night|weekend|one)/,
  thanks:
    /(?:many )?thanks?(?: you)?(?: (?:a lot|so much|very much|again|for (?:that|(?:the|your) help)))?|thx|ty|cheers|much appreciated|🙏/u,
  good_day: /(?:good )?(?:morning|afternoon|evening)|good day/,
  hello: /(?:hi|hello|hey|hiya|howdy|yo)(?: there| again| bot)?|👋/u,
  noted:
    /ok(?:ay)?|k|great|cool|nice|perfect|awesome|good|fine|excellent|all ?right|got it|gotcha|understood|noted|i see|(?:sounds|looks) good|makes sense|good to know|👍|👌/u,
};

export type SmallTalk = keyof typeof PHRASES;

const LONGEST = 80;
const KINDS = Object.keys(PHRASES) as SmallTalk[];
const LEADING = KINDS.map((kind) => ({ kind, form: new RegExp(`^(?:${PHRASES[kind].source}) `, 'u') }));

/** What kind of pleasantry the message is, if it holds nothing else. "Hi, list my mail" is a request. */
export function smallTalkOf(text: string): SmallTalk | undefined {
  if (text.length > LONGEST) return undefined;
  let rest = `${text} `
    .toLowerCase()
    .replace(/[’‘]/g, "'")
    .replace(/[🙏👋👍👌]/gu, ' $& ')
    .replace(/(?:[\s.,;!?…–—-]|:\)|(?![🙏👋👍👌])\p{Extended_Pictographic}|\p{Emoji_Modifier}|\uFE0F|\u200D)+/gu, ' ')
    .trimStart();
  // A sign that is no pleasantry, such as ❌, may be an answer.
  if (/[❌✅✔👎]/u.test(text)) return undefined;
  const found = new Set<SmallTalk>();
  while (rest) {
    const [longest] = LEADING.map(({ kind, form }) => ({ kind, length: form.exec(rest)?.[0].length ?? 0 })).sort(
      (one, other) => other.length - one.length,
    );
    if (!longest?.length) return undefined;
    found.add(longest.kind);
    rest = rest.slice(longest.length);
  }
  return KINDS.find((kind) => found.has(kind));
}
