import { objectOf } from '../../catalog/json.ts';
import { md } from '../../core/markdown.ts';
import { clipped, counted } from '../../core/text.ts';
import type { Answer } from '../action.ts';
import { brief, dotted, gather, MORE, paragraphs, quotation } from '../layout.ts';
import { isRelation } from '../people.ts';
import type { Run } from '../run.ts';
import type { NewItem, Slot, ValuesOf } from '../slots.ts';
import { momentLabel, spanLabel } from '../time/span.ts';
import { type Mail, type MailApp, type MailQuery, mailAction } from './mail.ts';

const PAGE = 8;
const LARGEST_PAGE = 25;
const COUNTED_AT_ONCE = 500;
const MOST_TEXT = 6000;
const MAIL = '(email|mail|message)';

const FILTERS = {
  from: { type: 'person', many: true, possessive: true, about: 'the senders, by name or address' },
  notFrom: { type: 'person', many: true, lead: 'not from,except from', about: 'senders to leave out' },
  to: { type: 'person', about: 'whom the owner wrote to' },
  topic: { type: 'name', about: 'words to look for' },
  when: { type: 'period', past: true, about: 'when' },
  unread: { type: 'choice', about: 'unread only', choices: { unread: 'unread,new,unopened,unseen,missed' } },
  starred: { type: 'choice', about: 'starred only', choices: { starred: 'starred,flagged' } },
  attached: { type: 'choice', about: 'with attachments only', choices: { attached: 'with attachments,with an attachment' } },
  box: {
    type: 'choice',
    about: 'where to look',
    choices: {
      inbox: 'inbox',
      sent: 'sent mail,sent email,sent emails,sent messages,sent folder,i sent,i send,i wrote,outbox',
      drafts: 'drafts,draft emails',
    },
  },
} as const satisfies Record<string, Slot>;

const ALSO = `recent recently latest last newest most lately received receive gotten did been come came arrived sent yet
  anything something anyone who if whether about look at through open read go that still waiting mailbox folder box when was were`;

/** One for each sender. */
function queriesOf(values: ValuesOf<typeof FILTERS>, run: Run): MailQuery[] {
  const { from, notFrom, to, topic, when, unread, starred, attached, box } = values;
  for (const [slot, names] of [['from', from ?? []] as const, ['notFrom', notFrom ?? []] as const, ['to', [to ?? '']] as const]) {
    const relation = names.find(isRelation);
    if (relation) run.ask(`Who is “${relation}”? Give a name or an address.`, slot);
  }
  const [month] = when || from?.length !== 1 ? [] : from.filter((name) => /^(?:april|may|june|august)$/i.test(name));
  if (month) {
    run.ask(`Which “${month}” do you mean?`, undefined, [
      { label: 'The sender', values: { from: [`"${month}"`] } },
      { label: 'The month', values: { from: null, when: { text: `in ${month}` } } },
    ]);
  }
  const span = when && run.span(when, 'past');
  const isSearch = from || topic || span || starred || attached;
  const place =
    to && box !== 'drafts' ? 'sent' : from && box === 'sent' ? 'received' : (box ?? (isSearch ? 'received' : 'inbox'));
  const flags = { unread: Boolean(unread), starred: Boolean(starred), attached: Boolean(attached) };
  return (from ?? [undefined]).map((sender) => ({
    box: place,
    from: sender?.replaceAll('"', ''),
    notFrom,
    to,
    topic,
    span,
    ...flags,
  }));
}

/** "unread mail from “Kim” about “lease”, Mon 28 Dec". */
function labelOf({ box, from, notFrom, to, topic, span, unread, starred, attached }: MailQuery, run: Run): string {
  const noun = { inbox: 'mail in your inbox', received: from ? 'mail' : 'received mail', sent: 'sent mail', drafts: 'drafts' }[
    box
  ];
  const words = [
    unread && 'unread',
    starred && 'starred',
    noun,
    attached && 'with attachments',
    from && `from “${from}”`,
    notFrom && `not from “${notFrom.join('” or “')}”`,
    to && `to “${to}”`,
    topic && `with the words “${topic}”`,
  ];
  return words.filter(Boolean).join(' ') + (span ? `, ${spanLabel(span, run.now)}` : '');
}

const itemOf = ({ id, subject, from }: Mail): NewItem => ({
  kind: 'mail',
  id,
  label: `${clipped(subject, 120)}, from ${clipped(from, 80)}`,
});

function lineOf(mail: Mail, { box, unread }: MailQuery, run: Run): string {
  const who = box === 'sent' || box === 'drafts' ? `to ${mail.to}` : mail.from;
  const head = dotted(
    `**${brief(mail.subject)}**`,
    brief(who, 80),
    md`${momentLabel(mail.date, run.now)}`,
    mail.unread && !unread && 'unread',
  );
  return mail.preview.trim() ? `${head}\\\n${brief(mail.preview, 140)}` : head;
}

async function list(run: Run, app: MailApp, queries: readonly MailQuery[], size: number, counts: boolean): Promise<Answer> {
  const sections: string[] = [];
  const cursors: Record<number, string> = {};
  for (const [at, query] of queries.entries()) {
    const from = objectOf(run.cursor)[at];
    if (run.cursor && typeof from !== 'string') continue;
    const page = await gather((cursor) => app.search(run, query, size, cursor), 1, from as string | undefined);
    const isWhole = !from && !page.cursor;
    const all =
      counts && !from && page.cursor
        ? await gather((cursor) => app.search(run, query, COUNTED_AT_ONCE, cursor), Infinity)
        : undefined;
    const total = isWhole ? page : all;
    const label = labelOf(query, run);
    if (page.cursor) cursors[at] = page.cursor;
    if (page.things.length === 0) {
      sections.push(isWhole ? md`I found no ${label}.` : md`I found no further ${label}${page.cursor ? ' so far' : ''}.`);
      continue;
    }
    const count = total && `${total.cursor ? 'more than ' : ''}${counted(total.things.length, 'message')}`;
    const mails = await app.mails(run, page.things);
    const lines = run.list(mails.map((mail) => ({ item: itemOf(mail), line: lineOf(mail, query, run) })));
    sections.push(paragraphs(md`Your ${label}: ${count ?? 'newest first'}`, lines));
  }
  const hasMore = Object.keys(cursors).length > 0;
  return { markdown: paragraphs(...sections, hasMore && MORE), cursor: hasMore ? cursors : undefined };
}

export const listMail = mailAction({
  id: 'mail_list',
  about: 'List, search or count mail, by sender, words, time and state together.',
  sample: 'show my unread emails',
  effect: 'read',
  gives: 'mail',
  slots: {
    ...FILTERS,
    count: { type: 'number', about: 'how many to list' },
    counts: { type: 'choice', about: 'count them all', choices: { counts: 'how many,count,number of' } },
  },
  examples: [
    '(email|mail|inbox|gmail|drafts|outbox)',
    `${MAIL} (from|by) {from}`,
    'email about {topic} sent by {from}',
    '(unread|new|recent|latest|starred) messages',
    `${MAIL} (about|on|regarding|re|mentioning|matching|containing|concerning|related to|relating to|pertaining to|titled|with the subject|with subject) {topic}`,
    `(search|check|scan|find in) my (email|mail|inbox|gmail) for {topic}`,
    `(search for|find|look for) {topic} in my (email|mail|inbox|gmail)`,
    `${MAIL} [sent] to {to}`,
    `(last|latest|newest|recent|top|show) {count} ${MAIL}`,
    '=(did|has|have|if|whether) {from} (email|emailed|mail|mailed|write|written|wrote|reply|replied|answer|answered|respond|responded)',
    '=(did|has|have|if|whether|who) [{from}] (send|sent) (email|mail|message|anything)',
    '=(emailed|written|write|wrote|replied|reply) about {topic}',
    '=(did|has) {from} (get|got|gotten) back',
    '=(anything|something|reply|word|heard|hear back|heard back) from {from}',
    '=(anything|something) from {from} about {topic}',
    '=what did {from} send',
    '=what came in',
    '=who (emailed|wrote|written) me',
    'unread [from {from}]',
  ],
  vague: ['=what did {from} (say|write) about {topic}', '=find {topic} from {from}', '=anything about {topic}'],
  also: `${ALSO} inform report find search scan refresh update up pull catch entries how looking`,
  promise: ({ from, topic, unread }) =>
    from
      ? `look for mail from ${from.join(' or ')}`
      : topic
        ? 'search your mail'
        : unread
          ? 'look for unread mail'
          : 'look at your mail',
  run: (values, app, run) =>
    list(run, app, queriesOf(values, run), Math.min(values.count || PAGE, LARGEST_PAGE), values.counts !== undefined),
});

export const readMail = mailAction({
  id: 'mail_read',
  about: 'Read one mail as text.',
  sample: 'read the last email from Kim',
  effect: 'read',
  gives: 'mail',
  slots: {
    ...FILTERS,
    item: { type: 'item', of: 'mail', about: 'the mail' },
    newest: { type: 'choice', about: 'the newest of several', choices: { newest: 'last,latest,newest,most recent' } },
  },
  examples: [
    '[read|open] {item} [email|mail|message]',
    'what (does|did) {item} say',
    `(read|open) the ${MAIL} (from|by) {from}`,
    `(read|open) the ${MAIL} (about|on|regarding|with|titled) {topic}`,
    `(read|open) my {newest} ${MAIL}`,
    `what (does|did) [the] [{topic}] ${MAIL} say`,
    `what did {from} (write|say) in the ${MAIL}`,
  ],
  also: `${ALSO} out full whole in`,
  promise: () => 'read that mail',
  async run(values, app, run): Promise<Answer> {
    let id = values.item?.id;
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
      From: mail.from,
      To: mail.to,
      Cc: mail.cc,
      Date: momentLabel(mail.date, run.now),
      Attached: mail.attachments.join(', '),
    };
    const lines = Object.entries(facts).flatMap(([name, value]) => (value ? `- ${name}: ${brief(value, 500)}` : []));
    const cut = mail.text.length > MOST_TEXT && 'It goes on. Open it in your mailbox for the rest.';
    return {
      markdown: paragraphs(
        `**${brief(mail.subject, 300)}**`,
        lines.join('\n'),
        quotation(clipped(mail.text, MOST_TEXT)) || 'It has no text.',
        cut,
      ),
    };
  },
});

export const listLabels = mailAction({
  id: 'mail_labels',
  about: 'List the labels of the mailbox.',
  sample: 'list my mail labels',
  effect: 'read',
  slots: {},
  examples: ['my (email|mail|gmail) labels'],
  promise: () => 'list your labels',
  run: async (_, app, run) => ({
    markdown: paragraphs('Your labels:', (await app.labels(run)).map((name) => md`- ${name}`).join('\n')),
  }),
});
