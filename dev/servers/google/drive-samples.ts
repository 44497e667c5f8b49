import type { DateTime } from 'luxon';
import { OWN, type SampleFile } from './drive-files.ts';

/** A grey and a blue bar, 96 by 48 pixels. */
const CHART =
  'iVBORw0KGgoAAAANSUhEUgAAAGAAAAAwCAMAAADZyI/9AAAACVBMVEX///+WlpYeZMjxlVqQAAAALElEQVR42u3NQQEAMAgEoHP9QxtC9xIKkMCK+kIgEAiuBUDylggEAsHtAEYahUsMlRoemlsAAAAASUVORK5CYII=';

/** `days` counts back from now. */
const SAMPLES = [
  {
    days: 0,
    name: 'Sample: packing list',
    type: 'text/plain',
    content: 'This file is sample data.\n\nPassport\nCharger\nRaincoat\n',
  },
  {
    days: 1,
    name: 'Sample: review agenda',
    type: `${OWN}document`,
    content: 'This document is sample data.\n1. Layouts\n2. Next steps',
  },
  { days: 2, name: 'Sample: travel budget.csv', type: 'text/csv', content: 'Trip,Cost\nOslo,400\nPorto,350\n', inFolder: true },
  { days: 5, name: 'Sample: costs.png', type: 'image/png', content: Buffer.from(CHART, 'base64'), inFolder: true },
  { days: 9, name: 'Sample: launch video.mp4', type: 'video/mp4', size: 180 * 1024 * 1024, inSharedDrive: true },
  { days: 12, name: 'Sample: finance', type: `${OWN}folder` },
];

export function sampleFiles(account: string, now: DateTime): SampleFile[] {
  const folder = `finance-${account.split('@')[0]}`;
  return SAMPLES.map(({ days, inFolder, ...file }) => ({
    ...file,
    account,
    id: file.type === `${OWN}folder` ? folder : undefined,
    parent: inFolder ? folder : undefined,
    modified: now.minus({ days }).toISO() ?? undefined,
  }));
}
