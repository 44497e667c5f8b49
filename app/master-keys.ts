import { existsSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Account, credentialOf } from '../connections/accounts/accounts.ts';
import { SECOND } from '../core/clock.ts';
import { Refusal } from '../core/refusal.ts';
import { ensureKeyFile, readMasterKeys } from '../egress/keys/key-file.ts';
import type { Egress } from '../egress/protocol.ts';
import { lockName } from '../store/lock.ts';
import type { Db, Store } from '../store/store.ts';

// A bot whose egress lacks a master key would tell owners that their services have signed them out. It refuses to start instead.

type Sealed = Pick<Account, 'id' | 'workspace' | 'credential'>;

const IF_LOST = 'If the key is lost for good, start once with --keys-lost, and the owners connect those apps again.';
/** One account that does not open may be damaged. So many that do not are under a key that is missing. */
const ACCOUNTS_TRIED = 5;

/** For the egress that the bot starts itself. Makes the key file, unless that would hide the loss of one. */
export async function checkKeyFile(store: Store, file: string, keysLost: boolean): Promise<void> {
  const idsInFile = async (): Promise<string[]> => (existsSync(file) ? [...(await readMasterKeys(file)).byId.keys()] : []);
  const held = await idsInFile();
  const unopened = [...(await accountsByKey(store.db))].flatMap(([key, accounts]) => (held.includes(key) ? [] : accounts));
  if (store.postgres && !keysLost) await refuseIfOthersDiffer(store.db, file, held);
  const problem = held.length > 0 ? `${file} lacks` : `There is no ${file}, which held`;
  await signOutOrRefuse(store, unopened, problem, keysLost);
  await ensureKeyFile(file);
  if (!store.postgres) return;
  const ids = await idsInFile();
  await store.write(async (tx) => {
    await lockName(tx, 'master keys');
    // Once more, since two processes may start together.
    if (!keysLost) await refuseIfOthersDiffer(tx.db, file, ids);
    await tx.db.deleteFrom('master_keys').execute();
    await tx.db
      .insertInto('master_keys')
      .values(ids.map((id) => ({ id })))
      .execute();
  });
}

/** For an egress that runs alone, and may not be up yet. Resolves once it has answered, or `signal` aborts. */
export async function checkRemoteKeys(store: Store, egress: Egress, keysLost: boolean, signal: AbortSignal): Promise<void> {
  const unopened: Sealed[] = [];
  for (const accounts of (await accountsByKey(store.db)).values()) {
    let opens = await opensAny(egress, accounts);
    while (opens === undefined && !signal.aborted) {
      await sleep(SECOND, undefined, { ref: false });
      opens = await opensAny(egress, accounts);
    }
    if (opens === false) unopened.push(...accounts);
  }
  if (!signal.aborted) await signOutOrRefuse(store, unopened, 'The key file of the egress at egress.url lacks', keysLost);
}

/** `undefined` if the egress cannot say now. */
async function opensAny(egress: Egress, accounts: readonly Sealed[]): Promise<boolean | undefined> {
  for (const account of accounts.slice(0, ACCOUNTS_TRIED)) {
    try {
      await egress.reseal({ workspace: account.workspace, credential: credentialOf(account) });
      return true;
    } catch (error) {
      if (!(error instanceof Refusal && error.code === 'sealed')) return undefined;
    }
  }
  return false;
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

async function signOutOrRefuse(store: Store, accounts: readonly Sealed[], problem: string, keysLost: boolean): Promise<void> {
  if (accounts.length === 0) return;
  if (!keysLost) {
    const count = `${accounts.length} connected account${accounts.length === 1 ? '' : 's'}`;
    throw new Refusal('unavailable', `${problem} the master key of ${count}. Put the right file back. ${IF_LOST}`);
  }
  await store.write(async ({ db }) => {
    for (const { id, credential } of accounts) {
      await db
        .updateTable('accounts')
        .set({ status: 'signed_out' })
        .where('id', '=', id)
        .where('credential', '=', credential)
        .execute();
    }
  });
}
