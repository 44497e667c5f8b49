import { specOf } from '../../support/world-service.ts';

const at = (day: number, hour: number) => ({ dateTime: `2027-01-${day}T${hour}:00:00Z` });
export const event = (id: string, summary: string, day = 13, hour = 10) => ({
  id,
  summary,
  start: at(day, hour),
  end: at(day, hour + 1),
  htmlLink: `https://diary.example/${id}`,
});

const text = (place: string) => (name: string) => ({ name, in: place, required: place === 'path', schema: {} });
const operation = (operationId: string, path: string[], more: object = {}) => ({
  operationId,
  summary: operationId,
  parameters: [
    ...path.map(text('path')),
    ...['timeMin', 'timeMax', 'singleEvents', 'orderBy', 'maxResults', 'pageToken', 'sendUpdates'].map(text('query')),
  ],
  ...more,
});

/** An app of the calendar kind, for `WorldOptions.specs`. */
export function diarySpecs(host: string) {
  const requestBody = { content: { 'application/json': { schema: { type: 'object' } } } };
  const paths = {
    '/me': { get: operation('me', []) },
    '/calendars': { get: operation('calendar.calendarList.list', []) },
    '/calendars/{calendarId}/events': {
      get: operation('calendar.events.list', ['calendarId']),
      post: operation('calendar.events.insert', ['calendarId'], { requestBody }),
    },
    '/calendars/{calendarId}/events/{eventId}': {
      get: operation('calendar.events.get', ['calendarId', 'eventId']),
      patch: operation('calendar.events.patch', ['calendarId', 'eventId'], { requestBody }),
      delete: operation('calendar.events.delete', ['calendarId', 'eventId']),
    },
  };
  const operations = { openapi: '3.0.3', info: { title: 'Diary', version: '1' }, paths };
  const bare = { recipes: [], public: [], credentials: [], metered: {} };
  return { diary: specOf(host, 'diary', 'calendar', { ...bare, adapter: 'googlecalendar', operations }) };
}

/** Has the world's service play that app. The world's tomorrow is the 13th, and has three events. */
export function servesDiary({ service }) {
  const diary = {
    events: [event('dentist', 'Dentist'), event('budget', 'Budget review', 13, 12), event('yoga', 'Yoga', 13, 18)],
    /** As "METHOD id". */
    writes: [] as string[],
  };
  service.intercept = ({ method, path, body }) => {
    const [, app, resource, calendar, , id] = path.split('?')[0].split('/');
    if (app !== 'diary' || resource !== 'calendars') return undefined;
    if (!calendar)
      return {
        json: {
          items: [
            { id: 'primary', primary: true },
            { id: 'family', selected: true },
          ],
        },
      };
    if (method === 'GET')
      return { json: id ? diary.events.find((each) => each.id === id) : { items: calendar === 'primary' ? diary.events : [] } };
    diary.writes.push(`${method} ${id ?? JSON.parse(body).summary}`);
    if (method === 'PATCH')
      return {
        json: Object.assign(
          diary.events.find((each) => each.id === id),
          JSON.parse(body),
        ),
      };
    diary.events = diary.events.filter((each) => each.id !== id);
    return { json: { id: 'new', htmlLink: 'https://diary.example/new' } };
  };
  return diary;
}
