import { type Gitea, startGitea } from '../../dev/servers/gitea.ts';
import { html, shipped } from '../unit/bot/agents/words/owner.ts';
import { withService } from '../unit/catalog/apps/reach.ts';

let gitea: Gitea;
let ada: ReturnType<typeof withService>;

beforeAll(async () => {
  gitea = await startGitea();
  const catalog = await shipped({ gitea: { base_url: gitea.url } });
  // A token with the spec's scopes and no more, to show that they are enough.
  const { scopes } = catalog.get('gitea')!.spec.oauth!;
  const { sha1 } = await gitea.api<{ sha1: string }>('POST', `/users/${gitea.user}/tokens`, { name: 'least', scopes });
  ada = withService(catalog, 'gitea', sha1);
});

afterAll(() => gitea?.stop());

test('the check names the account', async () => {
  expect(await ada.identity()).toEqual({ label: gitea.user, id: 1 });
});

test('repositories and issues are listed, each once', async () => {
  expect(await ada.reads('list my repositories')).toContain('- sample/private-notes (private) · Sample data');
  expect((await ada.reads('list my issues')).match(/\d\. Sample: add a dark theme · sample\/website #2/g)).toHaveLength(1);
  expect(await ada.reads('list the issues in sample/garden-planner')).toMatch(
    /^Open issues in sample\/garden-planner: 1\n1\. Sample: export[^\n]+ · #1$/,
  );
});

test('an issue is created, commented on and closed', async () => {
  const { markdown } = await ada.says('create an issue in sample/website titled Fix [the] *logo*!');
  expect(html(markdown)).toBe(
    `<p>Created <a href="${gitea.url}/sample/website/issues/3">Fix [the] *logo*!</a> in sample/website.</p>\n`,
  );
  expect(await ada.reads('list my issues')).toContain('. Fix [the] *logo*! · sample/website #3');
  await ada.says('comment on issue 3 in sample/website saying Done, and tested.');
  expect(await gitea.api('GET', '/repos/sample/website/issues/3/comments')).toMatchObject([{ body: 'Done, and tested.' }]);
  await ada.says('close sample/website#3');
  expect(await ada.reads('show issue #3 in sample/website')).toMatch(
    /^Fix \[the\] \*logo\*! · sample\/website #3 · closed · opened by sample/,
  );
  expect(await ada.reads('create an issue in sample/nowhere titled Lost')).toMatch(/^Gitea has no repository sample\/nowhere/);
});

test('pull requests are listed apart from issues', async () => {
  await gitea.api('POST', '/user/repos', { name: 'code', auto_init: true, default_branch: 'main' });
  await gitea.api('POST', '/repos/sample/code/contents/a.txt', { content: btoa('a'), new_branch: 'change' });
  await gitea.api('POST', '/repos/sample/code/pulls', { base: 'main', head: 'change', title: 'Add a' });
  expect(await ada.reads('list my pull requests')).toBe('Open pull requests that you opened: 1\n1. Add a · sample/code #1');
  expect(await ada.reads('list the PRs in sample/code')).toContain('1. Add a · #1');
  expect(await ada.reads('list the issues in sample/code')).toBe('I found no open issues in sample/code.');
});
