import { DateTime } from 'luxon';
import * as z from 'zod';
import { objectOf, textOf } from '../../catalog/json.ts';
import type { Page } from '../layout.ts';
import type { FileQuery, FilesApp, FileType, StoredFile } from './files.ts';

const PAGE = 15;
const OWN = 'application/vnd.google-apps.';
const OFFICE = 'application/vnd.openxmlformats-officedocument.';
const TYPES: Record<FileType, string[]> = {
  folder: [`${OWN}folder`],
  document: [
    `${OWN}document`,
    `${OFFICE}wordprocessingml.document`,
    'application/msword',
    'application/vnd.oasis.opendocument.text',
  ],
  spreadsheet: [
    `${OWN}spreadsheet`,
    `${OFFICE}spreadsheetml.sheet`,
    'application/vnd.ms-excel',
    'application/vnd.oasis.opendocument.spreadsheet',
    'text/csv',
  ],
  presentation: [`${OWN}presentation`, `${OFFICE}presentationml.presentation`, 'application/vnd.ms-powerpoint'],
  pdf: ['application/pdf'],
  image: ['image/jpeg', 'image/png', 'image/gif', 'image/webp', 'image/heic', 'image/svg+xml'],
};

const fileShape = z.object({
  id: z.string(),
  name: z.string(),
  mimeType: z.string().default(''),
  modifiedTime: z.string().optional(),
  webViewLink: z.string().optional(),
});
const listShape = z.object({ files: z.array(fileShape).default([]), nextPageToken: z.string().optional() });

const quoted = (text: string): string => `'${text.replace(/[\\']/g, '\\$&')}'`;

function queryOf({ name = '', type, changed, among }: FileQuery): string {
  const instant = (time: DateTime): string => quoted(time.toUTC().toISO({ suppressMilliseconds: true }) ?? '');
  return [
    // It matches the start of a word, so each word is asked for on its own.
    ...name
      .split(/\s+/)
      .filter(Boolean)
      .map((word) => `name contains ${quoted(word)}`),
    type && `(${TYPES[type].map((mime) => `mimeType = ${quoted(mime)}`).join(' or ')})`,
    changed && `modifiedTime >= ${instant(changed.start)} and modifiedTime < ${instant(changed.end)}`,
    among && { shared: 'sharedWithMe', starred: 'starred = true' }[among],
    'trashed = false',
  ]
    .filter(Boolean)
    .join(' and ');
}

export const drive: FilesApp = {
  async search(run, query, pageToken): Promise<Page<StoredFile>> {
    const params = {
      q: queryOf(query),
      orderBy: query.among === 'shared' ? 'sharedWithMeTime desc' : 'modifiedTime desc',
      pageSize: PAGE,
      pageToken,
      includeItemsFromAllDrives: true,
      supportsAllDrives: true,
      // The owner's own list would otherwise be buried under what all their colleagues have changed.
      corpora: query.name ? 'allDrives' : undefined,
      fields: 'nextPageToken,files(id,name,mimeType,modifiedTime,webViewLink)',
    };
    const { files, nextPageToken } = await run.read({ operation: 'drive_files_list', params }, listShape);
    const things = files.map(({ id, name, mimeType, modifiedTime, webViewLink }) => ({
      id,
      name,
      type: (Object.keys(TYPES) as FileType[]).find((type) => TYPES[type].includes(mimeType)),
      changed: modifiedTime ? DateTime.fromISO(modifiedTime, { zone: run.moment.timezone }) : undefined,
      url: webViewLink,
    }));
    return { things, cursor: nextPageToken };
  },

  create: (name, type, folder) => ({
    operation: 'drive_files_create',
    params: {
      fields: 'id,webViewLink',
      supportsAllDrives: true,
      body: { name, mimeType: OWN + type, parents: folder && [folder] },
    },
  }),
  created: (answer) => ({ id: textOf(objectOf(answer).id), url: textOf(objectOf(answer).webViewLink) }),
};
