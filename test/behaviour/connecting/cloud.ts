import { specOf } from '../../support/world-service.ts';

/** A world with one more app, Cloud, which signs in with OAuth. */
export const WITH_CLOUD = {
  specs: (host) => ({
    cloud: specOf(host, 'cloud', 'files', {
      fields: {},
      headers: [],
      oauth: { authorize_url: `http://${host}/cloud/authorize`, token_url: `http://${host}/cloud/token`, scopes: ['read'] },
    }),
  }),
  config: { apps: { cloud: { client_id: 'bot' } } },
};
