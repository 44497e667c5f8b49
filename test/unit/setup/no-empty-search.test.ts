test.each([[''], [[]], ['[]'], ['[[],{}]']])('a search of %j for what must not be there fails', (empty) => {
  expect(() => expect(empty).not.toContain('secret')).toThrow('nothing to search');
});

test('a search of some text goes by what it holds', () => {
  expect('public').not.toMatch(/secret/);
  expect(() => expect('a secret').not.toMatch(/secret/)).toThrow('not');
});
