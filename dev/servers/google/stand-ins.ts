// What the Google emulator lacks, made from what it has.
import type { Forward } from '../emulator.ts';
import type { GoogleSeed } from './samples.ts';

interface DriveFile {
  id: string;
  name: string;
  modifiedTime: string;
}

/** The emulator's own files would be as new as the real clock, and so move about among the sample files. */
const OWN_FILES = ['drv_root_receipts', 'drv_receipt_pdf'].map((id) => ({ id, modified_time: '2026-03-31T12:00:00Z' }));

export function standInsFor(seed: GoogleSeed): (url: URL, forward: Forward) => Promise<Response> | undefined {
  const modified = new Map([...OWN_FILES, ...seed.drive_items].map(({ id, modified_time }) => [id, modified_time]));
  return (url, forward) => {
    if (url.pathname === '/drive/v3/files') return listFiles(url, forward, modified);
    return undefined;
  };
}

/** The emulator filters by type and folder only, and has no order by time. So it is asked for all, and the page is cut here. */
async function listFiles(url: URL, forward: Forward, modified: ReadonlyMap<unknown, string | undefined>): Promise<Response> {
  const { searchParams: asked } = url;
  const whole = new URL(url);
  whole.searchParams.set('pageSize', '1000');
  whole.searchParams.delete('pageToken');
  const response = await forward(whole);
  if (!response.ok) return response;
  const list = (await response.json()) as { files: DriveFile[] };
  const files = list.files
    .map((file) => ({ ...file, modifiedTime: modified.get(file.id) ?? file.modifiedTime }))
    .filter((file) => matches(file, asked.get('q') ?? ''));
  if (asked.get('orderBy') === 'modifiedTime desc')
    files.sort((one, other) => Date.parse(other.modifiedTime) - Date.parse(one.modifiedTime));
  const from = Number(asked.get('pageToken') ?? 0);
  const to = from + Number(asked.get('pageSize') ?? 100);
  return Response.json({ ...list, files: files.slice(from, to), nextPageToken: to < files.length ? String(to) : undefined });
}

/** Every term on the name or the time must hold. */
function matches({ name, modifiedTime }: DriveFile, query: string): boolean {
  const terms = query.matchAll(/(?:name (contains|=)|modifiedTime ([<>]=?)) '((?:[^'\\]|\\.)*)'/g);
  return [...terms].every(([, onName, onTime = '', quoted = '']) => {
    const value = quoted.replace(/\\(.)/g, '$1');
    if (onName) return onName === '=' ? name === value : name.toLowerCase().includes(value.toLowerCase());
    const later = Date.parse(modifiedTime) - Date.parse(value);
    return onTime.includes(later === 0 ? '=' : later > 0 ? '>' : '<');
  });
}
