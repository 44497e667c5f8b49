import { Hono } from 'hono';
import { type Api, googleError, needs, pageOf, type Quirks } from './api.ts';

export interface MeetCall {
  id: string;
  organiser: string;
  startTime: string;
  /** Their names. */
  participants: string[];
}

/** Meet's records, which only a call's organiser may list. `calls` are newest first. */
export function meetApi(calls: readonly MeetCall[], quirks: Quirks): Api {
  const api: Api = new Hono();
  const reads = needs('meetings.space.created', 'meetings.space.readonly');
  api.get('/v2/conferenceRecords', reads, (c) => {
    const own = calls.filter(({ organiser }) => organiser === c.get('account'));
    const { page, nextPageToken } = pageOf(c, own, Number(c.req.query('pageSize') ?? 25), quirks);
    const records = page.map(({ id, startTime }) => ({ name: `conferenceRecords/${id}`, startTime }));
    return c.json({ ...(page.length > 0 && { conferenceRecords: records }), nextPageToken });
  });
  api.get('/v2/conferenceRecords/:id/participants', reads, (c) => {
    const call = calls.find(({ id }) => id === c.req.param('id'));
    if (!call) return googleError(404, 'notFound', 'Requested entity was not found.');
    const { page, nextPageToken } = pageOf(c, call.participants, Number(c.req.query('pageSize') ?? 100), quirks);
    const participants = page.map((displayName) => ({ signedinUser: { displayName }, earliestStartTime: call.startTime }));
    return c.json({ ...(page.length > 0 && { participants }), nextPageToken });
  });
  return api;
}
