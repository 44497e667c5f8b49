import { shippedAt } from '../../support/apps.ts';
import { World } from '../../support/world.ts';
import { TRACKERS } from './trackers.ts';

let world, ada, dm, tracker, project, short, key;

function using(app: string, start = TRACKERS[app]) {
  beforeAll(async () => {
    tracker = await start();
  }, 60_000);
  afterAll(() => tracker.stop());
  beforeEach(async () => {
    world = await World.start(shippedAt({ [app]: tracker.settings }));
    [ada, dm] = [world.ada, world.ada.dm];
    ({ project, short, key } = await tracker.fresh());
    expect(await ada.connects(app, tracker.signIn)).not.toMatchObject({ kind: 'refused' });
  });
  afterEach(async () => {
    await world.stop();
    expect(world.errors).toEqual([]);
  });
}

/** Approves the request's one card, and gives that and the answer. */
async function does(text: string) {
  const before = dm.texts.length;
  await ada.says(text);
  expect(dm.texts.slice(before)).toEqual([expect.stringContaining('Shall I do this')]);
  await ada.says('yes');
  const [card, answer] = dm.texts.slice(before);
  return { card, answer };
}

describe.each(Object.keys(TRACKERS))('%s', (app) => {
  using(app);

  test('an issue is made with its description, labels and assignee, in a project named briefly', async () => {
    const { card, answer } = await does(
      `file an issue in ${short} titled Logo is *blurry* with labels good first issue and BUG and assign it to me`,
    );
    expect(card).toContain(`Labels: good first issue, bug`);
    expect(answer).toContain('Created Logo is *blurry*');
    expect(await tracker.read(1)).toMatchObject({ labels: ['bug', 'good first issue'], assignees: [tracker.me] });
    await does(`new ticket in ${project}: Slow search\nIt takes 9 s.`);
    expect(await tracker.read(2)).toMatchObject({ title: 'Slow search', body: 'It takes 9 s.' });
  });

  test('labels and assignees come on and off, lists go by them, and a label that does not exist is asked about', async () => {
    for (const title of ['Ant', 'Bee']) await tracker.add(title);
    expect(await ada.asks(`label ${key(1)} as urgent`)).toMatch(/I found no label “urgent”.*1\. bug/s);
    expect((await does('1')).card).toMatch(/“Ant”.*Add: bug/s);
    await does(`assign it to ${tracker.kim.split(' ')[0]}`);
    expect(await tracker.read(1)).toMatchObject({ labels: ['bug'], assignees: [tracker.kim] });
    const titles = async (text) => (await ada.asks(text)).match(/Ant|Bee/g);
    expect(await titles(`open issues in ${project} labelled bug`)).toEqual(['Ant']);
    expect(await titles(`issues in ${project} assigned to ${tracker.kim.split(' ')[0]}`)).toEqual(['Ant']);
    expect(await titles(`unassigned issues in ${project}`)).toEqual(['Bee']);
    await does(`reassign ${key(1)} to me`);
    expect((await tracker.read(1)).assignees).toEqual([tracker.me]);
    await does(`remove the bug label from ${key(1)}`);
    await does('unassign it');
    expect(await tracker.read(1)).toMatchObject({ labels: [], assignees: [] });
  });

  test('a list goes on past its page, and some of it are closed on one card', async () => {
    for (let number = 1; number <= 22; number++) await tracker.add(`Chore ${number}.`);
    const pages = [await ada.asks(`list the issues in ${project}`), await ada.asks('more')];
    expect(new Set(pages.join().match(/Chore \d+/g)).size).toBe(22);
    expect(pages[1]).not.toContain('more');
    const { card } = await does('close 1 and 22');
    expect(card.match(/Issue: /g)).toHaveLength(2);
    expect((await ada.asks(`closed issues in ${project}`)).match(/Chore/g)).toHaveLength(2);
  });

  test('an issue is shown with its last comments, and closed as a duplicate with one that says so', async () => {
    for (const title of ['Ant', 'Bee']) await tracker.add(title);
    await does(`comment on ${key(1)} saying Seen on <b>Mondays</b>`);
    await does(`close it as a duplicate of ${key(2)}`);
    expect(await tracker.read(1)).toMatchObject({ open: false, comments: ['Seen on <b>Mondays</b>', `Duplicate of ${key(2)}`] });
    expect(await ada.asks(`show ${key(1)}`)).toMatch(/^Ant.*Seen on <b>Mondays<\/b>.*Duplicate of/s);
    await does('reopen it');
    expect((await tracker.read(1)).open).toBe(true);
  });

  test('each change can be undone', async () => {
    await tracker.add('Ant');
    await does(`assign ${key(1)} to me`);
    const before = await tracker.read(1);
    for (const change of [
      'close it',
      'label it as bug',
      `assign it to ${tracker.kim.split(' ')[0]}`,
      'comment on it saying Oops',
    ]) {
      await does(change.replace(' it', ` ${key(1)}`));
      expect(await tracker.read(1)).not.toEqual(before);
      await does('undo');
      expect(await tracker.read(1)).toEqual(before);
    }
  });

  test('an issue that does not exist is named', async () => {
    expect(await ada.asks(`close ${key(9)}`)).toMatch(/^\w+ has no issue \S*9/);
  });
});

describe('GitHub’s own ways', () => {
  let odd: ((url: URL, request: Request) => Response | undefined) | undefined;
  using('github', () => TRACKERS.github(async (request) => odd?.(new URL(request.url), request)));
  afterEach(() => {
    odd = undefined;
  });

  test('a repository’s old name works', async () => {
    await tracker.add('Ant');
    odd = ({ pathname, searchParams, origin }, { method }) => {
      if (searchParams.get('q')?.includes('admin/old')) return Response.json({ message: 'Validation Failed' }, { status: 422 });
      const moved = pathname.replace('admin/old', project);
      return moved === pathname ? undefined : Response.redirect(origin + moved, method === 'GET' ? 301 : 307);
    };
    expect(await ada.asks('list the issues in admin/old')).toContain('1. Ant');
    await does('comment on admin/old#1 saying Hello');
    await does('close admin/old#1');
    expect(await tracker.read(1)).toMatchObject({ open: false, comments: ['Hello'] });
  });

  test('a search that gave up says so, and gives no count', async () => {
    odd = () => Response.json({ total_count: 0, incomplete_results: true, items: [] });
    expect(await ada.asks(`issues in ${project}`)).toMatch(/so far\.\s+GitHub did not give me all of them/);
  });

  test('a pull request is called one before it is closed', async () => {
    odd = () => Response.json({ number: 7, title: 'Add a', state: 'open', pull_request: {} });
    await ada.says(`close issue 7 in ${project}`);
    expect(dm.last.content.body).toMatch(/Close a pull request.*Pull request: /s);
  });

  test('a 422 gives its reason, and what it passes over in silence is said', async () => {
    odd = () => Response.json({ message: 'Validation Failed', errors: [{ message: 'title is too long' }] }, { status: 422 });
    expect((await does(`create an issue in ${project} titled Ant`)).answer).toContain('Validation Failed: title is too long');
    odd = (_, { method }) => (method === 'POST' ? Response.json({ number: 1, labels: [], assignees: [] }) : undefined);
    expect((await does(`create an issue in ${project} titled Ant with label bug`)).answer).toContain('GitHub did not take bug');
  });
});

describe('Linear’s own ways', () => {
  using('linear');

  test('open issues are found behind 300 closed ones, and “my projects” are mine', async () => {
    const { workspace } = tracker;
    workspace.add({ title: 'Ant', assigneeId: 'user-admin' });
    for (let count = 0; count < 300; count++)
      workspace.add({ title: 'Old', assigneeId: 'user-admin', stateId: 'state-completed' });
    expect(await ada.asks('my open tickets')).toMatch(/: 1\n\n1\. Ant/);
    const [me, kim] = workspace.users;
    const common = { url: 'https://linear.app/p', status: { name: 'Planned' } };
    workspace.projects.push(
      { name: 'Ours', lead: kim, members: [me], ...common },
      { name: 'Theirs', lead: kim, members: [kim], ...common },
    );
    expect((await ada.asks('list my projects')).match(/Ours|Theirs/g)).toEqual(['Ours']);
  });

  test('FORBIDDEN is a missing scope', async () => {
    await tracker.add('Ant');
    tracker.scopes.set('a-personal-key', ['read', 'issues:create']);
    await does('close ENG-1');
    expect(dm.cards.at(-1).content.body).toMatch(/Linear needs more access/);
  });
});
