import type { Db } from '../../store/store.ts';
import type { Connection } from './connections.ts';

export type Archived = Connection & { archived_at: number };

/** The last to be archived first. */
export async function listArchived(db: Db, workspace: string): Promise<Archived[]> {
  const archived = db
    .selectFrom('connections')
    .selectAll()
    .where('workspace', '=', workspace)
    .where('archived_at', 'is not', null);
  return (await archived.orderBy('archived_at', 'desc').execute()) as Archived[];
}
