import { eachWithGoogle } from '../../support/apps.ts';
import { bare, Days, ZONE } from './calendars.ts';

export let world, google, ada, dm, diary: Days, store;
eachWithGoogle(bare, (each, stand) => {
  [world, google, ada, dm, diary, store] = [each, stand, each.ada, each.ada.dm, new Days(each), stand.calendarsOf()];
  store.zone = ZONE;
  store.list.push(
    { id: 'club', summary: 'Rowing club', selected: true, accessRole: 'writer' },
    { id: 'hidden', summary: 'Old job', accessRole: 'reader' },
  );
});

export const connect = async (levels = { reads: 'allow', writes: 'ask' }) => {
  await ada.connects('googlecalendar', { oauth: true, levels });
  await ada.says(`!timezone ${ZONE}`);
};
export function add(summary: string, day: number, from: string, to: string, { calendar, ...more }: any = {}) {
  const [start, end] = [from, to].map((time) => ({ dateTime: diary.at(day, time).toISO() }));
  return store.save({ id: `raw${store.stored(calendar).size}id`, summary, start, end, ...more }, calendar);
}
export const events = () => [...store.stored().values()].filter(({ status }) => status !== 'cancelled');
export const titles = () => events().map(({ summary }) => summary);
export const changes = () => google.requests.filter(({ method, path }) => method !== 'GET' && path.startsWith('/calendar'));
export const card = () => dm.approvals.at(-1).content.body;
