import { actionsOf } from '../../../../actions/registry.ts';
import { WordsResponder } from '../../../../bot/agents/words/responder.ts';
import { SLOT, slotsOf, wordingsOf } from '../../../../catalog/spec/recipe.ts';
import { toolsetOf } from '../../../../catalog/toolset.ts';
import { DEFAULT_LIMITS } from '../../../../core/limits.ts';
import { MORE_SAMPLES, samplesOf } from '../../../../scripts/generate/apps-page.ts';
import { Owner, shipped } from '../../bot/agents/words/owner.ts';
import { withSamples } from './reach.ts';

const catalog = await shipped();
const responder = new WordsResponder({ catalog });
const BROKEN = /template failed|undefined|\[object|can’t read/;

test('the catalog holds the thirteen apps', () => {
  expect(
    catalog
      .all()
      .map(({ name }) => name)
      .join(' '),
  ).toBe('caldav gitea github gmail googlecalendar googledrive googlemeet linear notion shopify slack stripe youtube');
});

// CalDAV has no vendor to take samples from. test/behaviour/conversation/calendar-apps.test.ts runs it against real servers.
describe.each(catalog.all().filter(({ name }) => name !== 'caldav'))('$name', ({ name, spec }) => {
  const toolset = toolsetOf(spec, DEFAULT_LIMITS);

  test('says what it is, how to sign in and whose account it is', () => {
    expect(spec).toMatchObject({
      about: expect.any(String),
      icon: expect.any(Object),
      check: { label: expect.any(String), id: expect.any(String) },
    });
    expect(spec.keywords).not.toEqual([]);
    expect(spec.oauth ? spec.oauth.setup.length >= 3 : spec.help).toBeTruthy();
    expect(toolset.get(spec.check!.tool)?.effect).toBe('read');
    expect(toolset.request(spec.check!.tool, spec.check!.params, { shop: 'acme' }).url).toMatch(/^https:/);
  });

  const actions = actionsOf([catalog.get(name)!]);

  test('can read and write, and shows five requests at least, none on a tool that stays denied', async () => {
    const ada = withSamples(catalog, name);
    const samples = await samplesOf(catalog.get(name)!, responder);
    const used = [];
    for (const sample of samples) {
      expect([sample, (await ada.says(sample, null)).markdown]).not.toEqual([sample, expect.stringMatching(BROKEN)]);
      used.push(...ada.calls.map(({ operation }) => toolset.get(operation)));
    }
    expect(samples.length).toBeGreaterThanOrEqual(5);
    expect(samples).toEqual(expect.arrayContaining(MORE_SAMPLES[name] ?? []));
    expect(new Set(used.map((operation) => operation?.effect))).toEqual(new Set(['read', 'write']));
    expect(used.filter((operation) => operation?.returnsCredentials)).toEqual([]);
    expect(spec.public.filter((tool) => !toolset.get(tool))).toEqual([]);
  });

  for (const [position, recipe] of spec.recipes.entries()) {
    test(`the recipe "${recipe.say[0]}"`, async () => {
      const slots = slotsOf(recipe);
      const writes = toolset.get(recipe.tool)?.effect === 'write';
      expect(recipe).toMatchObject({ reply: expect.any(String), promise: expect.any(String) });
      expect(recipe.card !== undefined).toBe(writes);
      const [ada, stranger] = [withSamples(catalog, name), new Owner(catalog, [], [name])];
      for (const wording of recipe.say.flatMap(wordingsOf)) {
        // A value that is one of the wording's own words, as in "the page PAGE", needs quotes.
        const madeUp = (slot: string) => (wording.split(' ').includes(slot) ? `"${slot.toUpperCase()}"` : slot.toUpperCase());
        const text = wording.replace(SLOT, (_, slot) => slots.get(slot)?.example ?? madeUp(slot));
        const { state } = await stranger.says(text, null);
        expect([text, state?.requests]).toMatchObject([text, [{ choices: [{ app: name, action: actions[position].id }] }]]);

        const { markdown } = await ada.says(text, null);
        expect([text, ada.calls.at(-1)?.operation]).toEqual([text, recipe.tool]);
        expect(markdown).not.toMatch(BROKEN);

        for (const denial of writes ? ["don't", 'why did you'] : []) {
          await ada.says(`${denial} ${text}`, null);
          expect([text, ada.calls]).toEqual([text, []]);
        }
      }
    });
  }

  test('a public write repeats nothing of the answer but a link', async () => {
    for (const recipe of spec.recipes.filter(({ tool }) => toolset.get(tool)?.visibility === 'public')) {
      if (toolset.get(recipe.tool)?.effect === 'read') continue;
      const shownFields = recipe.reply?.replace(/link: result[\w.]+/g, '').match(/(?<=\{\{ *)result[\w.]*/g) ?? [];
      expect(shownFields.filter((field) => !/ur[il]$/i.test(field))).toEqual([]);
    }
  });
});
