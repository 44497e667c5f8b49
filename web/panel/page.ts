import { html } from 'hono/html';
import { newsOf, summaryOf, visible } from '../../bot/cards/wording.ts';
import type { StoredCard } from '../../bot/state/cards.ts';
import { banner, type Html, icon, page, tile } from '../layout.ts';

/** The same for every viewer and every room. */
export function panelPage(): Html {
  const body = html`<main>
    <h1>${icon('lock')} Only visible to you</h1>
    <p class="waiting" id="waiting" role="status">Checking who you are</p>
    <div id="problem" hidden>${banner('caution', '')}</div>
    <button type="button" id="retry" hidden>Try again</button>
    <div id="cards" aria-live="polite"></div>
  </main>`;
  return page({ title: 'Only visible to you', layout: 'panel', script: 'panel', body });
}

/** What waits for the viewer comes first, and then the newest. */
export function cardList(cards: readonly StoredCard[]): Html {
  if (cards.length === 0) return html`<p class="empty">Nothing here for you.</p>`;
  const ended = ({ finished_at }: StoredCard): number => Number(finished_at !== null);
  const sorted = cards.toReversed().sort((one, other) => ended(one) - ended(other));
  return html`${sorted.map(cardOf)}`;
}

/** For an owner whose devices are checked. Their password opens the panel, so it says no more than that a card is waiting. */
export function waitingList(cards: readonly StoredCard[], dm: string | undefined): Html {
  const waiting = cards.filter(({ finished_at }) => finished_at === null);
  if (waiting.length === 0) return cardList([]);
  const toDm =
    dm &&
    html`<a class="button" target="_blank" rel="noopener noreferrer" href="https://matrix.to/#/${encodeURIComponent(dm)}">Open our DM</a>`;
  return html`${waiting.toReversed().map(
    ({ id, card }) => html`<article class="card" aria-label="A card is waiting">
      <h2>A card is waiting</h2>
      <p class="muted">Read it in our DM, on a device that you have verified.</p>
      ${card.kind === 'connect' ? pageButton(id, 'Open its page') : toDm}
    </article>`,
  )}`;
}

function pageButton(card: string, words: string): Html {
  return html`<button type="button" class="primary" data-card="${card}">${words}</button>
    <a class="fine" target="_blank" rel="noopener noreferrer" hidden>No new tab? Open the page here</a>`;
}

function cardOf({ id, card }: StoredCard): Html {
  const { title, text, status, action } = summaryOf(card);
  const [app] = card.kind === 'connect' ? card.apps : [{ label: card.question.app, glyph: card.question.glyph }];
  const details = card.kind === 'approval' ? card.question.details : [];
  const lines = newsOf(card);
  return html`<article class="card" aria-label="${title}">
    <header class="app">
      ${tile({ label: app?.label ?? title, icon: { glyph: app?.glyph } })}
      <div><h2>${title}</h2>${(action || card.kind === 'approval') && html`<p class="muted">${text}</p>`}</div>
    </header>
    ${details.length > 0 && html`<dl>${details.map(({ name, value }) => html`<dt>${visible(name)}</dt><dd>${visible(value)}</dd>`)}</dl>`}
    <p>${status}</p>
    ${lines.length > 0 && html`<ul class="hint">${lines.map((line) => html`<li>${line}</li>`)}</ul>`}
    ${action && pageButton(id, action)}
  </article>`;
}
