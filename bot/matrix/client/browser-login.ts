import { Homeserver, MatrixStop } from './homeserver.ts';
import type { Tokens } from './tokens.ts';

// Client-server API, "SSO client login". Matrix Authentication Service offers it too.

/** The page that ends, once somebody has signed in, at `back` with a `loginToken`. */
export function signInPage(homeserver: string, back: string): string {
  return `${homeserver}/_matrix/client/v3/login/sso/redirect?${new URLSearchParams({ redirectUrl: back })}`;
}

/** A browser is often signed in as its owner already, so a login to any account but `user` is undone at once. */
export async function redeem(homeserver: string, user: string, loginToken: string): Promise<Tokens> {
  const server = new Homeserver(homeserver);
  const body = { type: 'm.login.token', token: loginToken, refresh_token: true, initial_device_display_name: 'connect-bot' };
  type Answer = { user_id: string; access_token: string; refresh_token?: string };
  const login = await server.request<Answer>(undefined, 'POST', '/login', { body });
  if (login.user_id === user) return { accessToken: login.access_token, refreshToken: login.refresh_token };
  await server.request(login.access_token, 'POST', '/logout', { body: {} });
  throw new MatrixStop(
    `The browser signed in as ${login.user_id}, not ${user}. The bot needs an account of its own: try again in a private window.`,
  );
}
