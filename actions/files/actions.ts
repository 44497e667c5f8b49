import { md } from '../../core/markdown.ts';
import { capitalised, clipped } from '../../core/text.ts';
import type { Answer } from '../action.ts';
import { dotted, gather, link, MORE, paragraphs, rows } from '../layout.ts';
import { likeness } from '../names.ts';
import type { Run } from '../run.ts';
import type { NewItem } from '../slots.ts';
import { momentLabel, spanLabel } from '../time/span.ts';
import { filesAction, type StoredFile } from './files.ts';

const FILE = '(file|document|doc|folder|spreadsheet|sheet|presentation|slides|deck|pdf)';
const MOST_OFFERED = 9;

function lineOf({ name, type, changed, url }: StoredFile, run: Run): string {
  return dotted(
    link(clipped(name, 200), url) + (type ? ` (${type})` : ''),
    changed && md`changed ${momentLabel(changed, run.now)}`,
  );
}

function itemOf(file: StoredFile, run: Run): NewItem {
  return { kind: 'file', id: file.id, label: clipped(file.name, 200), data: { details: lineOf(file, run) } };
}

export const listFiles = filesAction({
  id: 'files_list',
  about: 'List or search files, by name, type and when they changed.',
  sample: 'search my Drive for NAME',
  effect: 'read',
  gives: 'file',
  slots: {
    name: { type: 'name', about: 'words of its name' },
    type: {
      type: 'choice',
      about: 'the type',
      choices: {
        folder: 'folder,folders',
        document: 'docs',
        spreadsheet: 'spreadsheet,spreadsheets,sheet,sheets',
        presentation: 'presentation,presentations,slides,deck,decks',
        pdf: 'pdf,pdfs',
        image: 'images,photos,pictures',
      },
    },
    among: { type: 'choice', about: 'among which', choices: { shared: 'shared with me', starred: 'starred' } },
    when: { type: 'period', past: true, about: 'when it changed' },
  },
  examples: [
    '(drive|files|documents|docs|folders|spreadsheets|pdfs|presentations|images|photos|pictures)',
    '=shared with me',
    'search my (drive|files|documents|docs) for {name}',
    '(find|search for|look for|look up|where is|is there|do I have) {name} (in|on) my drive',
    `${FILE} (titled|about|on|for) {name}`,
    `(find|search for|look for|where is|when was|open) {name} ${FILE}`,
  ],
  vague: ['=(find|where is|look for) my {name}'],
  also: 'recent recently latest last changed modified edited updated was been did where put find search',
  promise: ({ name }) => (name ? `look for “${name}” in your files` : 'list your files'),
  async run({ name, type, among, when }, app, run): Promise<Answer> {
    const changed = when && run.span(when, 'past');
    const page = await gather(
      (cursor) => app.search(run, { name, type, among, changed }, cursor),
      1,
      run.cursor as string | undefined,
    );
    const parts = [
      among === 'starred' && among,
      type === 'pdf' ? 'PDFs' : `${type ?? 'file'}s`,
      among === 'shared' && 'shared with you',
      name && `with “${name}” in their name`,
      changed && `changed ${spanLabel(changed, run.now)}`,
    ];
    const what = parts.filter(Boolean).join(' ');
    const { things, cursor } = page;
    const list = run.list(things.map((file) => ({ item: itemOf(file, run), line: lineOf(file, run) })));
    const none = md`I found no ${run.cursor ? 'further ' : ''}${what}${cursor ? ' so far' : ''}.`;
    return { markdown: paragraphs(list ? md`${capitalised(what)}, newest first:` : none, list, cursor && MORE), cursor };
  },
});

export const createFile = filesAction({
  id: 'files_create',
  about: 'Create a folder, or an empty document, spreadsheet or presentation.',
  sample: 'create a folder titled NAME',
  effect: 'write',
  gives: 'file',
  slots: {
    type: {
      type: 'choice',
      about: 'the type',
      ask: 'A folder, a document, a spreadsheet or a presentation?',
      choices: { folder: 'folder', document: 'document,doc', spreadsheet: 'spreadsheet,sheet', presentation: 'presentation' },
    },
    name: { type: 'text', about: 'its name', ask: 'What shall it be called?' },
    folder: { type: 'name', about: 'the name of the folder to put it in' },
  },
  examples: [
    '(create|start|add) [a new] [google] (folder|document|doc|spreadsheet|sheet|presentation) [titled {name}]',
    'new (folder|document|doc|spreadsheet) titled {name}',
    'create a folder titled {name} (in|inside|under|in the folder) {folder} [folder]',
    'create a folder titled {name} (in|on) my drive',
  ],
  promise: ({ type }) => `create the ${type ?? 'file'}`,
  async run({ type = 'folder', name = '', folder }, app, run): Promise<Answer> {
    let parent: StoredFile | undefined;
    if (folder) {
      const { things, cursor } = await gather((from) => app.search(run, { name: folder, type: 'folder' }, from), Infinity);
      const { exact, close } = likeness(folder, things, { name: (file) => file.name });
      if (exact.length > 1 || cursor) run.fail(`More than one folder is called “${folder}”, so I created nothing.`);
      const whole = `${name} in ${folder}`;
      [parent] = exact;
      if (!parent) {
        const others = close
          .slice(0, MOST_OFFERED)
          .map((file) => ({ label: `Put it in “${file.name}”`, values: { folder: file.name } }));
        run.ask(`I found no folder called “${folder}”.`, undefined, [
          ...others,
          { label: `Call it “${whole}”`, values: { name: whole, folder: null } },
        ]);
      }
    }
    const card = {
      summary: `Create ${type === 'folder' ? 'a' : 'an empty'} ${type}`,
      details: rows({ Name: name, 'In the folder': parent?.name }),
    };
    // "Made in Italy" might have been a name.
    const [answer] = await run.write(card, [app.create(name, type, parent?.id)], parent !== undefined);
    const { id, url } = app.created(answer?.data);
    run.focus = itemOf({ id, name, type, url }, run);
    return { markdown: `Created the ${type} ${link(name, url)}${parent ? md` in ${parent.name}` : ''}.` };
  },
});
