import { type FileRef, fileLabel, MOST_FILE_BYTES, sizeLabel } from '../../core/files.ts';
import { md } from '../../core/text/markdown.ts';
import { clipped } from '../../core/text/plain.ts';
import type { Answer } from '../action.ts';
import { link } from '../layout.ts';
import { likeness } from '../names.ts';
import type { Run } from '../run.ts';
import { Stopped } from '../stop.ts';
import { hasFilter, ITEM, itemOf, MAIL, mailMeant, NEWEST, partyOf, WHICH } from './find.ts';
import { type Attachment, type MailApp, mailAction, type WholeMail } from './mail.ts';

const MOST_AT_ONCE = 20;

/** All of them or none. Too much is refused before anything is fetched. */
export async function fetched(
  run: Run,
  app: MailApp,
  mail: WholeMail,
  attachments: readonly Attachment[],
  unshown?: boolean,
): Promise<FileRef[]> {
  const size = attachments.reduce((sum, attachment) => sum + attachment.size, 0);
  if (attachments.length > MOST_AT_ONCE || (attachments.length > 1 && size > MOST_FILE_BYTES)) {
    const limit = `I move ${MOST_AT_ONCE} files and ${sizeLabel(MOST_FILE_BYTES)} at most at once`;
    const markdown = `${link('That mail', mail.url)} has ${attachments.length} attachments of ${sizeLabel(size)} together, and ${limit}.`;
    throw new Stopped({ kind: 'failed', markdown });
  }
  const files: FileRef[] = [];
  for (const attachment of attachments) files.push(await app.attachment(run, mail, attachment, unshown));
  return files;
}

export const getAttachments = mailAction({
  id: 'mail_attachments',
  about: 'Fetch the attachments of a mail.',
  sample: 'send me the attachment of the last email from Kim',
  effect: 'read',
  gives: 'mail',
  supplies: { gives: 'file', lead: 'send me' },
  slots: {
    ...WHICH,
    item: { ...ITEM, implied: true },
    newest: NEWEST,
    name: { type: 'name', sets: true, about: 'words of its file name, for only one' },
  },
  examples: [
    '(send me|download|open|get|give me) (the|its) attachment',
    'send me the attachment (of|from|in|on) ({item}|{from})',
    `send me the attachment (of|from|in|on) the ${MAIL} [from {from}|about {topic}]`,
    'send me the attachment titled {name}',
    '=(send me|download|open) the attached {name}',
  ],
  also: 'that all',
  missing: (values) =>
    values.item || values.newest || hasFilter(values)
      ? undefined
      : { slot: 'from', question: 'Of which mail? Say whom it is from.' },
  promise: () => 'fetch the attachment',
  async run({ name, ...which }, app, run): Promise<Answer> {
    const mail = await app.whole(run, await mailMeant(run, app, { ...which, attached: which.newest ? undefined : 'attached' }));
    const from = `the mail “${clipped(mail.subject, 120)}”, ${partyOf(mail)}`;
    const { exact, close } = likeness(name ?? '', mail.attachments, { name: (each) => each.name });
    const wanted = name && exact.length > 0 ? exact : close;
    const others = mail.attachments.map(fileLabel).join(', ');
    if (wanted.length === 0)
      run.fail(others ? `No attachment of ${from} is called “${name}”. It has ${others}.` : `There is no attachment in ${from}.`);
    const files = await fetched(run, app, mail, wanted);
    run.focus = itemOf(mail);
    return { markdown: md`From ${from}: ${files.map(fileLabel).join(', ')}`, files, content: { from, files } };
  },
});
