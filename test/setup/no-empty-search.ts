// "Does not contain" is true of text that never arrived, so here it fails on what is empty.

const SEARCHES = ['toContain', 'toContainEqual', 'toMatch'];

/** Also what `JSON.stringify` and `join` make of empty lists. */
const isEmpty = (value: unknown) =>
  typeof value === 'string' ? /^[\s[\]{},"]*$/.test(value) : Array.isArray(value) && value.length === 0;

function refuse() {
  const error = new Error('There is nothing to search, so this cannot fail. Wait for the text, or expect it to be empty.');
  Error.captureStackTrace(error, refuse);
  throw error;
}

globalThis.expect = new Proxy(expect, {
  apply(plain, _, args) {
    const matchers = plain(...args);
    if (isEmpty(args[0])) for (const name of SEARCHES) matchers.not[name] = refuse;
    return matchers;
  },
});
