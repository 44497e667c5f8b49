import { readFileSync } from 'node:fs';
import { DateTime } from 'luxon';
import { parse } from 'yaml';
import { packagePath } from '../../../core/paths.ts';
import type { World } from '../../support/world.ts';
import { specOf } from '../../support/world-service.ts';

export const ZONE = 'Pacific/Auckland';
const { operations } = parse(readFileSync(packagePath('catalog/apps/googlecalendar.yaml'), 'utf8'));

/** Google Calendar's own operations and adapter, at the world's service. */
export function diarySpec(host: string) {
  const paths = { ...operations.paths, '/me': specOf(host, 'diary', 'days').operations.paths['/me'] };
  const own = {
    adapter: 'googlecalendar',
    operations: { ...operations, paths },
    recipes: [],
    public: [],
    credentials: [],
    metered: {},
  };
  return specOf(host, 'diary', 'days', own);
}

/** Answers as Google does in the ways that the emulator cannot: short and empty pages, declined events, birthdays. */
export class Diary {
  readonly calendars = [
    { id: 'ada@example.org', summary: 'Ada', primary: true, accessRole: 'owner' },
    { id: 'club', summary: 'Rowing club', selected: true, accessRole: 'writer' },
    { id: 'hidden', summary: 'Old job', accessRole: 'reader' },
  ];
  events: any[] = [];
  /** So many empty pages come before each list. */
  emptyPages = 0;
  failsOn: string | undefined;
  readonly #world: World;

  constructor(world: World) {
    this.#world = world;
    world.service.intercept = (seen) => this.#answer(seen);
  }

  /** `day` counts from today. */
  at(day: number, time = '00:00') {
    const [hour, minute] = time.split(':').map(Number);
    return DateTime.fromMillis(this.#world.clock.now(), { zone: ZONE }).plus({ days: day }).startOf('day').set({ hour, minute });
  }

  label(day: number) {
    return this.at(day).toFormat(this.at(day).year === this.at(0).year ? 'ccc d LLL' : 'ccc d LLL yyyy', { locale: 'en-US' });
  }

  add(summary: string, day: number, from: string, to: string, more: object = {}) {
    const [start, end] = [from, to].map((time) => ({ dateTime: this.at(day, time).toISO() }));
    this.events.push({ id: `raw${this.events.length}id`, calendar: 'primary', summary, start, end, ...more });
  }

  get titles() {
    return this.events.map(({ summary }) => summary);
  }

  get changes() {
    return this.#world.service.seen.filter(({ method }) => method !== 'GET');
  }

  #answer({ method, path, body }) {
    const url = new URL(path, 'http://diary.test');
    if (url.pathname.endsWith('/calendarList')) return { json: { items: this.calendars } };
    const [, calendar, id] = /calendars\/([^/]+)\/events(?:\/(.+))?/.exec(url.pathname) ?? [];
    if (!calendar) return undefined;
    if (id && id === this.failsOn) return { status: 403, json: { error: { message: 'That event is locked.' } } };
    if (method === 'POST') {
      this.events.push({ id: `raw${this.events.length}id`, calendar, ...JSON.parse(body) });
      return { json: this.events.at(-1) };
    }
    if (method === 'DELETE') this.events = this.events.filter((event) => event.id !== id);
    if (id) return method === 'DELETE' ? {} : { status: 404, json: { error: { message: 'Not Found' } } };
    const page = Number(url.searchParams.get('pageToken') ?? 0);
    if (page < this.emptyPages) return { json: { items: [], nextPageToken: String(page + 1) } };
    const time = ({ dateTime, date }) => +DateTime.fromISO(dateTime ?? date, { zone: ZONE });
    const [from, to] = ['timeMin', 'timeMax'].map((name) => Date.parse(url.searchParams.get(name)!));
    return {
      json: {
        items: this.events.filter((event) => event.calendar === calendar && time(event.end) > from && time(event.start) < to),
      },
    };
  }
}
