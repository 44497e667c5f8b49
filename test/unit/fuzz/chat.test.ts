import fc from 'fast-check';
import { intentOf, TYPED } from '../../../bot/handlers/commands/reading/intent.ts';
import { paramsOf } from '../../../bot/handlers/commands/reading/params.ts';
import { parseEvent } from '../../../bot/intake/parse-event.ts';
import { maskContent } from '../../../bot/intake/pasted-keys.ts';
import { wordingsOf } from '../../../catalog/spec/recipe.ts';
import { DEFAULT_LIMITS } from '../../../core/limits.ts';
import { bodiesOf } from '../../../core/text/bodies.ts';
import { BOT, World } from '../../support/world.ts';
import { Owner, shipped } from '../bot/agents/words/owner.ts';
import { holds, mutatedData, mutatedText, oddValue, stretchedData, stretchedText, unlessRefused } from './mutations.ts';

/** Longer than any event, so that quadratic time shows as a hang. */
const LONG = 500_000;
const LONGEST_MESSAGE = DEFAULT_LIMITS.message_characters - 200;

const PARAMS = ['limit=3', 'name="a b" size=2', 'body.name=“a” body.size=[1,2]', '{"body": {"name": "a"}}', '```json\n{}\n```'];
const COMMANDS = [
  ...TYPED.map((name) => `!${name}`),
  ...['apps', 'connect', 'switch', 'disconnect', 'cancel', 'tools'].map((name) => `!${name} birch`),
  ...['call', 'public', 'private'].map((name) => `!${name} acme_list`),
  ...PARAMS.flatMap((params) => [`!call acme_list ${params}`, `!call acme_create ${params}`]),
  '!level acme_* allow',
  '!default acme ada',
  '!timezone Europe/Berlin',
  'my time zone is UTC+2',
  'please, could you use my other Acme account and list my widgets',
  'make ada my default acme account',
  'make a widgets called "blue one"',
  'ABCD-2345',
  'yes, go ahead',
  'ok, thanks a lot!',
  'here is my key: sk_live_a1b2c3d4e5f6g7h8i9j0',
];

describe('commands', () => {
  const schema = {
    properties: { limit: { type: 'integer' }, body: { properties: { name: { type: 'string' }, size: { type: 'array' } } } },
  };
  let world: World;
  beforeAll(async () => {
    world = await World.start({ config: { limits: { requests_per_minute: 1_000_000 } } });
    await world.ada.connects('acme');
  });
  afterAll(() => world.stop());

  /** A job that fails is logged as an error, whatever the owner is then told. */
  async function say(text: string) {
    const request = await world.ada.says(text);
    expect(world.errors).toEqual([]);
    // An answer that quotes a long message may come in parts.
    if (text.length < 1000) expect(world.ada.dm.answersTo(request).length).toBeLessThanOrEqual(1);
  }
  holds('mutated, through the whole bot', mutatedText(COMMANDS), 150, say);
  holds('with a long run, through the whole bot', stretchedText(COMMANDS, LONGEST_MESSAGE), 20, ({ make }) => say(make()));
  holds('with a long run', stretchedText(COMMANDS, LONG), 60, ({ make }) => unlessRefused(() => intentOf(make())));
  holds('with mutated parameters', mutatedText(PARAMS), 500, (text) => unlessRefused(() => paramsOf(text, schema)));
  holds('with a long run in the parameters', stretchedText(PARAMS, LONG), 30, ({ make }) =>
    unlessRefused(() => paramsOf(make(), schema)),
  );
});

describe('events', () => {
  const message = (body: string, more?: object) => ({ msgtype: 'm.text', body, ...more });
  const contents = [
    message(`> <${BOT}> earlier\n\nhey ${BOT}: my token is a1b2c3d4e5f6g7h8i9j0`, {
      'm.relates_to': { rel_type: 'm.thread', event_id: '$a', is_falling_back: false, 'm.in_reply_to': { event_id: '$b' } },
    }),
    message('Bot, connect acme a1b2c3d4e5f6g7h8i9j0k1l2m3', {
      formatted_body: `<mx-reply>a</mx-reply><a href="https://matrix.to/#/${BOT}">Bot</a>, connect acme`,
      'm.mentions': { user_ids: [BOT] },
    }),
    message('* ghp_A1b2c3d4e5f6g7h8i9j0', { 'm.new_content': message('ghp_A1b2c3d4e5f6g7h8i9j0') }),
    message('mail [Kim](mailto:kim@example.org) a\\_b\u200B <https://example.org/a> and this', {
      formatted_body: 'mail <a href="mailto:kim@example.org">Kim</a> a_b &amp; <a href="https://example.org/b">this</a>',
    }),
    message('file this', {
      msgtype: 'm.file',
      filename: 'a.pdf',
      file: { url: 'mxc://a/b', iv: 'a', key: { k: 'b' }, hashes: { sha256: 'c' } },
      info: { mimetype: 'application/pdf', size: 2 },
    }),
    { 'm.relates_to': { rel_type: 'm.annotation', event_id: '$a', key: '✅' }, redacts: '$a' },
  ];
  const read = (content: any) =>
    unlessRefused(() =>
      ['m.room.message', 'm.reaction', 'm.room.redaction'].map((type) =>
        parseEvent(type, maskContent(content, { isApp: () => true, wasAsked: false }), BOT),
      ),
    );

  holds('mutated', mutatedData(contents), 500, read);
  holds('with a long run', stretchedData(contents, LONG), 40, ({ make }) => read(make()));
});

const catalog = await shipped();

describe('recipe phrases', () => {
  const apps = catalog.all();
  const fillings = ['tomorrow at 3pm', 'sample/garden', '"a title"', '12', 'ada@example.org', 'next friday for 2 hours'];
  const wordings = apps.flatMap(({ spec }) => spec.recipes.flatMap(({ say }) => say.flatMap(wordingsOf)));
  const phrases = wordings.map((wording, at) =>
    wording.replace(/\{\w+\}/g, (_, offset) => fillings[(at + offset) % fillings.length]),
  );
  const ada = new Owner(
    catalog,
    apps.map(({ name }) => name),
  );

  async function say(text: string, data: unknown = []) {
    ada.service = () => ({ kind: 'ok', data });
    const outcome = await unlessRefused(() => ada.says(text.toWellFormed()));
    if (outcome?.kind === 'answer') bodiesOf(outcome.markdown);
  }
  holds('mutated, with any answer from the service', fc.tuple(mutatedText(phrases), oddValue), 300, (input) => say(...input));
  holds('with a long run', stretchedText(phrases, LONGEST_MESSAGE), 20, ({ make }) => say(make()));
});
