import { splitTool } from '../../../catalog/names.ts';
import { appNamed, unknownApp } from '../app-names.ts';
import { runRequest } from '../request.ts';
import type { Turn } from '../turn.ts';
import { usage } from './command.ts';
import type { Intent } from './reading/intent.ts';

export async function call(turn: Turn, { args }: Intent): Promise<void> {
  // A composer may have escaped the name's underscores, and a phone may have ended it with a full stop.
  const named = args.replace(/^\S+/, (word) => word.replace(/\\(?=_)|\.$/g, ''));
  const [, tool = '', rest = ''] = /^`?([a-z][a-z\d-]*_\w+)`?(?:\s+([\s\S]*))?$/i.exec(named) ?? [];
  const { connection: app, operation } = splitTool(tool);
  if (!operation) throw usage('!call TOOL, then JSON or key=value pairs', '!call gitea_repo_search q=notes');
  const name = await appNamed(turn.context, turn.context.store.db, turn.workspace.id, app);
  if (!name) throw unknownApp(turn.context, app);
  await runRequest(turn, { kind: 'call', app: name, operation: operation.toLowerCase(), args: rest }, []);
}
