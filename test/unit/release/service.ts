import { keyOf, startService } from '../../support/world-service.ts';

export const SERVICE_NAME = 'service.test';
export const SERVICE_HOST = `${SERVICE_NAME}:8080`;
export const OAUTH_CLIENT = { client_id: 'the-bot', client_secret: 'the-secret-of-the-bot' };
export const CODE = 'the-code-of-ada';

/** The account that each grant signs in to, and its refresh token. Every fixture holds the first of these. */
const GRANTS = new Map([
  [CODE, { access_token: keyOf('ada-signed-in'), refresh_token: 'first-refresh-token' }],
  ['first-refresh-token', { access_token: keyOf('ada-refreshed'), refresh_token: 'second-refresh-token' }],
]);

/** The service of the other tests, with a token endpoint. */
export async function startFixtureService() {
  const service = await startService();
  service.intercept = ({ path, body }) => {
    if (!path.endsWith('/token')) return undefined;
    const { client_secret, code, refresh_token } = Object.fromEntries(new URLSearchParams(body));
    const tokens = client_secret === OAUTH_CLIENT.client_secret && GRANTS.get(code ?? refresh_token);
    if (!tokens) return { status: 400, json: { error: 'invalid_grant' } };
    return { json: { ...tokens, token_type: 'Bearer', expires_in: 3600 } };
  };
  return Object.assign(service, { port: new URL(`http://${service.host}`).port });
}
