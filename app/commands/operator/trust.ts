import { loadOperatorConfig } from '../../../config/load.ts';
import { hereOrInBot } from '../../operator/database.ts';
import { runTrustOrder, type TrustOrder } from '../../operator/trust.ts';

export async function trust(order: TrustOrder, file: string): Promise<object> {
  const config = await loadOperatorConfig(file, process.env);
  return hereOrInBot({ file, config }, { path: 'trust', body: order }, (store) => runTrustOrder(store, config, order));
}
