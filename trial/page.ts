import { html } from 'hono/html';
import type { TrialSettings } from '../dev/browser/trial.entry.ts';
import { type Html, panelUrl } from '../dev/servers/clients.ts';
import { PLACES, type Suggestion, suggestions, tour } from './guide.ts';
import type { Stage } from './stage.ts';

const VIEWERS = ['owner', 'member'] as const;

/** Serves the trial's one page, and returns its URL, which is a secret: the page signs in whoever opens it. */
export async function addTrialPage(stage: Stage): Promise<string> {
  const { clients, logins, rooms, bot } = stage;
  // The page and its frames must share an origin, whether it is opened as 127.0.0.1 or as localhost.
  const local = (url: string): string => url.slice(clients.url.length);
  // Both are signed in from the start: a device reads only what was encrypted after it came.
  const chats = VIEWERS.map((viewer) => {
    const url = clients.hydrogenUrl(logins[viewer], viewer === 'owner' ? rooms.dm : rooms.shared);
    return html`<iframe class="chat" data-for="${viewer}" title="The ${viewer}'s chat" src="${local(url)}"></iframe>`;
  });
  const panels = VIEWERS.map(async (viewer) => {
    const url = await clients.widgetHostUrl(logins[viewer], panelUrl(bot.url, rooms.shared));
    return html`<iframe data-for="${viewer}" title="The ${viewer}'s panel" src="${local(url)}"></iframe>`;
  });

  const body = html`
    <header>
      <h1>connect-bot <span>Trial</span></h1>
      <p>A real homeserver and client on this machine. The people and the apps' data are samples.</p>
      <fieldset>
        <legend>View as</legend>
        <label><input type="radio" name="viewer" value="owner" autocomplete="off" checked>Owner</label>
        <label><input type="radio" name="viewer" value="member" autocomplete="off">Another member</label>
      </fieldset>
    </header>
    <main>${chats}</main>
    <aside>
      <section class="panel" aria-label="Room panel">${await Promise.all(panels)}</section>
      <div class="guide">${ownerGuide(stage)}${MEMBER_GUIDE}</div>
      ${stage.gitea && sampleToken(stage.gitea.token)}
    </aside>`;
  const settings: TrialSettings = { rooms };
  return clients.add({ title: 'connect-bot trial', name: 'trial', settings, body });
}

function ownerGuide(stage: Stage): Html {
  const { gitea } = stage;
  return html`<section data-for="owner">
    <h2>Try asking <span>Click one, then press Enter</span></h2>
    <ol>${suggestions(stage).map(suggestion)}</ol>
    <h2>A day's work</h2>
    <ul>${tour(stage).map(suggestion)}</ul>
    <p class="small">Then try your own words. In the shared room, start with ${stage.logins.assistant.userId} in full.</p>
    <p class="small">Google here is a stand-in. ${gitea ? 'Gitea is real, and runs on this machine.' : 'Gitea is left out; the terminal says why.'}</p>
  </section>`;
}

function sampleToken(token: string): Html {
  return html`<section class="token" data-for="owner">
    <div><h2>Sample Gitea access token</h2><code>${token}</code></div>
    <button type="button" data-copy="${token}">Copy</button>
  </section>`;
}

function suggestion(step: Suggestion): Html {
  return html`<li>${draft(step)}${step.approval && draft(step.approval, 'Approve it')}</li>`;
}

function draft({ room, text, note }: Suggestion, verb = 'Ask'): Html {
  return html`<button type="button" data-room="${room}" data-draft="${text}"><small>${verb} ${PLACES[room]}</small>${text}</button>
    <p>${note}</p>`;
}

const MEMBER_GUIDE = html`<section data-for="member">
  <h2>What the others see</h2>
  <p>This is another member's own client, in the same room and with the same panel.</p>
  <p>They see the owner's questions and the public answers. They get no card, no word about connecting and none of the owner's data.</p>
</section>`;
