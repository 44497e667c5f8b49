import { sizeLabel } from '../../core/files.ts';
import { md } from '../../core/text/markdown.ts';
import { clipped } from '../../core/text/plain.ts';
import { dotted, gather, link } from '../layout.ts';
import { likeness } from '../names.ts';
import type { Run } from '../run.ts';
import type { Item, NewItem, Slot, ValuesOf } from '../slots.ts';
import type { Query } from '../stop.ts';
import { momentLabel } from '../time/span.ts';
import type { FilePage, FileQuery, FilesApp, StoredFile } from './files.ts';

const MOST_OFFERED = 8;
const ENOUGH_TO_CHOOSE = 45;

/** "Save it in my Drive" is about no file called "it". */
const POINTS =
  /^(?:it|this|that|them|these|those|\d\d?|(?:first|second|third|last) one(?: .*)?|(?:an? )?files?|(?:the )?attachments?(?: (?:from|of|in) .*)?)$/i;

export const FILE = '(file|document|doc|folder|spreadsheet|sheet|presentation|slides|deck|pdf)';
export const WORD_STARTS = 'A search matches only the start of each word of a name.';

export const TYPE = {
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
} as const satisfies Slot;

/** What tells one file from the others. */
export const WHICH = {
  item: { type: 'item', of: 'file', about: 'the file' },
  name: { type: 'name', about: 'words of its name', parse: (said) => (POINTS.test(said) ? undefined : said) },
  type: TYPE,
} as const satisfies Record<string, Slot>;

/** Where something new goes. */
export const PLACE = {
  folder: { type: 'name', about: 'the name of the folder to put it in', sets: true },
  into: { type: 'item', of: 'file', about: 'that folder' },
} as const satisfies Record<string, Slot>;

export const whichFile = ({ item, name }: ValuesOf<typeof WHICH>): { slot: string; question: string } | undefined =>
  item || name ? undefined : { slot: 'name', question: 'Which file? Give some words of its name.' };

export const saidFile = ({ name }: ValuesOf<typeof WHICH>): string => (name ? `“${name}”` : 'that file');

export function lineOf({ name, type, size, changed, url }: StoredFile, run: Run): string {
  return dotted(
    link(clipped(name, 200), url) + (type ? ` (${type})` : ''),
    changed && md`changed ${run.timeLabel(changed)}`,
    size !== undefined && sizeLabel(size),
  );
}

export function itemOf(file: StoredFile, run: Run): NewItem {
  return { kind: 'file', id: file.id, label: clipped(file.name, 200), data: { details: lineOf(file, run) } };
}

/** Follows the cursor until there are `enough` files. */
export async function search(run: Run, app: FilesApp, query: FileQuery, enough: number, from?: string): Promise<FilePage> {
  let isPartial = false;
  const found = await gather(
    async (cursor) => {
      const page = await app.search(run, query, cursor);
      isPartial ||= page.isPartial === true;
      return page;
    },
    enough,
    from,
  );
  return { ...found, isPartial };
}

interface Named {
  /** The one file that the name can only mean. */
  only?: StoredFile;
  /** Its name says no more than what was said. */
  isExact: boolean;
  /** Those to offer otherwise, the likeliest first. */
  others: StoredFile[];
  /** Nothing was left unread. */
  isWhole: boolean;
}

async function findNamed(run: Run, app: FilesApp, query: FileQuery & { name: string }): Promise<Named> {
  const { things, cursor, isPartial } = await search(run, app, query, ENOUGH_TO_CHOOSE);
  const files = [...new Map(things.map((file) => [file.id, file])).values()];
  const exact = files.filter((file) =>
    [file.name, file.name.replace(/\.\w{1,5}$/, '')].some(
      (name) => likeness(query.name, [name], { name: String }).exact.length > 0,
    ),
  );
  const [first, second] = exact.length > 0 ? exact : files;
  const isWhole = !cursor && !isPartial;
  return {
    only: isWhole && !second ? first : undefined,
    isExact: exact.length > 0,
    others: [...new Set([...exact, ...files])],
    isWhole,
  };
}

function optionsOf(
  files: readonly StoredFile[],
  run: Run,
  valuesOf: (item: Item) => Query['options'][number]['values'],
): Query['options'] {
  return files.slice(0, MOST_OFFERED).map((file) => ({
    label: dotted(
      clipped(file.name, 200) + (file.type ? ` (${file.type})` : ''),
      file.changed && `changed ${momentLabel(file.changed, run.now)}`,
    ),
    values: valuesOf(run.item(itemOf(file, run))),
  }));
}

/** The file that was pointed at or named, after a question where the name fits several. */
export async function fileMeant(run: Run, app: FilesApp, { item, name = '', type }: ValuesOf<typeof WHICH>): Promise<StoredFile> {
  if (item) return app.get(run, { id: item.id, name: item.label });
  const { only, isExact, others, isWhole } = await findNamed(run, app, { name, type });
  if (others.length === 0) {
    const where = isWhole ? '' : ` in as much of ${run.app.spec.label} as I could search`;
    run.fail(`I found no ${type === 'pdf' ? 'PDF' : (type ?? 'file')} with “${name}” in its name${where}. ${WORD_STARTS}`);
  }
  if (!only) {
    const more = !isWhole || others.length > MOST_OFFERED ? ' There may be more, so you can also give more of its name.' : '';
    const options = optionsOf(others, run, (meant) => ({ item: meant, name: null, type: null }));
    return run.ask(`Which “${name}” do you mean?${more}`, 'name', options);
  }
  if (!isExact) run.takeCare();
  // A shortcut's entry has no size.
  return only.size === undefined && only.type !== 'folder' ? app.get(run, only) : only;
}

/** The folder that was pointed at or named, if one was. `otherwise` are more options for when none has that name. */
export async function folderMeant(
  run: Run,
  app: FilesApp,
  { folder: name, into }: ValuesOf<typeof PLACE>,
  otherwise: Query['options'] = [],
): Promise<StoredFile | undefined> {
  if (into) {
    const found = await app.get(run, { id: into.id, name: into.label });
    return found.type === 'folder' ? found : run.fail(`“${found.name}” is no folder.`);
  }
  if (!name) return undefined;
  const { only, isExact, others, isWhole } = await findNamed(run, app, { name, type: 'folder' });
  if (only && isExact) return only;
  const options = optionsOf(others, run, (meant) => ({ into: meant, folder: null }));
  if (isExact) return run.ask(`Which folder “${name}” do you mean?`, undefined, options);
  const none = `I found no folder called “${name}”${isWhole ? '' : ' so far'}.`;
  return options.length + otherwise.length > 0 ? run.ask(none, undefined, [...options, ...otherwise]) : run.fail(none);
}
