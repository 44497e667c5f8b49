import { Hono } from 'hono';
import { serveOnLoopback } from '../../dev/servers/loopback.ts';

const responses = { 200: { description: 'Done' } };
const operation = (operationId: string, summary: string, more = {}) => ({ operationId, summary, responses, ...more });
const taking = (type: string, schema: object) => ({ requestBody: { required: true, content: { [type]: { schema } } } });
const query = (name: string, type: string) => ({ name, in: 'query', schema: { type } });

const paths = {
  '/me': { get: operation('getMe', 'Who is signed in') },
  '/jars': {
    get: operation('listJars', 'List jars', { parameters: [query('by', 'string'), query('opened', 'boolean')] }),
    post: operation(
      'addJar',
      'Add a jar',
      taking('application/json', { type: 'object', properties: { name: { type: 'string' } } }),
    ),
  },
  '/photo': {
    get: operation('fetchPhoto', 'Fetch the photo'),
    put: operation('storePhoto', 'Store the photo', taking('image/png', { type: 'string', format: 'binary' })),
  },
};

/** A service that no catalog knows, with an API document and one valid key at a time. */
export async function startLarder(key: string) {
  const state = {
    key,
    jars: [{ name: 'pickles' }],
    photo: Buffer.alloc(0),
    /** Every request to the API, whatever its key. */
    requests: [] as string[],
    /** Runs once a jar is added, before the answer. */
    afterAdding: async (): Promise<unknown> => undefined,
  };
  const app = new Hono()
    .get('/openapi.json', (c) =>
      c.json({
        openapi: '3.0.3',
        info: { title: 'Larder', version: '1' },
        servers: [{ url: new URL(c.req.url).origin }],
        components: { securitySchemes: { key: { type: 'apiKey', in: 'header', name: 'Larder-Key' } } },
        security: [{ key: [] }],
        paths,
      }),
    )
    .use(async (c, next) => {
      state.requests.push(`${c.req.method} ${c.req.path}${new URL(c.req.url).search}`);
      const given = c.req.header('larder-key');
      // It repeats the key, as careless services do.
      return given === state.key ? next() : c.json({ message: `No such key: ${given}` }, 401);
    })
    .get('/me', (c) => c.json({ email: 'ada@larder.example' }))
    .get('/jars', (c) => c.json(state.jars.map((jar) => ({ ...jar, read_with: state.key }))))
    .post('/jars', async (c) => {
      const jar = await c.req.json();
      state.jars.push(jar);
      await state.afterAdding();
      return c.json(jar, 201);
    })
    .get('/photo', (c) => c.body(new Uint8Array(state.photo), 200, { 'content-type': 'image/png' }))
    .put('/photo', async (c) => {
      state.photo = Buffer.from(await c.req.arrayBuffer());
      return c.json({ size: state.photo.length });
    });
  return Object.assign(state, await serveOnLoopback(app.fetch));
}
