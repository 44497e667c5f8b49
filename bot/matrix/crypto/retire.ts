import type { Db } from '../../../store/store.ts';
import { forget, load, save } from '../client/saved.ts';
import { eraseKeys } from './key-store.ts';

/**
 * For a database from a backup or an old copy. Its keys are behind what other devices know of them, and its sync position would bring old
 * requests again. The next start makes a new device, takes the account over, signs the old one out, and takes its first sync as history.
 */
export async function retireDevice(db: Db): Promise<void> {
  const login = await load(db, 'login');
  if (login && !(await load(db, 'retired'))) {
    await save(db, 'retired', { device: login.device, token: login.token ?? (await load(db, 'refreshed'))?.accessToken });
  }
  if (login) await save(db, 'login', { user: login.user, device: login.device });
  await eraseKeys(db);
  await forget(db, 'sync');
  await forget(db, 'hosted_since');
  await save(db, 'restored', {});
  await save(db, 'pins_behind', true);
  for (const table of ['account_claim', 'matrix_rooms', 'matrix_inbox', 'matrix_locked'] as const)
    await db.deleteFrom(table).execute();
}
