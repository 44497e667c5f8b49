import type { Form } from '../../connections/sign-in/form.ts';
import type { SignIn } from '../../connections/sign-in/sign-in.ts';
import { seal } from '../../core/seal.ts';
import type { Destinations } from '../connect/methods.ts';
import { enableCopyButtons } from './copy.ts';
import { all, one } from './dom.ts';
import { checkInputs, mark, typedIn } from './fields.ts';
import { Declined, post } from './post.ts';

const form = one<HTMLFormElement>('form');
const submit = one<HTMLButtonElement>('[type=submit]', form);
const inputs = all<HTMLInputElement>('[data-field]', form);
const secrets = inputs.filter((input) => 'secret' in input.dataset);
const plain = inputs.filter((input) => !secrets.includes(input));
const clientId = plain.find(({ id }) => id === 'client-id');

function plainForm(): Form {
  const fields = plain.filter((input) => input !== clientId).map((input) => [input.dataset.field, typedIn(input)]);
  return {
    app: form.dataset.app ?? '',
    method: form.dataset.method as Form['method'],
    fields: Object.fromEntries(fields),
    clientId: clientId && typedIn(clientId),
    shown: form.dataset.shown,
    revision: form.dataset.revision,
    together: form.dataset.together?.split(' ').filter(Boolean),
  };
}

async function sealedTo(publicKey: string, binding: string): Promise<Record<string, string>> {
  const sealed: Record<string, string> = {};
  for (const input of secrets.filter(typedIn)) {
    const { field = '' } = input.dataset;
    sealed[field] = await seal(publicKey, binding, field, typedIn(input));
  }
  return sealed;
}

async function connect(): Promise<string | undefined> {
  if (!(await checkInputs(inputs))) return undefined;
  const typed = plainForm();
  const { key, publicKey, binding, together } = await post<Awaited<ReturnType<SignIn['prepare']>>>(
    `${location.pathname}/prepare`,
    typed,
  );
  const secretsOf: Record<string, Record<string, string>> = {};
  for (const [app, other] of Object.entries(together)) secretsOf[app] = await sealedTo(publicKey, other);
  const sealed = await sealedTo(publicKey, binding);
  const levels = Object.fromEntries(new FormData(form));
  return (await post<{ next: string }>(location.pathname, { ...typed, key, secrets: sealed, secretsOf, levels })).next;
}

function setBusy(busy: boolean): void {
  // Not `disabled`, which would take the keyboard's focus away.
  submit.ariaDisabled = String(busy);
  submit.classList.toggle('busy', busy);
}

function showProblem(text: string): void {
  one('#problem p').textContent = text;
  one('#problem').hidden = !text;
}

form.addEventListener('submit', async (event) => {
  event.preventDefault();
  if (submit.ariaDisabled === 'true') return;
  setBusy(true);
  showProblem('');
  keepDraft();
  try {
    const next = await connect();
    if (next) return location.assign(next);
  } catch (error) {
    // Loading the page again renews a lapsed link, asks for a code, or says why not.
    if (error instanceof Declined && ['link_unusable', 'not_signed_in'].includes(error.code)) return location.reload();
    showProblem(error instanceof Declined ? error.message : 'This browser could not finish. Reload the page and try again.');
  }
  setBusy(false);
});

let asked = 0;

async function showHosts(): Promise<void> {
  const turn = ++asked;
  const found = await post<Destinations>(`${location.pathname}/hosts`, plainForm()).catch(() => undefined);
  if (!found || turn !== asked) return;
  const { hosts, help } = found;
  for (const line of all('#help')) {
    line.hidden = !help;
    if (help) Object.assign(one('a', line), { href: help, textContent: new URL(help).host });
  }
  one('#hosts').replaceChildren(...hosts.map((host) => Object.assign(document.createElement('li'), { textContent: host })));
}

/** What was typed and chosen, secrets apart, is still there after a refusal at the provider or a renewed link. */
function keepDraft(): void {
  const draft = [...new FormData(form), ...plain.map(({ id, value }) => [id, value])];
  sessionStorage?.setItem(form.dataset.draft ?? '', JSON.stringify(draft));
}

function restoreDraft(): void {
  const draft = new Map<string, string>(JSON.parse(sessionStorage?.getItem(form.dataset.draft ?? '') ?? '[]'));
  if (draft.size === 0) return;
  for (const radio of all<HTMLInputElement>('[type=radio]', form)) radio.checked = draft.get(radio.name) === radio.value;
  for (const input of plain) input.value = draft.get(input.id) ?? input.value;
  void showHosts();
}

for (const input of inputs) input.addEventListener('input', () => mark(input));
for (const input of plain) if (input !== clientId) input.addEventListener('input', showHosts);
for (const input of secrets) {
  const button = one('[data-reveal]', input.parentElement ?? form);
  button.addEventListener('click', () => {
    input.type = input.type === 'password' ? 'text' : 'password';
    button.textContent = input.type === 'password' ? 'Show' : 'Hide';
  });
}
addEventListener('pageshow', () => setBusy(false));
enableCopyButtons();
restoreDraft();

const cannotSeal = secrets.length > 0 && !crypto.subtle;
one('#no-crypto').hidden = !cannotSeal;
for (const control of [submit, ...secrets]) control.disabled = cannotSeal;
