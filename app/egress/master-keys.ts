import { existsSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Account, credentialOf } from '../../connections/accounts/accounts.ts';
import { SECOND } from '../../core/clock.ts';
import { ifRefused, Refusal } from '../../core/refusal.ts';
import { ensureKeyFile, readMasterKeys } from '../../egress/keys/key-file.ts';
import type { Egress } from '../../egress/protocol.ts';
import { lockName } from '../../store/lock.ts';
import type { Db, Store } from '../../store/store.ts';

// A bot whose egress lacks a master key would tell owners that their services have signed them out. It refuses to start instead.

export type Sealed = Pick<Account, 'id' | 'workspace' | 'credential'>;

const IF_LOST = 'If the key is lost for good, run "connect-bot keys-lost", and the owners connect those apps again.';
/** One account that does not open may be damaged. So many that do not are under a key that is missing. */
const ACCOUNTS_TRIED = 5;

/** For the egress that the bot starts itself. Makes the key file, unless that would hide the loss of one. */
export async function checkKeyFile(store: Store, file: string): Promise<void> {
  if (store.postgres) await refuseIfOthersDiffer(store.db, file, await idsIn(file));
  refuseIfAny(await unopenedByFile(store.db, file), existsSync(file) ? `${file} lacks` : `There is no ${file}, which held`);
  await ensureKeyFile(file);
  if (!store.postgres) return;
  const ids = await idsIn(file);
  await store.write(async (tx) => {
    await lockName(tx, 'master keys');
    // Once more, since two processes may start together.
    await refuseIfOthersDiffer(tx.db, file, ids);
    await tx.db.deleteFrom('master_keys').execute();
    await tx.db
      .insertInto('master_keys')
      .values(ids.map((id) => ({ id })))
      .execute();
  });
}

/** For an egress that runs alone, and may not be up yet. Resolves once it has answered, or `signal` aborts. */
export async function checkRemoteKeys(db: Db, egress: Egress, signal: AbortSignal): Promise<void> {
  while (!signal.aborted) {
    const unopened = await unopenedByEgress(db, egress).catch(() => undefined);
    if (unopened) return refuseIfAny(unopened, 'The key file of the egress at egress.url lacks');
    await sleep(SECOND, undefined, { ref: false });
  }
}

/** The accounts in use whose master key is not in the file. */
export async function unopenedByFile(db: Db, file: string): Promise<Sealed[]> {
  const held = await idsIn(file);
  return [...(await accountsByKey(db))].flatMap(([key, accounts]) => (held.includes(key) ? [] : accounts));
}

/** The accounts in use whose master key the egress lacks. Throws if it cannot say. */
export async function unopenedByEgress(db: Db, egress: Egress): Promise<Sealed[]> {
  const unopened: Sealed[][] = [];
  for (const accounts of (await accountsByKey(db)).values()) if (!(await opensAny(egress, accounts))) unopened.push(accounts);
  return unopened.flat();
}

async function opensAny(egress: Egress, accounts: readonly Sealed[]): Promise<boolean> {
  for (const account of accounts.slice(0, ACCOUNTS_TRIED)) {
    const order = { workspace: account.workspace, credential: credentialOf(account) };
    if (await egress.reseal(order).catch(ifRefused('sealed'))) return true;
  }
  return false;
}

async function idsIn(file: string): Promise<string[]> {
  return existsSync(file) ? [...(await readMasterKeys(file)).byId.keys()] : [];
}

async function accountsByKey(db: Db): Promise<Map<string, Sealed[]>> {
  const byKey = new Map<string, Sealed[]>();
  const active = db.selectFrom('accounts').select(['id', 'workspace', 'credential']).where('status', '=', 'active');
  for (const account of await active.execute()) {
    const { key } = credentialOf(account);
    if (!byKey.has(key)) byKey.set(key, []);
    byKey.get(key)?.push(account);
  }
  return byKey;
}

async function refuseIfOthersDiffer(db: Db, file: string, held: readonly string[]): Promise<void> {
  const recorded = await db.selectFrom('master_keys').select('id').execute();
  if (recorded.length === 0 || recorded.some(({ id }) => held.includes(id))) return;
  throw new Refusal(
    'invalid',
    `This database is used with a master key that is not in ${file}. Processes that share a database need one egress: run "connect-bot egress", and give each of them egress.url. If this is the only process, put its key file back. ${IF_LOST}`,
  );
}

function refuseIfAny({ length }: readonly Sealed[], problem: string): void {
  if (length === 0) return;
  const accounts = `${length} connected account${length === 1 ? '' : 's'}`;
  throw new Refusal('unavailable', `${problem} the master key of ${accounts}. Put the right file back. ${IF_LOST}`);
}
