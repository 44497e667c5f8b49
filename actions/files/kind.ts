import { kind } from '../action.ts';
import { drive } from './drive.ts';
import { listFiles, listFolder } from './list.ts';
import { readFile, sendFile } from './read.ts';
import { shareFile } from './share.ts';
import { createFile, saveFile } from './write.ts';

export const filesKind = kind([listFiles, listFolder, sendFile, readFile, createFile, saveFile, shareFile], {
  googledrive: () => drive,
});
