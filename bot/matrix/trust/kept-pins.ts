import { randomToken } from '../../../core/ids.ts';
import type { Store } from '../../../store/store.ts';
import type { Intake } from '../../transport.ts';
import { putPinsBack, readPinRecord } from '../../trust/pin-record.ts';
import { ifStatus, path } from '../client/homeserver.ts';
import { forget, load, save } from '../client/saved.ts';
import type { Session } from '../client/session.ts';

type Api = Pick<Session, 'user' | 'get' | 'put'>;

/**
 * Keeps a copy of the owners' pins in the bot's account data. A database that is new or out of date learns from that copy here,
 * before anything is taken in or sent. What is returned brings the copy up to date.
 */
export async function keepPins(api: Api, store: Store, intake: Pick<Intake, 'isOwner'>): Promise<() => Promise<void>> {
  const endpoint = path`/user/${api.user}/account_data/matrix-connect-bot.pins`;
  const held = await load(store.db, 'pins_key');
  const key = held ?? randomToken();
  if (!held || (await load(store.db, 'pins_behind'))) {
    const content = await api.get(endpoint).catch(ifStatus(404));
    await store.write(async (tx) => {
      await putPinsBack(tx, content, key, (user) => intake.isOwner(user));
      await save(tx.db, 'pins_key', key);
      await forget(tx.db, 'pins_behind');
    });
  }
  return async () => void (await api.put(endpoint, await readPinRecord(store.db, key)));
}
