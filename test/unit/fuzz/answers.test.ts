import { APICallError } from 'ai';
import { DateTime } from 'luxon';
import { markdownOf, messageSchema, peopleIn, wordsIn } from '../../../actions/apps/slack-text.ts';
import { readEvents } from '../../../actions/calendar/caldav/events.ts';
import { Entry } from '../../../actions/calendar/caldav/occurrences.ts';
import { Unreadable } from '../../../actions/calendar/caldav/times.ts';
import { messageShape, wholeMailOf } from '../../../actions/mail/gmail-message.ts';
import { withoutMarkers } from '../../../bot/agents/external/markers.ts';
import { closesUnopenedReasoning, isCallAsText, withoutReasoning } from '../../../bot/agents/model/stray-text.ts';
import { failureOf } from '../../../bot/agents/model/trouble.ts';
import { readToolResult } from '../../../catalog/mcp/parse-response.ts';
import { mcpSchema, mcpToolsOf } from '../../../catalog/mcp/tools.ts';
import { safeName, safeType, textIn } from '../../../core/files.ts';
import { DEFAULT_LIMITS } from '../../../core/limits.ts';
import { Refusal } from '../../../core/refusal.ts';
import { onlyResponse } from '../../../egress/guard/event-stream.ts';
import { holds, mutatedData, mutatedText, stretchedData, stretchedText, unlessRefused } from './mutations.ts';

// What services, models and outside agents answer.

const LONG = 500_000;
const moment = { sentAt: Date.parse('2027-03-24T09:00Z'), timezone: 'Europe/Berlin' };

describe('CalDAV', () => {
  const calendarOf = (...lines: string[]) => ['BEGIN:VCALENDAR', 'VERSION:2.0', ...lines, 'END:VCALENDAR'].join('\r\n');
  const event = (...lines: string[]) => ['BEGIN:VEVENT', 'UID:a', 'SUMMARY:Choir\\, again', ...lines, 'END:VEVENT'];
  const CALENDARS = [
    calendarOf(
      ...event(
        'DTSTART:20270325T090000Z',
        'DURATION:PT1H',
        'ORGANIZER;CN="Sam":mailto:sam@example.org',
        'ATTENDEE;PARTSTAT=ACCEPTED;CUTYPE=INDIVIDUAL:mailto:ada@example.org',
      ),
    ),
    calendarOf(...event('DTSTART;VALUE=DATE:20200326', 'DTEND;VALUE=DATE:20200327', 'RRULE:FREQ=YEARLY;BYMONTH=3;BYMONTHDAY=26')),
    calendarOf(
      ...event(
        'DTSTART;TZID=Asia/Tokyo:20270301T090000',
        'RRULE:FREQ=WEEKLY;INTERVAL=1;BYDAY=MO,TH;COUNT=30',
        'EXDATE;TZID=Asia/Tokyo:20270304T090000,20270308T090000',
      ),
      ...event('RECURRENCE-ID:20270325T000000Z', 'DTSTART:20270325T100000', 'DTEND:20270325T110000'),
    ),
    calendarOf(
      ...['BEGIN:VTIMEZONE', 'TZID:Own', 'BEGIN:STANDARD', 'DTSTART:19701025T030000', 'TZOFFSETFROM:+0200', 'TZOFFSETTO:+0100'],
      ...['RRULE:FREQ=YEARLY;BYMONTH=10;BYDAY=-1SU', 'END:STANDARD', 'END:VTIMEZONE'],
      ...event('DTSTART;TZID=Own:20270126T090000', 'RRULE:FREQ=MONTHLY;BYDAY=FR;BYSETPOS=-1;UNTIL=20280101T000000Z'),
    ),
  ];
  const multistatus = (calendar: string) =>
    `<?xml version="1.0"?>\n<d:multistatus xmlns:d="DAV:" xmlns:c="urn:c"><!-- one --><d:response><d:href>/a%20b.ics</d:href><d:propstat><d:prop><d:getetag>&quot;1&quot;</d:getetag><c:calendar-data><![CDATA[${calendar}]]></c:calendar-data></d:prop><d:status>HTTP/1.1 200 OK</d:status></d:propstat></d:response></d:multistatus>`;
  const ANSWERS = CALENDARS.map(multistatus);
  const start = DateTime.fromMillis(moment.sentAt);
  const week = { start, end: start.plus({ days: 7 }), timed: true };

  async function read(text: string) {
    const run: any = {
      moment,
      readAll: async () => [{ text }],
      fail(words: string) {
        throw new Refusal('invalid', words);
      },
    };
    const home: any = { id: '/', addresses: ['ada@example.org'] };
    const events = (await unlessRefused(() => readEvents(run, [home], week)))?.[0].things ?? [];
    for (const each of events) expect(+each.end).toBeGreaterThanOrEqual(+each.start);
    return events;
  }
  test('the samples read as they are', async () => {
    for (const text of ANSWERS) expect((await read(text))[0].title).toBe('Choir, again');
  });
  test('a start that is no time is not given one by its zone', () => {
    const entry = new Entry(CALENDARS[3].replace('20270126T', '2027xx26T'), 'UTC');
    expect(() => entry.spanOf(entry.master!)).toThrow(Unreadable);
  });
  holds('with mutated XML', mutatedText(ANSWERS), 150, read);
  holds('with a long run in the XML', stretchedText([multistatus('')], LONG), 15, ({ make }) => read(make()));
  holds('with a mutated event', mutatedText(CALENDARS), 300, (text) => read(multistatus(text)));
  holds('with a long run in an event', stretchedText(CALENDARS, LONG), 15, ({ make }) => read(multistatus(make())));
});

describe('Gmail', () => {
  const HTML = ['<p>Dear <b>Ada</b>,</p><ul><li><a href="https://example.org/?a=1&amp;b">one</a></ul><table><tr><td>2</table>'];
  const HEADERS = ['"Lee, Sam" <sam@example.org>, team: a@example.org (A), =?utf-8?q?J=C3=BC?= <j@example.org>;'];
  const part = (mimeType: string, text: string) => ({
    mimeType,
    headers: [{ name: 'Content-Type', value: `${mimeType}; charset="utf-8"` }],
    body: { data: Buffer.from(text).toString('base64url'), size: 1 },
  });
  const message = (body: object, people = HEADERS[0]) => ({
    id: 'a',
    labelIds: ['INBOX'],
    snippet: 'It&#39;s',
    internalDate: '1800000000000',
    payload: {
      headers: ['From', 'To', 'Subject', 'References'].map((name) => ({ name, value: people })),
      parts: [body, { filename: 'a.pdf', mimeType: 'application/pdf', body: { attachmentId: 'b', size: 2 } }],
    },
  });
  const MESSAGES = [message(part('text/plain', 'Dear Ada')), message(part('text/html', HTML[0]))];

  async function read(given: unknown) {
    const { data } = messageShape.safeParse(given);
    return data && unlessRefused(() => wholeMailOf(data, { moment } as any));
  }
  test('the samples read as they are', async () => {
    for (const each of MESSAGES) expect((await read(each))?.text).toContain('Dear Ada');
  });
  test('HTML of endless tags is left unread, and a long newsletter is not', async () => {
    const textOf = async (html: string) => (await read(message(part('text/html', html))))!.text;
    expect(await textOf(`${'<ul><li>'.repeat(60_000)}a`)).toBeUndefined();
    expect(await textOf(`${'<blockquote>'.repeat(95)}<pre>${'a\n'.repeat(200_000)}`)).toBeUndefined();
    expect(await textOf(`${'<p><b>a</b></p>'.repeat(4000)}the end`)).toContain('the end');
  });
  holds('mutated', mutatedData(MESSAGES), 200, read);
  holds('with a long run', stretchedData(MESSAGES, LONG), 15, ({ make }) => read(make()));
  holds('with mutated addresses', mutatedText(HEADERS), 200, (people) => read(message({}, people)));
  holds('with a long run in the addresses', stretchedText(HEADERS, LONG), 15, ({ make }) => read(message({}, make())));
  holds('with mutated HTML', mutatedText(HTML), 100, (html) => read(message(part('text/html', html))));
  holds('with a long run in the HTML', stretchedText(HTML, LONG - 1000), 8, ({ make }) =>
    read(message(part('text/html', make()))),
  );
});

describe('Slack', () => {
  const MESSAGES = [
    { user: 'U1', text: 'See <https://example.org/?a&amp;b|this>, <@U2> <#C1|garden> <!here>', files: [{ name: 'a' }] },
    { blocks: [{ text: { text: '*a*' }, fields: [{ text: 'b' }] }], attachments: [{ title: '<mailto:a@example.org>' }] },
  ];
  async function read(given: unknown) {
    const { data } = messageSchema.safeParse(given);
    if (data) await unlessRefused(() => [peopleIn(data), markdownOf(wordsIn(data), new Map(), 4000)]);
  }
  holds('mutated', mutatedData(MESSAGES), 200, read);
  holds('with a long run', stretchedData(MESSAGES, LONG), 15, ({ make }) => read(make()));
});

describe('an MCP server', () => {
  const file = { uri: 'file:///a%20b.txt', mimeType: 'text/plain', blob: 'YQ==' };
  const page = { mode: 'url', url: 'https://example.org/pay', message: 'Pay first.' };
  const RESULTS = [
    { result: { content: [{ type: 'text', text: '{"a": [1]}' }], structuredContent: { a: [1] }, isError: false } },
    {
      result: {
        content: [
          { type: 'image', data: 'YQ==', mimeType: 'image/png' },
          { type: 'resource', resource: file },
        ],
      },
    },
    { result: { resultType: 'input_required', inputRequests: { a: { method: 'elicitation/create', params: page } } } },
    { error: { code: -32042, message: 'Open a page.', data: { elicitations: [page] } } },
  ];
  const properties = { a: { type: 'string', 'x-mcp-header': 'A' }, b: { $ref: '#/$defs/b' } };
  const inputSchema = { type: 'object', properties, $defs: { b: { items: { $ref: '#' } } } };
  const LISTS = [[{ name: 'find', title: 'Find', description: 'Finds.', annotations: { readOnlyHint: true }, inputSchema }]];

  function read(message: unknown) {
    const response: any = {
      status: 200,
      headers: { 'content-type': 'application/json' },
      body: Buffer.from(JSON.stringify(message)),
    };
    return unlessRefused(() => readToolResult(response, DEFAULT_LIMITS.nesting));
  }
  const list = (tools: unknown[]) => unlessRefused(() => mcpToolsOf(tools).map(mcpSchema));
  test('the samples read as they are', async () => {
    expect(await read(RESULTS[0])).toEqual({ kind: 'ok', data: { a: [1] } });
    expect(await list(LISTS[0])).toHaveLength(1);
  });
  holds('with a mutated result', mutatedData(RESULTS), 300, read);
  holds('with a long run in a result', stretchedData(RESULTS, LONG), 15, ({ make }) => read(make()));
  holds('with mutated tools', mutatedData(LISTS), 300, list);
  holds('with a long run in a tool', stretchedData(LISTS, LONG), 15, ({ make }) => list(make()));
});

describe('an event stream', () => {
  const STREAMS = [
    ': hi\r\nid: 1\r\nretry: 500\r\n\r\ndata: {"id":"a","method":"ping"}\n\ndata: {"id":"a",\ndata: "result":{}}\n\n',
  ];
  async function read(text: string) {
    const answer = { status: 200, headers: { 'content-type': 'text/event-stream' }, body: Buffer.from(text) };
    const { headers, body } = (await unlessRefused(() => onlyResponse(answer, 'a')))!;
    expect(Object.values(headers).join()).toMatch(/^[ -~]+$/);
    return body.toString();
  }
  test('the sample reads as it is', async () => expect(JSON.parse(await read(STREAMS[0]))).toEqual({ id: 'a', result: {} }));
  holds('mutated', mutatedText(STREAMS), 300, read);
  holds('with a long run', stretchedText(STREAMS, LONG), 15, ({ make }) => read(make()));
});

describe('a model provider’s error', () => {
  const BODIES = ['{"error":{"message":"No such model."}}', '[{"detail":[{"msg":"Bad, input_value=a"}]}]', 'Bad gateway'];
  async function read(responseBody: string) {
    const error = new APICallError({ message: '', url: '', requestBodyValues: {}, statusCode: 400, responseBody });
    expect((await unlessRefused(() => failureOf(error)))!.reason ?? '').toMatch(/^\P{Cc}{0,401}$/u);
  }
  holds('mutated', mutatedText(BODIES), 200, read);
  holds('with a long run', stretchedText(BODIES, LONG), 15, ({ make }) => read(make()));
});

describe('the text of a model or an outside agent', () => {
  const TEXTS = [
    '<think>Which?</think> <tool_call>{"name": "find", "arguments": {}}</tool_call>',
    '```python\n[find(words="a")]\n```',
    "<|channel|>analysis a <|channel|>final<|message|>{'tool' : 'find', 'input' : 1}",
    '[channel: !a:example.org]\nHere it is. [file: /a/b.txt] `[send: c]`',
  ];
  const read = (text: string) =>
    unlessRefused(() => [
      withoutReasoning(text),
      closesUnopenedReasoning(text),
      isCallAsText(text, ['find']),
      withoutMarkers(text),
    ]);
  holds('mutated', mutatedText(TEXTS), 300, read);
  holds('with a long run', stretchedText(TEXTS, LONG), 40, ({ make }) => read(make()));
});

describe('the name and type of a file', () => {
  const LABELS = ['../notes (1).tar.gz', 'C:\\a\\b.txt', 'text/csv; charset="utf-16le"'];
  async function read(label: string) {
    const [name, type] = (await unlessRefused(() => [safeName(label), safeType(label), textIn(Buffer.from('ab'), label)]))!;
    expect(name).toMatch(/^[^/\\\0\r\n]+$/);
    expect(type).not.toMatch(/[\0\r\n]/);
  }
  holds('mutated', mutatedText(LABELS), 300, read);
  holds('with a long run', stretchedText(LABELS, LONG), 20, ({ make }) => read(make()));
});
