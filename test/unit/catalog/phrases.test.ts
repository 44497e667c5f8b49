import { catalogOf, Owner } from '../bot/agents/words/owner.ts';

const recipes = [{ say: 'paint the widget {name}', tool: 'paint', params: { name: '{name}' } }];
const catalog = catalogOf({ acme: `label: Acme\nrecipes: ${JSON.stringify(recipes)}` });

describe('the rules of docs/specs.md', () => {
  test.each([
    ['Could you paint the widget Bolt, please?', [{ name: 'Bolt' }]],
    ['widget paint Bolt', []],
    ['tomorrow paint the widget Bolt', []],
    ['why did you paint the widget Bolt', []],
  ])('"%s" sends %j', async (text, sent) => {
    const ada = new Owner(catalog, ['acme']);
    await ada.says(text);
    expect(ada.calls.map(({ params }) => params)).toEqual(sent);
  });

  test('a slot that is left out is asked for', async () => {
    expect(await new Owner(catalog, ['acme']).reads('paint the widget')).toBe('What is the name?');
  });
});
