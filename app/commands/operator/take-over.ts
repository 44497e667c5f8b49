import { isReplaced } from '../../../bot/matrix/client/replaced.ts';
import { loadOperatorConfig } from '../../../config/load.ts';
import { Refusal } from '../../../core/refusal.ts';
import { closePast } from '../../operator/close-past.ts';
import { requireDatabase, withStoppedBot } from '../../operator/database.ts';

/** Lets an installation that was replaced start again. The other one has gone on meanwhile, so this one is an old copy. */
export async function takeOver({ config: file }: { config: string }): Promise<object> {
  const config = await loadOperatorConfig(file, process.env);
  requireDatabase(config);
  return withStoppedBot(config, async (store) => {
    if (!(await isReplaced(store.db)))
      throw new Refusal('invalid', 'This installation has not been told that it was replaced. Run "connect-bot start".');
    const closed = await store.write((tx) => closePast(tx, config));
    return {
      ...closed,
      next: 'With a matrix.password, run "connect-bot start". With a token, first "connect-bot init --relogin".',
    };
  });
}
