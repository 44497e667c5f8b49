import type { Log } from '../../../core/log.ts';
import type { Store } from '../../../store/store.ts';
import type { Stamp } from '../../outbox/stamp.ts';
import type { OnOldCopy } from '../../transport.ts';
import { standingOfDatabase } from '../client/claim.ts';
import { markReplaced, Replaced } from '../client/replaced.ts';
import type { Session } from '../client/session.ts';
import { retireDevice } from '../crypto/retire.ts';

interface Parts {
  api: Pick<Session, 'user' | 'get' | 'put'>;
  store: Store;
  log: Log;
  stamps(): Promise<Stamp[]>;
  onOldCopy: OnOldCopy | undefined;
}

/** Says whether the database was an old copy, whose device is now retired. Throws `Replaced` if it may not run at all. */
export async function retireIfOldCopy({ api, store, log, stamps, onOldCopy }: Parts): Promise<boolean> {
  const standing = await standingOfDatabase(api, store.db, stamps);
  if (standing === 'current') return false;
  if (standing === 'replaced') {
    await markReplaced(store);
    throw new Replaced();
  }
  await store.write(async (tx) => {
    await onOldCopy?.(tx);
    await retireDevice(tx.db);
  });
  log.warn('the database is an old copy, and is treated as a restored backup');
  return true;
}
