/** What the server wrote into the page for its script. */
export function pageSettings<T>(): T {
  return JSON.parse(document.body.dataset.settings ?? '');
}
