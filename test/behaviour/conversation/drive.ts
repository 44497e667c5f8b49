import { gzipSync } from 'node:zlib';
import { GOOGLE_ACCOUNTS, googleSamples } from '../../../dev/servers/google/samples.ts';

export const OWN = 'application/vnd.google-apps.';
export const MB = 1024 * 1024;
export const OPEN = { oauth: true, levels: { reads: 'allow', writes: 'allow' } };
export const [account] = GOOGLE_ACCOUNTS;

/** Each would be changed by being parsed, decoded or unpacked on its way. */
export const FRAGILE = [
  {
    name: 'data.json',
    type: 'application/json',
    bytes: Buffer.from('{ "n": 12345678901234567890,\r\n\t"s": "\\u00e9", "n": 1.0 }\n'),
  },
  { name: 'menu.txt', type: 'text/plain', bytes: Buffer.from('Crème brûlée\r\n\r\n--\r\n', 'latin1') },
  { name: 'log.gz', type: 'application/gzip', bytes: gzipSync('line\n'.repeat(500), { level: 1 }) },
  { name: 'empty.bin', type: 'application/octet-stream', bytes: Buffer.alloc(0) },
];

const FILES = [
  { id: 'finance', name: 'Finance', type: `${OWN}folder` },
  { name: 'Travel budget', type: `${OWN}spreadsheet`, content: 'Trip,Cost\nOslo,400', parent: 'finance' },
  { name: 'Office budget', type: `${OWN}spreadsheet`, inSharedDrive: true },
  { name: 'Shopping list', type: `${OWN}document`, content: 'Flour\n*Eggs*' },
  { id: 'lease', name: 'Lease.pdf', type: 'application/pdf', content: '%PDF-1.4 the lease', parent: 'finance' },
  { name: 'Film.mp4', type: 'video/mp4', size: 25 * MB + 1 },
  ...FRAGILE.map(({ bytes, ...file }) => ({ ...file, content: bytes })),
];

export const driveSeed = () => ({
  ...googleSamples(),
  files: FILES.map((file, at) => ({ ...file, account, modified: new Date(Date.UTC(2020, 0, 30 - at)).toISOString() })),
});

/** The requests that fetched a file's bytes. */
export const downloadsAt = ({ requests }) => requests.filter(({ path }) => /alt=media|\/export/.test(path));
