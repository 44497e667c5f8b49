import {
  Client,
  createNavigation,
  createRouter,
  FeatureSet,
  PasswordLoginMethod,
  Platform,
  RootViewModel,
} from 'hydrogen-view-sdk';
import { tileClassWithEdits } from './hydrogen-edits.ts';
import { pageSettings } from './settings.ts';

export interface HydrogenSettings {
  /** Names this user's device in the browser's storage. */
  key: string;
  homeserver: string;
  userId: string;
  password: string;
}

/** A page that frames Hydrogen hears `room` events on its iframe, and sends it `show` events there. */
export interface Show {
  roomId: string;
  /** Put in the composer, unsent. */
  draft?: string;
}

const { key, homeserver, userId, password } = pageSettings<HydrogenSettings>();

let accessToken = '';

class PagePlatform extends Platform {
  constructor() {
    const olm = { wasm: '/olm/olm.wasm', wasmBundle: '/olm/olm.js' };
    const assetPaths = { olm, downloadSandbox: '/hydrogen/download-sandbox.html' };
    super({ container: document.body, assetPaths, config: { defaultHomeServer: homeserver } });
    // Several users share this origin, and each sees only their own session.
    this.sessionInfoStorage = new this.sessionInfoStorage.constructor(`sessions-${key}`);
    const { request } = this;
    this.request = (url: string, options: object): unknown => {
      const isMedia = url.startsWith(`${homeserver}/_matrix/client/v1/media/`);
      return request(url, isMedia ? { ...options, headers: new Map([['Authorization', `Bearer ${accessToken}`]]) } : options);
    };
  }

  /** Hydrogen expects a service worker here, which would add the token to its requests for media. */
  get updateService(): object {
    const updateAuthData = (auth: { accessToken?: string }): void => {
      accessToken = auth.accessToken ?? accessToken;
    };
    return { updateAuthData, checkForUpdate(): void {} };
  }
}

/** A reload keeps the device, and with it the keys to what was said. */
async function sessionOn(platform: PagePlatform): Promise<string> {
  const [known] = await platform.sessionInfoStorage.getAll();
  if (known) return known.id;
  const client = new Client(platform);
  await client.startWithLogin(new PasswordLoginMethod({ homeserver, username: userId, password }));
  if (client.loadError) throw client.loadError;
  const { sessionId } = client;
  client.dispose();
  return sessionId;
}

async function type(draft: string): Promise<void> {
  await new Promise(requestAnimationFrame);
  const composer = document.querySelector<HTMLTextAreaElement>('.MessageComposer textarea');
  if (!composer) return type(draft);
  composer.value = draft;
  composer.dispatchEvent(new Event('input'));
  composer.focus();
}

async function start(): Promise<void> {
  const platform = new PagePlatform();
  await platform.init();
  const sessionId = await sessionOn(platform);
  const navigation = createNavigation();
  platform.setNavigation(navigation);
  const urlRouter = createRouter({ navigation, history: platform.history });
  urlRouter.attach();
  const show = (roomId: string | null): void => {
    const room = roomId ? [navigation.segment('room', roomId)] : [];
    navigation.applyPath(navigation.pathFrom([navigation.segment('session', sessionId), ...room]));
  };

  navigation.observe('room').subscribe((detail: unknown) => frameElement?.dispatchEvent(new CustomEvent('room', { detail })));
  frameElement?.addEventListener('show', (event) => {
    const { roomId, draft } = (event as CustomEvent<Show>).detail;
    show(roomId);
    if (draft) void type(draft);
  });
  show(new URLSearchParams(location.search).get('room'));

  const root = new RootViewModel({
    platform,
    urlRouter,
    navigation,
    features: new FeatureSet(0),
    tileClassForEntry: tileClassWithEdits,
  });
  await root.load();
  document.body.replaceChildren();
  platform.createAndMountRootView(root);
  // Hydrogen marks a room read only on entering it, and would count what comes while it is open as unread.
  setInterval(() => document.hidden || root.sessionViewModel?.currentRoomViewModel?.focus?.(), 1000);
}

function say(text: string): void {
  document.body.replaceChildren(Object.assign(document.createElement('p'), { className: 'notice', textContent: text }));
}

// Two tabs on one device would each take keys that the other needs, so a second tab waits for the first to close.
const waiting = setTimeout(say, 1000, 'This chat is open in another tab. Close that one to go on here.');
void navigator.locks.request(key, async () => {
  clearTimeout(waiting);
  await start().catch((error: Error) => say(`Hydrogen could not sign in: ${error.message}`));
  await new Promise(() => {});
});
