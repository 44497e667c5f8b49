import { md } from '../../core/text/markdown.ts';
import { clipped, counted } from '../../core/text/plain.ts';
import type { Answer } from '../action.ts';
import { brief, dotted, gather, link, MORE, paragraphs, quotation } from '../layout.ts';
import { personLabel } from '../people.ts';
import type { Run } from '../run.ts';
import type { Content } from '../slots.ts';
import { momentLabel } from '../time/span.ts';
import {
  FILTERS,
  hasFilter,
  ITEM,
  itemOf,
  MAIL,
  mailMeant,
  NEWEST,
  PLACES,
  partyOf,
  peopleLabel,
  queriesOf,
  WHICH,
} from './find.ts';
import { ALSO, list, PAGE } from './list.ts';
import { mailAction, type WholeMail } from './mail.ts';

const MOST_TEXT = 6000;
const THREAD = { page: 5, text: 1500 };
const THREAD_WORD = '(thread|conversation|exchange)';

/** Less the earlier mail that it quotes at its end. Quotations between its own lines stay, since those answer them. */
function ownWords(text: string): string {
  const lines = text.replace(/\u034f|[\u00ad\u200b\ufeff]|(?<=\s)\u200c/g, '').split('\n');
  const end = lines.findLastIndex((line) => line.trim() !== '' && !line.startsWith('>'));
  if (end < 0 || !lines.slice(end + 1).some((line) => line.startsWith('>'))) return lines.join('\n').trim();
  // "On Monday, Kim <kim@example.org> wrote:", which may have been wrapped.
  const lead = /:\s*$/.test(lines[end] ?? '') ? (/^On .*\d/.test(lines[end - 1] ?? '') ? 2 : 1) : 0;
  const own = lines
    .slice(0, end + 1 - lead)
    .join('\n')
    .trim();
  return own || text.trim();
}

function bodyOf({ shown, preview, url }: WholeMail, most: number): string {
  const text = shown === undefined ? `${preview}…` : ownWords(shown);
  const isCut = shown === undefined || text.length > most;
  return paragraphs(
    quotation(clipped(text, most)) || 'It has no text.',
    isCut && `It goes on: ${link('open it', url)} for the rest.`,
  );
}

function contentOf(mail: WholeMail, run: Run): Content {
  if (mail.text === undefined) run.fail(`I can’t read all of “${mail.subject}”, so I have passed none of it on.`);
  const from = `the mail “${clipped(mail.subject, 120)}”, ${partyOf(mail)}`;
  return { from, title: mail.subject.replace(/^(?:(?:re|fwd?|aw):\s*)+/i, ''), text: ownWords(mail.text ?? '') };
}

export const readMail = mailAction({
  id: 'mail_read',
  about: 'Read one mail as text.',
  sample: 'read the last email from Kim',
  effect: 'read',
  gives: 'mail',
  supplies: { gives: 'text', lead: 'read' },
  slots: { ...FILTERS, ...PLACES, item: ITEM, newest: NEWEST },
  examples: [
    '[read|open] {item} [email|mail|message]',
    'what (does|did) {item} say',
    `(read|open) the ${MAIL} (from|by) {from}`,
    `(read|open) {from} ${MAIL}`,
    `(read|open) the ${MAIL} (about|on|regarding|with|titled) {topic}`,
    `(read|open) my {newest} ${MAIL}`,
    `what (does|did) [the] [{topic}] ${MAIL} say`,
    `what did {from} (write|say) in the ${MAIL}`,
  ],
  also: `${ALSO} out full whole in`,
  promise: () => 'read that mail',
  async run(values, app, run): Promise<Answer> {
    const { supplying } = run.settings;
    let id = values.item || supplying ? await mailMeant(run, app, values) : undefined;
    if (!id) {
      const queries = queriesOf(values, run);
      const [query, other] = queries;
      const page = query && !other && !run.cursor ? await gather((cursor) => app.search(run, query, PAGE, cursor), 1) : undefined;
      id = values.newest || (page?.things.length === 1 && !page.cursor) ? page?.things[0] : undefined;
      if (!id) return list(run, app, queries, PAGE, false);
    }
    const mail = await app.whole(run, id);
    run.focus = itemOf(mail);
    const facts = {
      From: personLabel(mail.from),
      To: peopleLabel(mail.to),
      Cc: peopleLabel(mail.cc),
      Date: momentLabel(mail.date, run.now),
      Attached: mail.attachments.map(({ name }) => name).join(', '),
    };
    const lines = Object.entries(facts).flatMap(([name, value]) => (value ? `- ${name}: ${brief(value, 500)}` : []));
    const isAnswer = mail.shown !== undefined && (mail.references.length > 1 || ownWords(mail.shown) !== mail.shown.trim());
    const earlier = isAnswer && mail.thread !== mail.id && 'Say “show the thread” for what came before.';
    return {
      markdown: paragraphs(`**${brief(mail.subject, 300)}**`, lines.join('\n'), bodyOf(mail, MOST_TEXT), earlier),
      content: supplying ? contentOf(mail, run) : undefined,
    };
  },
});

export const readThread = mailAction({
  id: 'mail_thread',
  about: 'Read the whole conversation that a mail is part of.',
  sample: 'read the thread with Kim',
  effect: 'read',
  gives: 'mail',
  slots: { ...WHICH, item: { ...ITEM, implied: true }, newest: NEWEST },
  examples: [
    `(read|open|show) [the] (whole|full|entire|${MAIL.slice(1, -1)}) ${THREAD_WORD}`,
    '(read|open|show) the thread',
    `${THREAD_WORD} (of|for) {item}`,
    `{item} ${THREAD_WORD}`,
    '[email] thread (with|from) {from}',
    '[email] thread (about|on|regarding|titled) {topic}',
    `${MAIL} ${THREAD_WORD} (with {from}|about {topic})`,
  ],
  also: 'read open whole full entire rest',
  missing: (values) => (values.item || values.newest || hasFilter(values) ? undefined : { slot: 'from', question: 'With whom?' }),
  promise: () => 'read that thread',
  async run(values, app, run): Promise<Answer> {
    const id = await mailMeant(run, app, values, (mails) => new Set(mails.map(({ thread }) => thread)).size === 1);
    const [{ thread = '', subject = '' } = {}] = await app.mails(run, [id]);
    const mails = await app.thread(run, thread);
    const from = Number(run.cursor ?? 0);
    const cursor = from + THREAD.page < mails.length ? from + THREAD.page : undefined;
    const shown = mails.slice(from, from + THREAD.page).map((mail) => {
      const attached = mail.attachments.map(({ name }) => name).join(', ');
      const line = dotted(
        `**${brief(mail.own ? 'You' : personLabel(mail.from), 80)}**`,
        md`${momentLabel(mail.date, run.now)}`,
        mail.own === 'draft' && 'a draft',
        attached && `attached: ${brief(attached)}`,
      );
      return paragraphs(run.list([{ item: itemOf(mail), line }]), bodyOf(mail, THREAD.text));
    });
    const last = mails.findLast(({ own }) => own !== 'draft');
    if (last) run.focus = itemOf(last);
    const heading = `**${brief(mails[0]?.subject ?? subject, 300)}**: ${counted(mails.length, 'message')}, oldest first`;
    return { markdown: paragraphs(heading, ...shown, cursor && MORE), cursor };
  },
});
