import { GOOGLE_ACCOUNTS } from './google/samples.ts';

/** Presses an account's button on an emulator's page, and returns what the browser would be sent back with. A scope is `unticked` by its last part. */
export async function consent(
  authorize: string,
  account: string = GOOGLE_ACCOUNTS[0],
  unticked: readonly string[] = [],
): Promise<Record<string, string>> {
  const { origin, pathname, searchParams } = new URL(authorize);
  const page = await (await fetch(authorize)).text();
  // Google's page names an account by its address, and Slack's by an id.
  searchParams.set('email', account);
  searchParams.set('user_id', /name="user_id" value="([^"]*)"/.exec(page)?.[1] ?? '');
  for (const [, scope = ''] of page.matchAll(/name="ticked" value="([^"]*)"/g)) {
    if (!unticked.some((name) => scope.endsWith(`/${name}`))) searchParams.append('ticked', scope);
  }
  const response = await fetch(`${origin}${pathname}/callback`, { method: 'POST', body: searchParams, redirect: 'manual' });
  return Object.fromEntries(new URL(response.headers.get('location') ?? '').searchParams);
}
