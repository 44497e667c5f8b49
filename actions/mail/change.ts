import { MADE_ID } from '../../core/cards.ts';
import { md } from '../../core/text/markdown.ts';
import { capitalised, counted } from '../../core/text/plain.ts';
import type { Answer, KindAction, Missing } from '../action.ts';
import type { Write } from '../calls.ts';
import { paragraphs } from '../layout.ts';
import { likeness } from '../names.ts';
import type { Run } from '../run.ts';
import type { Slot, ValuesOf } from '../slots.ts';
import { datedLabel, FILTERS, hasFilter, ITEM, itemOf, mailsFitting, NEWEST, PLACES, queriesOf } from './find.ts';
import { type Mail, type MailApp, type MailQuery, type Mark, mailAction } from './mail.ts';

/** So many still fit on one card. */
const MOST_AT_ONCE = 40;
const MOST_OFFERED = 8;
const MAILS = '(email|emails|mail|mails|message|messages|newsletter|newsletters|inbox)';

const SEVERAL = {
  ...FILTERS,
  box: PLACES.box,
  items: { ...ITEM, many: true, about: 'the mails' },
  newest: NEWEST,
  all: { type: 'choice', tense: true, about: 'all that fit', choices: { all: 'all,every,everything,emails,mails,messages' } },
} as const satisfies Record<string, Slot>;

type Several = ValuesOf<typeof SEVERAL>;

/** The ways to name some mails, after a verb. */
function naming(verb: string): string[] {
  return [`${verb} ({items}|everything)`, `${verb} the ${MAILS}`];
}

/** A word that one example teaches holds for the others too, so these are given with one verb only. */
function narrowing(verb: string): string[] {
  return [
    `${verb} (email|emails|mail|mails|message|messages) {items}`,
    `${verb} all of the emails (from {from}|by {from}|about {topic}|regarding {topic}|titled {topic})`,
    `${verb} everything in my inbox`,
  ];
}

function missingMails(values: Several): Missing | undefined {
  const { items, newest, all } = values;
  return items || newest || all || hasFilter(values) ? undefined : { slot: 'from', question: 'Which mail? Say whom it is from.' };
}

interface Meant {
  mails: Mail[];
  /** What to say if more fit than one card holds. */
  rest?: string;
}

/** `unchanged` narrows a search to the mails on which the change would have an effect. */
async function mailsMeant(run: Run, app: MailApp, values: Several, unchanged: Partial<MailQuery>): Promise<Meant> {
  if (values.items) return { mails: await app.mails(run, [...new Set(values.items.map(({ id }) => id))]) };
  run.takeCare();
  const isOne = values.newest !== undefined && !values.all;
  const queries = queriesOf(values, run).map((query) => {
    const further = Object.entries(isOne ? {} : unchanged).filter(([name]) => values[name as keyof Several] === undefined);
    return { ...query, ...Object.fromEntries(further) };
  });
  const { mails, complete } = await mailsFitting(run, app, queries, isOne ? queries.length : MOST_AT_ONCE);
  if (isOne) return { mails: mails.slice(0, 1) };
  if (mails.length > 1 && !values.all && !values.newsletters && values.box !== 'inbox') {
    const options = mails
      .slice(0, MOST_OFFERED)
      .map((mail) => ({ label: datedLabel(mail, run), values: { items: [run.item(itemOf(mail))] } }));
    run.ask('Which mail?', undefined, [...options, { label: 'All that fit', values: { all: 'all' } }]);
  }
  return { mails, rest: complete ? undefined : `More fit than these ${mails.length}. Ask again for the next ones.` };
}

const some = (mails: readonly Mail[]): string => (mails.length === 1 ? 'a mail' : counted(mails.length, 'mail'));
const rowsOf = (mails: readonly Mail[], run: Run): { name: string; value: string }[] =>
  mails.map((mail) => ({ name: 'Mail', value: datedLabel(mail, run) }));

function doneWith(run: Run, sentence: string, { mails, rest }: Meant): Answer {
  const [only, other] = mails;
  if (only && !other) run.focus = itemOf(only);
  const list = mails.map((mail) => md`- ${itemOf(mail).label}`).join('\n');
  return { markdown: paragraphs(only && !other ? md`${sentence}: ${itemOf(only).label}.` : md`${sentence}:\n\n` + list, rest) };
}

/** One mark, put on or taken off, and how that reads. `*` stands for the mails. */
interface Change {
  mark: Mark;
  on: boolean;
  card: string;
  done: string;
}

const CHANGES = {
  archived: { mark: 'inbox', on: false, card: 'Archive *', done: 'Archived' },
  unarchived: { mark: 'inbox', on: true, card: 'Move * back to the inbox', done: 'Moved back to the inbox' },
  read: { mark: 'unread', on: false, card: 'Mark * as read', done: 'Marked as read' },
  unread: { mark: 'unread', on: true, card: 'Mark * as unread', done: 'Marked as unread' },
  starred: { mark: 'starred', on: true, card: 'Star *', done: 'Starred' },
  unstarred: { mark: 'starred', on: false, card: 'Take the star off *', done: 'Took the star off' },
} satisfies Record<string, Change>;

/** `first` makes the label, where there is none yet. */
async function apply(run: Run, app: MailApp, meant: Meant, change: Change, reverse: Change, first?: Write): Promise<Answer> {
  const mails = meant.mails.filter(({ marks }) => marks.includes(change.mark) !== change.on);
  if (mails.length === 0)
    return { markdown: `${meant.mails.length === 1 ? 'That mail is' : 'Those mails are'} so already, and I changed nothing.` };
  const ids = mails.map(({ id }) => id);
  const setting = (mark: Mark, on: boolean): Write => app.mark(ids, on ? [mark] : [], on ? [] : [mark]);
  const madeId: Write['madeId'] = first && (([made]) => app.labelMade(made));
  const details = rowsOf(mails, run);
  const calls = [...(first ? [first] : []), { ...setting(change.mark, change.on), madeId, label: 'the mails' }];
  const answers = await run.write({ summary: change.card.replace('*', some(mails)), details }, calls);
  run.undoWith({
    summary: reverse.card.replace('*', some(mails)),
    details,
    calls: [setting(madeId?.(answers) ?? change.mark, !change.on)],
    markdown: doneWith(run, reverse.done, { mails }).markdown,
  });
  return doneWith(run, change.done, { mails, rest: meant.rest });
}

function marking(run: Run, app: MailApp, values: Several, name: keyof typeof CHANGES): Promise<Answer> {
  const change: Change = CHANGES[name];
  const reverse = Object.values(CHANGES).find(({ mark, on }) => mark === change.mark && on !== change.on) as Change;
  const unchanged =
    change.mark === 'inbox' ? ({ box: change.on ? 'archived' : 'inbox' } as const) : { [change.mark]: !change.on };
  return mailsMeant(run, app, values, unchanged).then((meant) => apply(run, app, meant, change, reverse));
}

function verb(word: string, name: keyof typeof CHANGES, examples: string[]): KindAction<MailApp> {
  const sentence = CHANGES[name].card.replace('*', 'mail');
  return mailAction({
    id: `mail_${word}`,
    about: `${sentence}: those that are pointed at, or those that fit.`,
    sample: `${word} the last email from Kim`,
    effect: 'write',
    gives: 'mail',
    slots: SEVERAL,
    examples: [...examples, ...narrowing(word)],
    missing: missingMails,
    promise: () => sentence.toLowerCase(),
    run: (values, app, run) => marking(run, app, values, name),
  });
}

export const archiveMail = verb('archive', 'archived', naming('archive'));
export const unarchiveMail = verb('unarchive', 'unarchived', [
  ...naming('unarchive'),
  '(move|put) {items} [back] (to|in|into) the inbox',
]);
export const starMail = verb('star', 'starred', naming('(star|flag)'));
export const unstarMail = verb('unstar', 'unstarred', naming('(unstar|unflag)'));

export const markMail = mailAction({
  id: 'mail_mark',
  about: 'Mark mail as read or unread.',
  sample: 'mark all emails from Kim as read',
  effect: 'write',
  gives: 'mail',
  slots: {
    ...SEVERAL,
    as: { type: 'word', sets: true, about: 'read or unread', parse: (said) => /^(?:un)?read$/.exec(said.toLowerCase())?.[0] },
  },
  examples: [
    ...naming('mark'),
    ...narrowing('mark'),
    `mark ${MAILS} {as}`,
    'mark ({items}|all|everything) [as] {as}',
    'mark emails (from {from}|about {topic}) [as] {as}',
  ],
  missing: (values) => missingMails(values) ?? (values.as ? undefined : { slot: 'as', question: 'As read, or as unread?' }),
  promise: ({ as }) => `mark that mail${as ? ` as ${as}` : ''}`,
  run: (values, app, run) => marking(run, app, values, values.as === 'unread' ? 'unread' : 'read'),
});

function labelling(on: boolean, examples: string[]): KindAction<MailApp> {
  return mailAction({
    id: on ? 'mail_label' : 'mail_unlabel',
    about: on ? 'Give mail a label, which is made if it is new.' : 'Take a label off mail.',
    sample: on ? 'label the last email from Kim as NAME' : 'remove the label NAME from the last email from Kim',
    effect: 'write',
    gives: 'mail',
    slots: { ...SEVERAL, name: { type: 'name', sets: true, about: 'the label' } },
    examples,
    missing: (values) => missingMails(values) ?? (values.name ? undefined : { slot: 'name', question: 'Which label?' }),
    promise: () => (on ? 'label that mail' : 'take the label off'),
    async run(values, app, run): Promise<Answer> {
      const { name: said = '' } = values;
      const labels = await app.labels(run);
      const { exact } = likeness(said, labels, { name: ({ name }) => name });
      const label = labels.find(({ name }) => name.toLowerCase() === said.toLowerCase()) ?? (exact[1] ? undefined : exact[0]);
      if (!label && !on) run.fail(`You have no label “${said}”.`);
      const { id: mark = MADE_ID, name = said } = label ?? {};
      const giving = { mark, on: true, card: `Give * the ${label ? '' : 'new '}label “${name}”`, done: `Labelled “${name}”` };
      const taking = { mark, on: false, card: `Take the label “${name}” off *`, done: `Took the label “${name}” off` };
      const first = label ? undefined : { ...app.createLabel(name), label: `the new label “${name}”` };
      if (first || name !== said) run.takeCare();
      const meant = await mailsMeant(run, app, values, on ? {} : { label: name });
      return apply(run, app, meant, on ? giving : taking, on ? taking : giving, first);
    },
  });
}

export const labelMail = labelling(true, [
  ...naming('(label|tag)'),
  ...narrowing('label'),
  'label emails (from {from}|about {topic}) (as|with) {name}',
  '(label|tag) {items} {name}',
  'add the label {name} to ({items}|the email from {from})',
]);
export const unlabelMail = labelling(false, [
  '(remove|take) the label {name} (from|off) {items}',
  '(remove|take) the {name} label (from|off) {items}',
  `(remove|take) the label {name} (from|off) the ${MAILS} [from {from}|about {topic}]`,
]);

export const trashMail = mailAction({
  id: 'mail_trash',
  about: 'Move mail to the bin.',
  sample: 'delete the last email from Kim',
  effect: 'write',
  slots: SEVERAL,
  examples: [
    ...naming('(trash|delete|bin|remove|discard)'),
    ...narrowing('trash'),
    '(move|put) {items} (to|in|into) the (trash|bin)',
    '(delete|discard) the draft',
  ],
  missing: missingMails,
  promise: () => 'move that mail to the bin',
  async run(values, app, run): Promise<Answer> {
    const { mails, rest } = await mailsMeant(run, app, values, {});
    const details = rowsOf(mails, run);
    const each = (call: (id: string) => Write): Write[] =>
      mails.map((mail) => ({ ...call(mail.id), label: `“${mail.subject}”` }));
    await run.write({ summary: `Move ${some(mails)} to the bin`, details }, each(app.trash), true);
    const inInbox = mails.filter(({ marks }) => marks.includes('inbox')).map(({ id }) => id);
    run.undoWith({
      summary: `Take ${some(mails)} out of the bin`,
      details,
      calls: [
        ...each(app.untrash),
        ...(inInbox.length > 0 ? [{ ...app.mark(inInbox, ['inbox'], []), label: 'the way to the inbox' }] : []),
      ],
      markdown: `${capitalised(some(mails))} ${mails.length === 1 ? 'is' : 'are'} out of the bin again.`,
    });
    return doneWith(run, 'Moved to the bin', { mails, rest });
  },
});
