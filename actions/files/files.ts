import type { DateTime } from 'luxon';
import { actionsFor } from '../action.ts';
import type { Call } from '../calls.ts';
import type { Page } from '../layout.ts';
import type { Run } from '../run.ts';
import type { Span } from '../time/span.ts';

export type FileType = 'folder' | 'document' | 'spreadsheet' | 'presentation' | 'pdf' | 'image';

export interface StoredFile {
  id: string;
  name: string;
  type?: FileType;
  changed?: DateTime;
  url?: string;
}

export interface FileQuery {
  /** Words of its name. */
  name?: string;
  type?: FileType;
  changed?: Span;
  among?: 'shared' | 'starred';
}

/** What an app needs to be a store of files. */
export interface FilesApp {
  /** The most recently changed first. */
  search(run: Run, query: FileQuery, cursor?: string): Promise<Page<StoredFile>>;
  /** An empty one. */
  create(name: string, type: 'folder' | 'document' | 'spreadsheet' | 'presentation', folder: string | undefined): Call;
  created(answer: unknown): { id: string; url?: string };
}

export const filesAction = actionsFor<FilesApp>();
