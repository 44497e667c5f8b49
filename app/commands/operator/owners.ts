import { loadOperatorConfig } from '../../../config/load.ts';
import { pruneCache } from '../../../connections/toolsets/cache.ts';
import { Refusal } from '../../../core/refusal.ts';
import { CacheFile } from '../../../store/cache-file.ts';
import { hereOrInBot } from '../../operator/database.ts';
import { runTrustOrder, type TrustOrder } from '../../operator/trust.ts';
import { listWorkspaces, WORKSPACE_ORDERS } from '../../operator/workspaces.ts';
import { logger } from '../../process/logger.ts';

type Order = keyof typeof WORKSPACE_ORDERS;

export async function trust(order: TrustOrder, file: string): Promise<object> {
  const config = await loadOperatorConfig(file, process.env);
  return hereOrInBot({ file, config }, { path: 'trust', body: order }, (store) => runTrustOrder(store, config, order));
}

export async function list({ config: file }: { config: string }): Promise<object> {
  const config = await loadOperatorConfig(file, process.env);
  return hereOrInBot({ file, config }, { path: 'workspaces' }, (store) => listWorkspaces(store, config));
}

export async function run(
  order: Order,
  owner: string,
  { config: file, yes }: { config: string; yes?: boolean },
): Promise<object> {
  if (order !== 'export' && !yes) {
    throw new Refusal('invalid', `This deletes the accounts and tokens of ${owner} for good. To go on, add --yes.`);
  }
  const config = await loadOperatorConfig(file, process.env);
  const remote = { path: `workspaces/${order}`, body: { owner } };
  return hereOrInBot({ file, config }, remote, async (store) => {
    const result = await WORKSPACE_ORDERS[order](store, config, owner);
    // There may be no running bot to do this.
    if (order !== 'export') await pruneCache(store, new CacheFile(config.data_dir, logger('bot', 'error')));
    return result;
  });
}
