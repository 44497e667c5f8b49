import { loadConfig } from '../../../config/load.ts';
import { EgressClient } from '../../../egress/client.ts';
import type { Store } from '../../../store/store.ts';
import { type Sealed, unopenedByEgress, unopenedByFile } from '../../egress/master-keys.ts';
import { requireDatabase, withStoppedBot } from '../../operator/database.ts';

/** Lets the bot start without a master key that is gone, by signing out the accounts that were sealed under it. */
export async function keysLost({ config: file }: { config: string }): Promise<object> {
  const config = await loadConfig(file, process.env);
  const { url, token, key_file } = config.egress;
  requireDatabase(config);
  return withStoppedBot(config, async (store) => {
    const accounts = url && token ? await askEgress(store, { url, token }) : await unopenedByFile(store.db, key_file);
    await store.write(async ({ db }) => {
      for (const { id } of accounts)
        await db.updateTable('accounts').set({ status: 'signed_out' }).where('id', '=', id).execute();
      await db.deleteFrom('master_keys').execute();
    });
    return { signed_out: accounts.length };
  });
}

async function askEgress(store: Store, address: { url: string; token: string }): Promise<Sealed[]> {
  const egress = new EgressClient(address);
  return unopenedByEgress(store.db, egress).finally(() => egress.close());
}
