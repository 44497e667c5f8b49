import { clipped } from '../../core/text/plain.ts';
import { gather } from '../layout.ts';
import { isRelation, personLabel } from '../people.ts';
import type { Person, Run } from '../run.ts';
import type { Item, NewItem, Slot, ValuesOf } from '../slots.ts';
import { momentLabel, spanLabel } from '../time/span.ts';
import type { Mail, MailApp, MailQuery } from './mail.ts';

const MOST_OFFERED = 8;

export const MAIL = '(email|mail|message)';

/** What tells one mail from the others. */
export const WHICH = {
  from: { type: 'person', many: true, possessive: true, about: 'the senders, by name or address' },
  topic: { type: 'name', noun: 'email,mail,thread', about: 'words to look for' },
  when: { type: 'period', past: true, about: 'when' },
} as const satisfies Record<string, Slot>;

export const FILTERS = {
  ...WHICH,
  notFrom: { type: 'person', many: true, lead: 'not from,except from', about: 'senders to leave out' },
  unread: {
    type: 'choice',
    about: 'unread only',
    choices: { unread: "unread,new,unopened,unseen,missed,i haven't read,i have not read,i haven't opened,i haven't seen" },
  },
  starred: { type: 'choice', about: 'starred only', choices: { starred: 'starred,flagged' } },
  attached: { type: 'choice', about: 'with attachments only', choices: { attached: 'with attachments,with an attachment' } },
  newsletters: { type: 'choice', about: 'newsletters only', choices: { newsletters: 'newsletters,newsletter' } },
} as const satisfies Record<string, Slot>;

export const PLACES = {
  to: { type: 'person', about: 'whom the owner wrote to' },
  label: { type: 'person', lead: 'labelled,labeled,tagged,with label,with the label', about: 'a label' },
  box: {
    type: 'choice',
    about: 'where to look',
    choices: {
      inbox: 'inbox',
      archived: 'archived',
      sent: 'sent mail,sent email,sent emails,sent messages,sent folder,i sent,i send,i wrote,outbox',
      drafts: 'drafts,draft,draft emails',
    },
  },
} as const satisfies Record<string, Slot>;

export const NEWEST = {
  type: 'choice',
  about: 'the newest of several',
  choices: { newest: 'last,latest,newest,most recent' },
} as const satisfies Slot;
export const ITEM = { type: 'item', of: 'mail', about: 'the mail' } as const satisfies Slot;

export type Filters = ValuesOf<typeof FILTERS & typeof PLACES>;

export const hasFilter = (values: Filters): boolean =>
  Object.keys({ ...FILTERS, ...PLACES }).some((slot) => values[slot as keyof Filters] !== undefined);

/** One for each sender. */
export function queriesOf(values: Filters, run: Run): MailQuery[] {
  const { from, notFrom, to, topic, label, when, unread, starred, attached, newsletters, box } = values;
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
  const isSearch = from || topic || label || span || starred || attached || newsletters;
  const place =
    to && box !== 'drafts' ? 'sent' : from && box === 'sent' ? 'received' : (box ?? (isSearch ? 'received' : 'inbox'));
  const flags = {
    unread: unread && true,
    starred: starred && true,
    attached: attached && true,
    newsletters: newsletters && true,
  };
  return (from ?? [undefined]).map((sender) => ({
    box: place,
    from: sender?.replaceAll('"', ''),
    notFrom,
    to,
    topic,
    label,
    span,
    ...flags,
  }));
}

/** "unread mail from “Kim” about “lease”, Mon 28 Dec". */
export function queryLabel(query: MailQuery, run: Run): string {
  const { box, from, notFrom, to, topic, label, span, unread, starred, attached, newsletters } = query;
  const mail = newsletters ? 'newsletters' : 'mail';
  const received = from || newsletters ? mail : 'received mail';
  const words = [
    unread !== undefined && (unread ? 'unread' : 'read'),
    starred !== undefined && (starred ? 'starred' : 'unstarred'),
    { inbox: `${mail} in the inbox`, received, archived: `archived ${mail}`, sent: 'sent mail', drafts: 'drafts' }[box],
    attached && 'with attachments',
    label && `with the label “${label}”`,
    from && `from “${from}”`,
    notFrom && `not from “${notFrom.join('” or “')}”`,
    to && `to “${to}”`,
    topic && `with the words “${topic}”`,
  ];
  return words.filter(Boolean).join(' ') + (span ? `, ${spanLabel(span, run.now)}` : '');
}

export const peopleLabel = (people: readonly Person[]): string => people.map(personLabel).join(', ');

/** "from Kim <kim@example.org>", or whom it is to if the owner wrote it. */
export const partyOf = ({ own, from, to }: Mail): string =>
  own ? `to ${peopleLabel(to) || 'nobody'}` : `from ${personLabel(from)}`;

export function itemOf(mail: Mail): NewItem {
  return { kind: 'mail', id: mail.id, label: `${clipped(mail.subject, 120)}, ${clipped(partyOf(mail), 100)}` };
}

export const datedLabel = (mail: Mail, run: Run): string => `${itemOf(mail).label}, ${momentLabel(mail.date, run.now)}`;

/** The mails that fit, newest first, and whether those are all. It fails if there are none. */
export async function mailsFitting(
  run: Run,
  app: MailApp,
  queries: readonly MailQuery[],
  most: number,
): Promise<{ mails: Mail[]; complete: boolean }> {
  const ids = new Set<string>();
  let complete = true;
  for (const query of queries) {
    const page = await gather((cursor) => app.search(run, query, most + 1, cursor), most + 1);
    for (const id of page.things) ids.add(id);
    complete &&= !page.cursor;
  }
  const what = queries.map((query) => queryLabel(query, run)).join(', and no ');
  if (ids.size === 0) run.fail(`I found no ${what}${complete ? '' : ' so far, and did not see all'}.`);
  const mails = await app.mails(run, [...ids].slice(0, most));
  return { mails: mails.sort((one, other) => +other.date - +one.date), complete: complete && ids.size <= most };
}

/** The id of the one mail that is meant, after a question if several fit. `isSettled` says where the newest will do. */
export async function mailMeant(
  run: Run,
  app: MailApp,
  values: Filters & { item?: Item; newest?: string },
  isSettled: (mails: Mail[]) => boolean = () => false,
): Promise<string> {
  if (values.item) return values.item.id;
  run.takeCare();
  const { mails, complete } = await mailsFitting(
    run,
    app,
    queriesOf(values, run),
    values.newest ? (values.from?.length ?? 1) : MOST_OFFERED,
  );
  const [newest, other] = mails as [Mail, Mail?];
  if (values.newest || !other || isSettled(mails)) return newest.id;
  const options = mails.map((mail) => ({ label: datedLabel(mail, run), values: { item: run.item(itemOf(mail)) } }));
  return run.ask(complete ? 'Which mail?' : 'Which mail? These are the newest that fit.', undefined, options);
}
