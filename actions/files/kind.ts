import { kind } from '../action.ts';
import { createFile, listFiles } from './actions.ts';
import { drive } from './drive.ts';

export const filesKind = kind([listFiles, createFile], { googledrive: () => drive });
