import { DateTime } from 'luxon';
import { md } from '../../core/text/markdown.ts';
import { capitalised } from '../../core/text/plain.ts';
import type { Answer } from '../action.ts';
import { MORE, paragraphs } from '../layout.ts';
import type { Run } from '../run.ts';
import { spanLabel } from '../time/span.ts';
import { type FileQuery, type FilesApp, filesAction, type StoredFile } from './files.ts';
import { FILE, folderMeant, itemOf, lineOf, PLACE, search, TYPE, WHICH, WORD_STARTS } from './find.ts';

const WHEN = { type: 'period', past: true, about: 'when it changed' } as const;
const PLURALS = '(files|documents|docs|folders|spreadsheets|pdfs|presentations|images|photos|pictures)';

async function list(run: Run, app: FilesApp, query: FileQuery, folder?: StoredFile): Promise<Answer> {
  const { name, type, among, changed } = query;
  // An old file can be shared, starred, moved, renamed or changed at any time, so a watch reads such a list whole.
  const { watching } = run.settings;
  const since = watching && !among && !folder && !name && !changed ? DateTime.fromMillis(watching.since) : undefined;
  const { things, cursor, isPartial } = await search(
    run,
    app,
    { ...query, since, folder: folder?.id },
    1,
    run.cursor as string | undefined,
  );
  const parts = [
    among === 'starred' && among,
    type === 'pdf' ? 'PDFs' : `${type ?? 'file'}s`,
    among === 'shared' && 'shared with you',
    folder && `in the folder “${folder.name}”`,
    name && `with “${name}” in their name`,
    changed && `changed ${spanLabel(changed, run.now)}`,
  ];
  const what = parts.filter(Boolean).join(' ');
  const lines = run.list(things.map((file) => ({ item: itemOf(file, run), line: lineOf(file, run) })));
  const none = md`I found no ${run.cursor ? 'further ' : ''}${what}${cursor || isPartial ? ' so far' : ''}.`;
  const markdown = paragraphs(
    lines ? md`${capitalised(what)}, newest first:` : none,
    lines || (name && !cursor && !run.cursor && WORD_STARTS),
    isPartial && md`${run.app.spec.label} did not search every shared drive, so some may be missing.`,
    cursor && MORE,
  );
  return { markdown, cursor, subject: what, incomplete: isPartial };
}

export const listFiles = filesAction({
  id: 'files_list',
  about: 'List or search files, by name, type and when they changed.',
  sample: 'search my Drive for NAME',
  effect: 'read',
  gives: 'file',
  lists: true,
  slots: {
    name: { type: 'name', about: WHICH.name.about },
    type: TYPE,
    among: { type: 'choice', about: 'among which', choices: { shared: 'shared with me', starred: 'starred' } },
    when: WHEN,
  },
  examples: [
    'drive',
    PLURALS,
    '=shared with me',
    'search my (drive|files|documents|docs) for {name}',
    '(find|search for|look for|look up|where is|is there|do I have) {name} (in|on) my drive',
    `${FILE} (titled|about|on|for) {name}`,
    `(find|search for|look for|where is|when was|open) {name} ${FILE}`,
  ],
  vague: ['=(find|where is|look for) my {name}'],
  also: 'recent recently latest last changed modified edited updated was been did where put find search',
  promise: ({ name }) => (name ? `look for “${name}” in your files` : 'list your files'),
  run: ({ name, type, among, when }, app, run) => list(run, app, { name, type, among, changed: when && run.span(when, 'past') }),
});

export const listFolder = filesAction({
  id: 'files_folder',
  about: 'List what is in a folder.',
  sample: 'what is in the folder NAME',
  effect: 'read',
  gives: 'file',
  lists: true,
  slots: {
    folder: { type: 'name', about: 'the folder’s name' },
    into: { ...PLACE.into, about: 'the folder' },
    type: { ...TYPE, sets: true, choices: { ...TYPE.choices, folder: 'folders,subfolders' } },
    when: { ...WHEN, sets: true },
  },
  examples: [
    '=what is (in|inside) {into} [folder]',
    '=what is (in|inside) folder [titled] {folder}',
    '=what is (in|inside) {folder} folder',
    `${PLURALS} (in|inside|under) folder [titled] {folder}`,
    `${PLURALS} (in|inside|under) {folder} folder`,
    `${PLURALS} (in|inside) {into} [folder]`,
    'contents of ({into}|folder {folder}|{folder} folder)',
    'list {folder} folder',
  ],
  also: 'drive changed modified edited',
  missing: ({ folder, into }) => (folder || into ? undefined : { slot: 'folder', question: 'Which folder?' }),
  promise: ({ folder }) => (folder ? `list the folder “${folder}”` : 'list that folder'),
  async run({ type, when, ...place }, app, run): Promise<Answer> {
    return list(run, app, { type, changed: when && run.span(when, 'past') }, await folderMeant(run, app, place));
  },
});
