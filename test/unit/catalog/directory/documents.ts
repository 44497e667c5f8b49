const info = { title: 'Tides API', version: '2.1', 'x-providerName': 'tides.io', 'x-apisguru-categories': ['open_data'] };
const responses = { 200: { description: 'Fine' } };

/** A made-up API as APIs.guru would keep it. */
export const SWAGGER = {
  swagger: '2.0',
  schemes: ['https', 'http'],
  host: 'api.tides.io',
  basePath: '/v2/',
  info,
  securityDefinitions: { key: { type: 'apiKey', in: 'header', name: 'X-Key' } },
  security: [{ key: [] }],
  paths: {
    '/ports/{port}': {
      get: {
        operationId: 'getPort',
        summary: 'Show a port',
        parameters: [
          { name: 'port', in: 'path', required: true, type: 'string' },
          { name: 'days', in: 'query', type: 'integer' },
        ],
        responses,
      },
    },
    '/alerts': { post: { parameters: [{ name: 'port', in: 'formData', type: 'string' }], responses } },
  },
};

/** The same API as the package has it, converted. */
export function converted(change: object = {}): any {
  return structuredClone({
    openapi: '3.0.0',
    info,
    security: [{ key: [] }],
    paths: {
      '/ports/{port}': {
        get: {
          operationId: 'getPort',
          summary: 'Show a port',
          parameters: [
            { name: 'port', in: 'path', required: true, schema: { type: 'string' } },
            { name: 'days', in: 'query', schema: { type: 'integer' } },
          ],
          responses,
        },
      },
      '/alerts': {
        post: {
          requestBody: {
            content: { 'application/x-www-form-urlencoded': { schema: { properties: { port: { type: 'string' } } } } },
          },
          responses,
        },
      },
    },
    servers: [{ url: 'https://api.tides.io/v2' }, { url: 'http://api.tides.io/v2' }],
    components: { securitySchemes: { key: { type: 'apiKey', in: 'header', name: 'X-Key' } } },
    ...change,
  });
}

export function securedBy(securitySchemes: object, security: object[] = []) {
  return converted({ components: { securitySchemes }, security });
}

export const OAUTH = {
  type: 'oauth2',
  flows: { authorizationCode: { authorizationUrl: 'https://tides.io/authorize', tokenUrl: 'https://tides.io/token' } },
};
