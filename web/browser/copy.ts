import { all, one } from './dom.ts';

export function enableCopyButtons(): void {
  for (const button of all('[data-copy]')) {
    button.addEventListener('click', async () => {
      button.textContent = (await copy(one(`#${button.dataset.copy}`))) ? 'Copied' : 'Selected';
      setTimeout(() => button.replaceChildren('Copy'), 2000);
    });
  }
}

export async function copy(source: HTMLElement): Promise<boolean> {
  try {
    await navigator.clipboard.writeText(source.textContent ?? '');
    return true;
  } catch {
    // Plain http has no clipboard API, and the browsers inside chat apps often refuse it.
    getSelection()?.selectAllChildren(source);
    return document.execCommand('copy');
  }
}
