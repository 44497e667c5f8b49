import type { Show } from './hydrogen.entry.ts';
import { pageSettings } from './settings.ts';

export interface TrialSettings {
  rooms: Record<string, string>;
}

const { rooms } = pageSettings<TrialSettings>();
const { body } = document;
const chats = [...document.querySelectorAll<HTMLIFrameElement>('iframe.chat')];
const openRooms = new Map<HTMLIFrameElement, string>();
let viewer = 'owner';
let used: HTMLElement | null = null;

function viewersChat(): HTMLIFrameElement {
  return chats.find((chat) => chat.dataset.for === viewer) as HTMLIFrameElement;
}

function draw(): void {
  body.classList.toggle('in-shared-room', openRooms.get(viewersChat()) === rooms.shared);
  for (const part of document.querySelectorAll<HTMLElement>('[data-for]')) part.inert = part.dataset.for !== viewer;
  // Hydrogen hears nothing until it has signed in.
  for (const button of document.querySelectorAll<HTMLButtonElement>('[data-draft]'))
    button.disabled = !openRooms.has(viewersChat());
  // The panel takes half of the guide's height, and must not push the hint that is being followed out of view.
  if (used) used.closest('.guide')?.scrollTo({ top: used.offsetTop - 8 });
}

for (const chat of chats) {
  chat.addEventListener('room', (event) => {
    openRooms.set(chat, (event as CustomEvent<string>).detail);
    draw();
  });
}

for (const choice of document.querySelectorAll<HTMLInputElement>('[name=viewer]')) {
  choice.addEventListener('change', () => {
    viewer = choice.value;
    draw();
  });
}

for (const button of document.querySelectorAll<HTMLElement>('[data-draft]')) {
  const detail: Show = { roomId: rooms[button.dataset.room ?? ''] ?? '', draft: button.dataset.draft };
  button.addEventListener('click', () => {
    viewersChat().dispatchEvent(new CustomEvent('show', { detail }));
    used = button.closest('li');
    draw();
  });
}

for (const button of document.querySelectorAll<HTMLElement>('[data-copy]')) {
  button.addEventListener('click', async () => {
    await navigator.clipboard.writeText(button.dataset.copy ?? '');
    button.textContent = 'Copied';
    setTimeout(() => (button.textContent = 'Copy'), 2000);
  });
}

draw();
