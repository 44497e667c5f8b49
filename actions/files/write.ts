import { MADE_ID } from '../../core/cards.ts';
import { fileLabel, safeName } from '../../core/files.ts';
import { md } from '../../core/text/markdown.ts';
import { counted } from '../../core/text/plain.ts';
import type { Answer } from '../action.ts';
import type { Call, Write } from '../calls.ts';
import { link, paragraphs, rows } from '../layout.ts';
import { addressesOf } from '../people.ts';
import type { Run } from '../run.ts';
import type { ValuesOf } from '../slots.ts';
import { type FilesApp, filesAction, type StoredFile } from './files.ts';
import { folderMeant, itemOf, PLACE } from './find.ts';
import { SHARING, shareCalls, sharingRows, whoMay } from './share.ts';

const KEEP = '(save|put|store|upload|add|keep|copy)';
const TO = '(to|in|into|on|onto)';

interface Making {
  summary: string;
  details: Parameters<typeof rows>[0];
  things: (Omit<StoredFile, 'id'> & { call: Call })[];
  careful?: boolean;
}

/** Makes the things and shares them, on one card. Returns them, with a sentence on who may see them. */
async function make(run: Run, app: FilesApp, values: ValuesOf<typeof SHARING>, making: Making): Promise<[StoredFile[], string]> {
  const { summary, details, things, careful } = making;
  const { role = 'view' } = values;
  const people = await addressesOf(run, 'to', values.to);
  if (people.length > 0 && things.length > 1)
    run.fail('I share one file at a time. Save these first, or put them in a shared folder.');
  const calls: Write[] = [
    ...things.map(({ call, name }) => ({ ...call, label: `making “${name}”` })),
    ...shareCalls(app, MADE_ID, people, role).map(
      (call): Write => ({ ...call, madeId: ([first]) => app.created(first?.data).id }),
    ),
  ];
  const answers = await run.write({ summary, details: rows({ ...details, ...sharingRows(people, role) }) }, calls, careful);
  const made = things.map(({ call: _, ...thing }, at) => ({ ...thing, ...app.created(answers[at]?.data) }));
  const names = made.map(({ name }) => `“${name}”`).join(', ');
  run.undoWith({
    summary: 'Move to the bin',
    details: rows({ [made[0]?.type === 'folder' ? 'Folder, with all that is in it by now' : 'File']: names }),
    calls: made.map(({ id, name }) => ({ ...app.trash(id), label: `“${name}”` })),
    markdown: md`Moved ${names} to the bin.`,
  });
  if (made[0] && made.length === 1) run.focus = itemOf(made[0], run);
  return [made, people.length > 0 ? ` ${whoMay(people, role)}` : ''];
}

export const createFile = filesAction({
  id: 'files_create',
  about: 'Create a folder, or an empty document, spreadsheet or presentation.',
  sample: 'create a folder titled NAME',
  effect: 'write',
  gives: 'file',
  slots: {
    type: {
      type: 'choice',
      sets: true,
      about: 'the type',
      ask: 'A folder, a document, a spreadsheet or a presentation?',
      choices: { folder: 'folder', document: 'document,doc', spreadsheet: 'spreadsheet,sheet', presentation: 'presentation' },
    },
    name: { type: 'text', about: 'its name', ask: 'What shall it be called?' },
    ...PLACE,
    ...SHARING,
  },
  examples: [
    '(create|start|add) [a new] [google] (folder|document|doc|spreadsheet|sheet|presentation) [titled {name}]',
    'new (folder|document|doc|spreadsheet) titled {name}',
    'create a folder titled {name} (in|inside|under|in the folder) {folder} [folder]',
    'create a folder titled {name} (in|on) my drive',
    'create a folder titled {name} (and share it with|and share with|shared with) {to}',
  ],
  promise: ({ type }) => `create the ${type ?? 'file'}`,
  async run({ type = 'folder', name = '', ...values }, app, run): Promise<Answer> {
    const whole = `${name} in ${values.folder}`;
    const parent = await folderMeant(run, app, values, [{ label: `Call it “${whole}”`, values: { name: whole, folder: null } }]);
    const [[made], shared] = await make(run, app, values, {
      summary: `Create ${type === 'folder' ? 'a' : 'an empty'} ${type}`,
      details: { Name: name, 'In the folder': parent?.name },
      things: [{ name, type, call: app.create(name, type, parent?.id) }],
      // "Made in Italy" might have been a name.
      careful: parent !== undefined,
    });
    return { markdown: `Created the ${type} ${link(name, made?.url)}${parent ? md` in ${parent.name}` : ''}.${shared}` };
  },
});

export const saveFile = filesAction({
  id: 'files_save',
  about: 'Save a file from the chat, from a mail or from elsewhere.',
  sample: 'save this to my Drive',
  effect: 'write',
  gives: 'file',
  slots: {
    file: {
      type: 'source',
      wants: 'file',
      sets: true,
      about: 'the file, or what has it',
      ask: 'Which file? Send it here, and then say “this one”.',
    },
    name: { type: 'text', about: 'a new name for it' },
    ...PLACE,
    ...SHARING,
  },
  examples: [
    `${KEEP} [{file}] ${TO} my drive`,
    `(save|upload) (this|that|it|a file|this file) ${TO} [my] drive`,
    `${KEEP} {file} ${TO} {folder} folder [in my drive|on my drive]`,
    `${KEEP} {file} ${TO} folder [titled] {folder}`,
    `${KEEP} {file} ${TO} my drive (in|under|into) [folder] {folder}`,
    `${KEEP} {file} ${TO} {folder} (in|on) my drive`,
    `(save|store|upload) {file} (to|in|into|under) ({folder}|{into})`,
    '(save|upload) {file} [to my drive] [as {name}|titled {name}]',
    'save {file} to my drive and share it with {to}',
  ],
  promise: () => 'save the file',
  async run({ file: content, name, ...values }, app, run): Promise<Answer> {
    const { files = [], from } = content ?? {};
    if (name && files.length > 1) run.fail(`Those are ${files.length} files, so I can’t give them one name.`);
    const parent = await folderMeant(run, app, values, [{ label: 'Save it in no folder', values: { folder: null } }]);
    const named = files.map((file) => ({ file, name: name ? withEnding(safeName(name), file.name) : file.name }));
    const [made, shared] = await make(run, app, values, {
      summary: `Save ${files.length === 1 ? 'a file' : counted(files.length, 'file')}`,
      details: {
        File: files.map(fileLabel).join(', '),
        From: from,
        'Save as': name && named[0]?.name,
        'In the folder': parent?.name,
      },
      things: named.map(({ file, name }) => ({ name, size: file.size, call: app.upload(name, file, parent?.id) })),
    });
    const where = parent ? md`in the folder ${parent.name}` : md`in ${run.app.spec.label}`;
    const [only, other] = made;
    if (only && !other) return { markdown: `Saved ${link(only.name, only.url)} ${where}.${shared}` };
    const lines = run.list(made.map((file) => ({ item: itemOf(file, run), line: link(file.name, file.url) })));
    return { markdown: paragraphs(`Saved ${where}:`, lines) };
  },
});

/** "Save it as Lease" keeps the ".pdf". */
function withEnding(name: string, original: string): string {
  const ending = /\.[a-z]\w{0,4}$/i;
  return ending.test(name) ? name : name + (ending.exec(original)?.[0] ?? '');
}
