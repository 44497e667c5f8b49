import {
  ClientWidgetApi,
  type IOpenIDUpdate,
  OpenIDRequestState,
  type SimpleObservable,
  Widget,
  WidgetDriver,
} from 'matrix-widget-api';
import { pageSettings } from './settings.ts';

export interface WidgetHostSettings {
  homeserver: string;
  userId: string;
  accessToken: string;
  /** `widgetId` and `parentUrl` are added to it, as Element adds them. */
  widgetUrl: string;
  openId: 'allow' | 'block';
}

const { homeserver, userId, accessToken, widgetUrl, openId } = pageSettings<WidgetHostSettings>();

/** Grants no capability: the widget learns who is looking, and nothing of the room. */
class Driver extends WidgetDriver {
  override async askOpenID(observer: SimpleObservable<IOpenIDUpdate>): Promise<void> {
    if (openId === 'block') return observer.update({ state: OpenIDRequestState.Blocked });
    const response = await fetch(`${homeserver}/_matrix/client/v3/user/${encodeURIComponent(userId)}/openid/request_token`, {
      method: 'POST',
      headers: { authorization: `Bearer ${accessToken}` },
      body: '{}',
    });
    observer.update(
      response.ok ? { state: OpenIDRequestState.Allowed, token: await response.json() } : { state: OpenIDRequestState.Blocked },
    );
  }
}

const id = 'connect-bot-panel';
const url = new URL(widgetUrl);
url.searchParams.set('widgetId', id);
url.searchParams.set('parentUrl', location.origin);

const frame = document.createElement('iframe');
frame.title = 'Widget';
frame.allow = 'clipboard-write';
frame.sandbox.value = 'allow-forms allow-popups allow-popups-to-escape-sandbox allow-same-origin allow-scripts';
frame.src = url.href;
document.body.append(frame);
new ClientWidgetApi(
  new Widget({ id, type: 'm.custom', url: url.href, creatorUserId: userId, waitForIframeLoad: true }),
  frame,
  new Driver(),
);
