import { appsMeant } from '../../../../../bot/agents/words/apps-meant.ts';
import { Catalog } from '../../../../../catalog/catalog.ts';
import { Directory } from '../../../../../catalog/directory/directory.ts';
import { catalogOf, NOW, rules, shipped } from './owner.ts';

const catalog = new Catalog((await shipped()).all(), new Directory('https://directory.example', rules));
const own = catalogOf({ newco: 'label: Newco' }).all();

function meant(text: string, connected: string[] = []) {
  const accounts = connected.map((app) => ({ app, id: app, label: 'ada', isDefault: true }));
  const { sure, guessed } = appsMeant(text, { catalog, own, accounts, moment: { sentAt: NOW, timezone: 'UTC' } });
  return [...sure.map(({ name }) => name), ...guessed.map(({ name }) => `${name}?`)].join(' ');
}

test.each([
  ['anything new from Kim?', 'gmail'],
  ['sum up my inbox in a haiku', 'gmail'],
  ['email bo@example.org about Trip saying see Slack and attach the plan from Drive', 'gmail googledrive'],
  ['go through my Yahoo inbox', ''],
  ['triage my Redmine tickets', ''],
  ['go through my yahoo inbox', 'gmail?'],
  ['go through my inbox at Yahoo', 'gmail?'],
  ['what is my balance with Newco', 'newco'],
  ['tidy my Trello boards', 'trello'],
  ['put my keys in the box', ''],
  ['good to meet you, put this file in order', ''],
  ['thanks!', ''],
  ['list my issues', 'gitea? github? linear?'],
])('%j needs %j', (text, apps) => expect(meant(text)).toBe(apps));

test('of apps that fit alike, the connected ones are meant', () => {
  expect(meant('list my issues', ['linear'])).toBe('linear');
  expect(meant('how does my calendar compare with last year', ['caldav'])).toBe('caldav');
});

test.each(['outlook', 'jira', 'google contacts'])('%j is none of the apps with a like name', (name) => {
  expect(catalog.find(name).match?.name).toBeUndefined();
  expect(meant(name)).toBe('');
});
