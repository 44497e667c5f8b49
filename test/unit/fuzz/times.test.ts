import fc from 'fast-check';
import { destinationIn, lengthIn, shiftIn } from '../../../actions/time/move.ts';
import { resolveTime } from '../../../actions/time/resolve.ts';
import { dueLabel, dueOf, nextAfter, repeatLabel, scheduleOf } from '../../../actions/time/schedule.ts';
import { isUnclear } from '../../../actions/time/span.ts';
import { rulesMeant } from '../../../bot/handlers/commands/reading/rule-words.ts';
import { stayIn } from '../../../bot/handlers/commands/reading/stay-words.ts';
import { takenBackBy } from '../../../bot/handlers/commands/reading/take-back.ts';
import { DEFAULT_LIMITS } from '../../../core/limits.ts';
import { World } from '../../support/world.ts';
import { NOW, Owner, shipped } from '../bot/agents/words/owner.ts';
import { holds, mutatedText, stretchedText, unlessRefused } from './mutations.ts';

const LONGEST_MESSAGE = DEFAULT_LIMITS.message_characters - 200;
/** What a time that could not be worked out looks like in a text. */
const BROKEN = /Invalid Date|NaN|undefined|Infinity|\[object/;

/** Other numbers in the places of the samples' own, since a sign in their place mostly makes a time unreadable. */
function renumbered(samples: readonly string[]) {
  const number = fc.constantFrom(...'0 00 1 2 1.5 12 13 24 29 30 31 32 60 99 366 999 2100 9999 99999 99999999999'.split(' '));
  return fc
    .tuple(fc.noBias(fc.constantFrom(...samples)), fc.array(fc.option(fc.noBias(number), { freq: 3 }), { minLength: 6 }))
    .map(([text, numbers]) => text.replace(/\d+/g, (own) => [...numbers][text.indexOf(own) % 6] ?? own));
}

describe('times', () => {
  const TIMES = [
    ...[
      'tomorrow at 3:15pm',
      'next friday from 9 to 10:30 Tokyo time',
      'in 2 hours',
      'in 3 weeks at noon',
      '28 March 2027 2:30am',
    ],
    ...['2027-04-01T09:00+02:00', 'the last 3 days', 'between 4 May and 9 May', 'on the 30th for 2 days', '5 months ago'],
    ...['every 2 weeks on monday at 9 for 6 weeks', 'every 20 minutes', 'the last friday of every month at 5pm, 4 times'],
    ...[
      'every 3 months on the 30th at 8am',
      'every year on 28 February',
      'every weekday at 7am until 1 June',
      '10 minutes later',
    ],
    ...['every 2 days at 6pm UTC+2', 'tonight for 1.5 hours', 'in 4 years', 'before 11am on sunday'],
  ];
  const zones = fc.constantFrom('Europe/Berlin', 'America/Santiago', 'Pacific/Kiritimati', 'Australia/Lord_Howe');

  async function read(text: string, timezone = 'Europe/Berlin') {
    const [moment, zoneAt] = [{ sentAt: NOW, timezone }, () => timezone];
    await unlessRefused(() => [shiftIn(text), destinationIn(text), lengthIn(text)]);
    for (const tense of ['past', 'coming', 'planned'] as const) {
      const span = (await unlessRefused(() => resolveTime({ text }, moment, tense)))!;
      if (isUnclear(span)) expect(JSON.stringify(span)).not.toMatch(BROKEN);
      else expect(+span.end).toBeGreaterThanOrEqual(+span.start);
    }
    const schedule = (await unlessRefused(() => scheduleOf({ text }, moment)))!;
    if (isUnclear(schedule)) return;
    const due = dueOf(schedule, zoneAt);
    expect(due).toBeGreaterThanOrEqual(NOW);
    expect(`${dueLabel(due, NOW, zoneAt)} ${repeatLabel(schedule) ?? ''}`).not.toMatch(BROKEN);
    const next = await nextAfter(schedule, due, zoneAt);
    if (next) expect(dueOf(next, zoneAt)).toBeGreaterThan(due);
  }
  holds('mutated', fc.tuple(mutatedText(TIMES), zones), 300, (input) => read(...input));
  holds('with other numbers', fc.tuple(renumbered(TIMES), zones), 300, (input) => read(...input));
  holds('with a long run', stretchedText(TIMES, LONGEST_MESSAGE), 30, ({ make }) => read(make()));
});

const catalog = await shipped();

describe('the words of rules', () => {
  const RULES = [
    ...['remind me in 20 minutes to turn the compost', 'every 2 weeks on monday at 9am remind me to wind the clock'],
    ...['at 5pm list my widgets', 'every weekday at 7:30am until 3 June list my widgets', 'remind me on 4 May about the tyres'],
    ...['tell me when I get mail from sam@example.org', 'remind me 10 minutes before each meeting', 'brief me every day at 8'],
    ...['let me know if a new issue is opened in sample/garden', 'tomorrow at 9 email sam@example.org saying the key is back'],
  ];
  const COMMANDS = [
    ...['!rules', '!rules pause 1', '!rules delete 2', '!snooze 15 minutes', 'snooze until 4pm', 'move reminder 1 to 6pm'],
    ...['!quiet 10pm to 7am', '!quiet 22:30-06:15', '!quiet off', 'cancel my compost reminder', 'pause all my rules for 2 days'],
    ...['I am in Tokyo until 9 April', 'I am in Lisbon for 3 days', 'never mind'],
  ];
  const ALL = [...RULES, ...COMMANDS];
  let world: World;
  beforeAll(async () => {
    world = await World.start({ config: { limits: { requests_per_minute: 1_000_000 } } });
    await world.ada.connects('acme');
    await world.ada.says('!timezone Europe/Berlin');
  });
  afterAll(() => world.stop());

  async function say(text: string) {
    const request = await world.ada.says(text);
    expect(world.errors).toEqual([]);
    if (text.length > 1000) return;
    expect(world.ada.dm.answersTo(request).length).toBeLessThanOrEqual(1);
    for (const answer of world.ada.dm.answersTo(request)) expect(answer).not.toMatch(BROKEN);
  }
  test('a sample sets a rule', async () => {
    await say(RULES[0]);
    expect(await world.store.db.selectFrom('rules').select('id').execute()).toHaveLength(1);
  });
  holds('mutated, through the whole bot', mutatedText(ALL), 60, say);
  holds('with other numbers, through the whole bot', renumbered(ALL), 60, say);
  holds('with a long run, through the whole bot', stretchedText(ALL, LONGEST_MESSAGE), 10, ({ make }) => say(make()));
  holds('with a long run in a command', stretchedText(COMMANDS, LONGEST_MESSAGE), 60, ({ make }) =>
    unlessRefused(() => [rulesMeant(make()), rulesMeant(make(), true), stayIn(make()), takenBackBy(make())]),
  );

  const apps = catalog.all().map(({ name }) => name);
  const sayWithApps = (text: string) => unlessRefused(() => new Owner(catalog, apps).says(text.toWellFormed()));
  holds('mutated, with every app', fc.oneof(mutatedText(RULES), renumbered(RULES)), 60, sayWithApps);
  holds('with a long run, with every app', stretchedText(RULES, LONGEST_MESSAGE), 10, ({ make }) => sayWithApps(make()));
});
