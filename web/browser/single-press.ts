// A button acts once, however it is pressed.
import { all } from './dom.ts';

// By the second click of a double click, another button may lie under the pointer.
document.addEventListener(
  'click',
  (event) => {
    if (event.detail > 1 && (event.target as Element).closest('button, a.button')) event.preventDefault();
  },
  { capture: true },
);

document.addEventListener('submit', (event) => {
  const form = event.target as HTMLFormElement;
  if ('inPlace' in form.dataset) return;
  if (form.querySelector('.busy')) event.preventDefault();
  event.submitter?.classList.add('busy');
});

// Back may bring the page as it was left.
window.addEventListener('pageshow', () => {
  for (const button of all('.busy')) button.classList.remove('busy');
});
