import { startGitea } from '../../../dev/servers/gitea.ts';
import { startLinear, startVendor } from '../../../dev/servers/vendors.ts';

const bot = { publicUrl: 'https://connect.test' };
const LABELS = ['bug', 'good first issue'];

/** Gitea and GitHub are arranged alike. Each test gets a repository of its own. */
function forge(api, owner: string, prepare: (project: string) => Promise<unknown>) {
  let [made, project] = [0, ''];
  const path = () => `/repos/${project}`;
  return {
    async fresh() {
      await api('POST', '/user/repos', { name: `site${++made}` });
      project = `${owner}/site${made}`;
      for (const name of LABELS) await api('POST', `${path()}/labels`, { name, color: 'cc0000' });
      await prepare(project);
      return { project, short: `site${made}`, key: (number) => `${project}#${number}` };
    },
    add: (title: string) => api('POST', `${path()}/issues`, { title }),
    async read(number: number) {
      const { title, body, state, labels, assignees } = await api('GET', `${path()}/issues/${number}`);
      const comments = (await api('GET', `${path()}/issues/${number}/comments`)).map((comment) => comment.body);
      const [names, people] = [labels.map(({ name }) => name).sort(), (assignees ?? []).map(({ login }) => login)];
      return { title, body, open: state === 'open', labels: names, assignees: people, comments };
    },
  };
}

/** Each starts one tracker, with the labels above and a colleague called Kim. */
export const TRACKERS = {
  async gitea() {
    const { url, api, token, user, addUser, stop } = await startGitea();
    await addUser('kim');
    const own = forge(api, user, (project) => api('PUT', `/repos/${project}/collaborators/kim`, { permission: 'write' }));
    return { ...own, stop, settings: { base_url: url }, signIn: { secrets: { access_token: token } }, me: user, kim: 'kim' };
  },

  async github(standIn?) {
    const { settings, arrange, stop } = await startVendor('github', bot, async (request, forward) => {
      // The emulator has no list of who can be assigned.
      const url = request.url.replace(/(site\d+)\/assignees/, '$1/collaborators');
      return (await standIn?.(request)) ?? forward(new URL(url));
    });
    const own = forge(arrange, 'admin', (project) =>
      arrange('PUT', `/repos/${project}/collaborators/ghost`, { permission: 'push' }),
    );
    const signIn = { secrets: { access_token: 'any-token-will-do' } };
    return { ...own, stop, settings, signIn, arrange, me: 'admin', kim: 'ghost' };
  },

  async linear() {
    const { settings, workspace, scopes, stop } = await startLinear(bot);
    workspace.labels.push(...LABELS.map((name, at) => ({ id: `label-${at}`, name })));
    scopes.set('a-personal-key', ['read', 'write']);
    return {
      ...{
        stop,
        settings,
        workspace,
        scopes,
        signIn: { secrets: { api_key: 'a-personal-key' } },
        me: 'Admin',
        kim: 'Kim Sample',
      },
      async fresh() {
        workspace.issues.length = 0;
        return { project: 'ENG', short: 'team engineering', key: (number) => `ENG-${number}` };
      },
      add: async (title: string) => workspace.add({ title }),
      async read(number: number) {
        const issue: any = workspace.issues.find(({ identifier }) => identifier === `ENG-${number}`);
        const [labels, comments] = [issue.labelList.map(({ name }) => name), issue.commentList.map(({ body }) => body).reverse()];
        const open = !/completed|canceled/.test(issue.state.type);
        return {
          title: issue.title,
          body: issue.description,
          open,
          labels,
          assignees: issue.assignee ? [issue.assignee.name] : [],
          comments,
        };
      },
    };
  },
};
