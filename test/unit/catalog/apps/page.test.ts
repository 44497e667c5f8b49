import { readFile } from 'node:fs/promises';
import { APPS_PAGE, appsPage } from '../../../../scripts/generate/apps-page.ts';

/** The formatter lines a table's columns up. */
const unpadded = (page: string) => page.replace(/ *\| */g, '|').replace(/-{3,}/g, '---');

test('docs/apps.md is current (after `npm run build`, `node dist/scripts/generate/apps-page.js` rewrites it)', async () => {
  expect(unpadded(await readFile(APPS_PAGE, 'utf8'))).toBe(unpadded(await appsPage()));
});
