import { objectOf } from '../../catalog/json.ts';
import { md } from '../../core/text/markdown.ts';
import { counted } from '../../core/text/plain.ts';
import type { Answer } from '../action.ts';
import { brief, dotted, gather, MORE, paragraphs } from '../layout.ts';
import { personLabel } from '../people.ts';
import type { Person, Run } from '../run.ts';
import { FILTERS, itemOf, MAIL, PLACES, partyOf, queriesOf, queryLabel } from './find.ts';
import { type Mail, type MailApp, type MailQuery, mailAction } from './mail.ts';

export const PAGE = 8;
const LARGEST_PAGE = 25;
const COUNTED_AT_ONCE = 500;
const RECENT = 5;

export const ALSO = `recent recently latest last newest most lately received receive gotten did been come came arrived sent yet
  anything something anyone who if whether about look at through open read go that still waiting mailbox folder box when was were`;

function lineOf(mail: Mail, { unread }: MailQuery, run: Run): string {
  const head = dotted(
    `**${brief(mail.subject)}**`,
    brief(mail.own ? partyOf(mail) : personLabel(mail.from), 80),
    md`${run.timeLabel(mail.date)}`,
    mail.marks.includes('unread') && !unread && 'unread',
  );
  return mail.preview.trim() ? `${head}\\\n${brief(mail.preview, 140)}` : head;
}

/** A watch asks only for what has come lately, unless old mail can get into its list too. */
function lately(query: MailQuery, { settings: { watching } }: Run): MailQuery {
  return watching && !query.starred && !query.label ? { ...query, since: watching.since } : query;
}

export async function list(
  run: Run,
  app: MailApp,
  queries: readonly MailQuery[],
  size: number,
  counts: boolean,
): Promise<Answer> {
  const sections: string[] = [];
  const cursors: Record<number, string> = {};
  for (const [at, query] of queries.entries()) {
    const from = objectOf(run.cursor)[at];
    if (run.cursor && typeof from !== 'string') continue;
    const page = await gather((cursor) => app.search(run, lately(query, run), size, cursor), 1, from as string | undefined);
    const isWhole = !from && !page.cursor;
    const all =
      counts && !from && page.cursor
        ? await gather((cursor) => app.search(run, query, COUNTED_AT_ONCE, cursor), Infinity)
        : undefined;
    const total = isWhole ? page : all;
    const label = queryLabel(query, run);
    if (page.cursor) cursors[at] = page.cursor;
    if (page.things.length === 0) {
      sections.push(isWhole ? md`I found no ${label}.` : md`I found no further ${label}${page.cursor ? ' so far' : ''}.`);
      continue;
    }
    const count = total && `${total.cursor ? 'more than ' : ''}${counted(total.things.length, 'message')}`;
    const mails = await app.mails(
      run,
      page.things.filter((id) => !run.isKnown(id)),
    );
    const lines = run.list(mails.map((mail) => ({ item: itemOf(mail), line: lineOf(mail, query, run) })));
    sections.push(paragraphs(md`Your ${label}: ${count ?? 'newest first'}`, lines));
  }
  const hasMore = Object.keys(cursors).length > 0;
  const subject = queries.map((query) => queryLabel(query, run)).join(', and ');
  return { markdown: paragraphs(...sections, hasMore && MORE), cursor: hasMore ? cursors : undefined, subject };
}

async function correspondents(name: string, app: MailApp, run: Run): Promise<Person[]> {
  const ids: string[] = [];
  for (const query of [{ box: 'sent', to: name } as const, { box: 'received', from: name } as const])
    ids.push(...(await gather((cursor) => app.search(run, query, RECENT, cursor), RECENT)).things);
  return (await app.mails(run, ids)).flatMap(({ own, from, to, cc }) =>
    own ? [...to, ...cc].map((person) => ({ ...person, isWrittenTo: true })) : from,
  );
}

export const listMail = mailAction({
  id: 'mail_list',
  about: 'List, search or count mail, by sender, words, time and state together.',
  sample: 'show my unread emails',
  effect: 'read',
  gives: 'mail',
  lists: true,
  slots: {
    ...FILTERS,
    ...PLACES,
    count: { type: 'number', about: 'how many to list' },
    counts: { type: 'choice', about: 'count them all', choices: { counts: 'how many,count,number of' } },
  },
  examples: [
    '(email|mail|inbox|gmail|drafts|outbox|newsletters)',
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
    '=what did I (send|write) [to] {to}',
    '=what did I send {when}',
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
  people: correspondents,
  run(values, app, run): Promise<Answer> {
    const size = run.settings.watching ? LARGEST_PAGE : Math.min(values.count || PAGE, LARGEST_PAGE);
    return list(run, app, queriesOf(values, run), size, values.counts !== undefined);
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
  async run(_, app, run): Promise<Answer> {
    const lines = (await app.labels(run)).map(({ name }) => md`- ${name}`);
    return { markdown: lines.length > 0 ? paragraphs('Your labels:', lines.join('\n')) : 'You have no labels of your own.' };
  },
});
