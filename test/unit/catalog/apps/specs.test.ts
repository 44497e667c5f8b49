import { SLOT, slotsOf, wordingsOf } from '../../../../catalog/spec/recipe.ts';
import { toolsetOf } from '../../../../catalog/toolset.ts';
import { DEFAULT_LIMITS } from '../../../../core/limits.ts';
import { Owner, shipped } from '../../bot/agents/words/owner.ts';
import { withSamples } from './reach.ts';

const catalog = await shipped();

test('the catalog holds the twelve apps', () => {
  expect(
    catalog
      .all()
      .map(({ name }) => name)
      .join(' '),
  ).toBe('gitea github gmail googlecalendar googledrive googlemeet linear notion shopify slack stripe youtube');
});

describe.each(catalog.all())('$name', ({ name, spec }) => {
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

  test('has five recipes at least, reads and writes, none on a tool that stays denied', () => {
    const used = spec.recipes.flatMap((recipe) => [...recipe.first, recipe]).map(({ tool }) => toolset.get(tool));
    expect(spec.recipes.filter(({ reply, promise }) => reply && promise).length).toBeGreaterThanOrEqual(
      Math.max(5, spec.recipes.length),
    );
    expect(new Set(used.map((operation) => operation?.effect))).toEqual(new Set(['read', 'write']));
    expect(used.filter((operation) => operation?.returnsCredentials)).toEqual([]);
    expect(spec.public.filter((tool) => !toolset.get(tool))).toEqual([]);
  });

  test.each(spec.recipes.map((recipe) => [recipe.say[0], recipe] as const))('%s', async (_, recipe) => {
    const slots = slotsOf(recipe);
    const writes = toolset.get(recipe.tool)?.effect === 'write';
    const [ada, stranger] = [withSamples(catalog, name), new Owner(catalog, [], [name])];
    for (const wording of recipe.say.flatMap(wordingsOf)) {
      const text = wording.replace(SLOT, (_, slot) => slots.get(slot)?.example ?? slot.toUpperCase());
      const { state } = await stranger.says(text, null);
      expect([text, state?.errands]).toMatchObject([
        text,
        [{ choices: [{ app: name, recipe: expect.stringContaining(recipe.say.join('\n')) }] }],
      ]);

      const { markdown } = await ada.says(text, null);
      expect([text, ada.calls.at(-1)?.operation]).toEqual([text, recipe.tool]);
      expect(markdown).not.toMatch(/template failed|undefined|\[object/);

      for (const denial of writes ? ["don't", 'why did you'] : []) {
        await ada.says(`${denial} ${text}`, null);
        expect([text, ada.calls]).toEqual([text, []]);
      }
    }
  });

  test('a public write repeats nothing of the answer but a link', async () => {
    for (const recipe of spec.recipes.filter(({ tool }) => toolset.get(tool)?.visibility === 'public')) {
      if (toolset.get(recipe.tool)?.effect === 'read') continue;
      const shownFields = recipe.reply?.replace(/link: result[\w.]+/g, '').match(/(?<=\{\{ *)result[\w.]*/g) ?? [];
      expect(shownFields.filter((field) => !/ur[il]$/i.test(field))).toEqual([]);
    }
  });
});
