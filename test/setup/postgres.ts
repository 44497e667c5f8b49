import { startPostgres } from '../../dev/servers/postgres.ts';
import { Store } from '../../store/store.ts';
import { database } from '../support/database.ts';

// Each suite has a server, and each store a copy of one migrated database.

let server;
database.kind = 'postgres';

beforeAll(async () => {
  server = await startPostgres();
  const template = await server.create();
  await (await Store.open(template)).close();
  database.create = async () => {
    const location = await server.create(template);
    return { location, drop: () => server.drop(location) };
  };
}, 120_000);

afterAll(() => server?.stop());
