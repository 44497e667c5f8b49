import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Hono } from 'hono';
import { closePast } from '../../../../app/operator/close-past.ts';
import { type Closers, serve } from '../../../../app/process/serve.ts';
import { appserviceTransport } from '../../../../bot/matrix/bot-sdk/appservice.ts';
import { HOUR } from '../../../../core/clock.ts';
import { freePort } from '../../../../dev/servers/machine.ts';
import { Store } from '../../../../store/store.ts';
import { until } from '../../../support/bot-process.ts';
import { ManualClock } from '../../../support/world-clock.ts';

const [user, token, host] = ['@assistant:test', 'a-token-of-this-test', '127.0.0.1'];
const log: any = { debug() {}, info() {}, warn() {}, error() {} };
const closers: Closers = [];
afterAll(async () => {
  for (const close of closers.reverse()) await close();
});

// The homeserver's clock is two hours behind the bot's, the same, or two hours ahead.
test.each([-2 * HOUR, 0, 2 * HOUR])(
  'an application service takes the backlog as history after a restore only (%i)',
  async (skew) => {
    const [clock, folder, port] = [new ManualClock(), mkdtempSync(join(tmpdir(), 'appservice-')), await freePort()];
    const store = await Store.open(':memory:', clock);
    closers.push(() => store.close().then(() => rmSync(folder, { recursive: true })));
    const registration = join(folder, 'registration.yaml');
    writeFileSync(registration, JSON.stringify({ id: 'bot', as_token: token, hs_token: token }));
    const homeserver = new Hono().all('*', (c) =>
      c.json({ user_id: user, joined_rooms: [] }, 200, { date: new Date(clock.now() + skew).toUTCString() }),
    );
    await serve(homeserver, { host, port }, closers);

    /** Starts an hour after `name` was said, is offered that and a new message, and gives those that were taken. */
    async function startsAfter(name: string) {
      const said = (id) => {
        const message = { type: 'm.room.message', sender: '@ada:test', content: { msgtype: 'm.text', body: 'make a widget' } };
        return { ...message, room_id: '!dm:test', event_id: id, origin_server_ts: clock.now() + skew + 999 };
      };
      const backlog = said(`$${name}`);
      clock.jump(HOUR);
      const listen = { host, port: await freePort() };
      const settings = { homeserver: `http://${host}:${port}`, user, appservice: { registration, listen } };
      const transport = (await appserviceTransport(settings, store, log))!;
      const taken: string[] = [];
      try {
        await transport.start({
          isOwner: () => false,
          mask: (content) => content,
          accept: async (_, { id }: any) => void taken.push(id),
        });
        await fetch(`http://${host}:${listen.port}/_matrix/app/v1/transactions/${name}`, {
          method: 'PUT',
          headers: { authorization: `Bearer ${token}` },
          body: JSON.stringify({ events: [backlog, said(`$after-${name}`)] }),
        });
        await until('the new message', () => taken.includes(`$after-${name}`));
      } finally {
        await transport.stop();
      }
      return taken;
    }

    expect(await startsAfter('first')).toEqual(['$first', '$after-first']);
    await store.write((tx) => closePast(tx, { owners: [], team: [], collaborators: [] }, tx.now));
    expect(await startsAfter('restore')).toEqual(['$after-restore']);
    expect(await startsAfter('stop')).toEqual(['$stop', '$after-stop']);
  },
);
