// A process that holds a transport, for tests to kill. What it accepts goes into its database, in the same transaction.
import { sql } from 'kysely';
import { pino } from 'pino';
import { SdkTransport } from '../../../bot/matrix/sdk-transport.ts';
import { systemClock } from '../../../core/clock.ts';
import { Store } from '../../../store/store.ts';

const { file, settings, dieAt } = JSON.parse(process.env.LISTENER!);
const store = await Store.open(file);
await sql`create table if not exists accepted (incoming text)`.execute(store.db);
const transport = new SdkTransport({
  settings,
  store,
  clock: systemClock,
  log: pino({ level: 'silent' }),
  onFatal: (error) => console.error(error),
});
await transport.start({
  isOwner: () => false,
  mask: (content) => content,
  async accept({ db }, incoming) {
    await sql`insert into accepted values (${JSON.stringify(incoming)})`.execute(db);
    if (incoming.kind === 'event' && incoming.content.body === dieAt) process.kill(process.pid, 'SIGKILL');
  },
});
process.on('message', async ([method, ...args]: [string, ...unknown[]]) => {
  if (method === 'accepted') process.send!((await sql`select incoming from accepted order by rowid`.execute(store.db)).rows);
  else process.send!({ result: await (transport as any)[method](...args) });
  if (method === 'stop') process.disconnect();
});
process.send!(transport.deviceId);
