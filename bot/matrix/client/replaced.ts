import type { Db, Store } from '../../../store/store.ts';
import { MatrixStop } from './homeserver.ts';

export class Replaced extends MatrixStop {
  constructor() {
    super(
      'Another installation has taken over this Matrix account, as after a restore, so this one stays stopped. ' +
        'To go back to this one, stop the other and run "connect-bot take-over" here.',
    );
  }
}

export async function isReplaced(db: Db): Promise<boolean> {
  return (await db.selectFrom('account_claim').select('replaced').executeTakeFirst())?.replaced === 1;
}

export async function markReplaced(store: Store): Promise<void> {
  await store.write(({ db }) => db.updateTable('account_claim').set({ replaced: 1 }).execute());
}
