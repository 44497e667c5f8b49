import { type Download, type FileRef, tooLarge } from '../core/files.ts';
import { Refusal } from '../core/refusal.ts';
import { md } from '../core/text/markdown.ts';
import type { Call } from './calls.ts';
import { link, paragraphs } from './layout.ts';
import type { Run } from './run.ts';
import { failureIn, Stopped } from './stop.ts';

export interface Wanted extends Download {
  /** Where it is known beforehand, a file that is too large is not fetched. */
  size?: number;
  /** Where the owner can open it instead. */
  url?: string;
  /** It is to be read or passed on, and is no part of the answer, so the chat's limit does not hold for it. */
  unshown?: boolean;
}

/** Makes a call whose answer is a file, and stores that. */
export async function download(run: Run, call: Call, { size = 0, url, unshown, ...named }: Wanted): Promise<FileRef> {
  const limit = unshown || run.settings.supplying ? undefined : await run.settings.files?.limit();
  const withLink = (markdown: string): string => paragraphs(markdown, url && link(`Open it in ${run.app.spec.label}`, url));
  const admit = (bytes: number): void => {
    const refusal = tooLarge(named.name, bytes, limit);
    if (refusal) throw new Stopped({ kind: 'failed', markdown: withLink(md`${refusal}`) });
  };
  admit(size);
  const { files: [file] = [] } = await run.call({ ...call, download: named }).catch((error: unknown) => {
    const failure = failureIn(error);
    throw failure && !failure.cause ? new Stopped({ ...failure, markdown: withLink(failure.markdown) }) : error;
  });
  if (!file) return run.fail(`${run.app.spec.label} did not answer with the file.`);
  admit(file.size);
  return file;
}

/** Nothing, if the file holds no text, as an image or a PDF does not. */
export async function readText(run: Run, file: FileRef): Promise<string | undefined> {
  const { files } = run.settings;
  if (!files) return run.fail('I can’t read files here.');
  return files.text(file).catch((error: unknown) => {
    if (!(error instanceof Refusal)) throw error;
    return run.fail(error.message);
  });
}
