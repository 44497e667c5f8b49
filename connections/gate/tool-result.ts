import type { ToolResult } from '../../actions/calls.ts';
import { md } from '../../core/text/markdown.ts';
import type { CallResult } from './call.ts';

/** What an action hears of a call. */
export function toolResultOf(result: CallResult): ToolResult {
  if (result.kind === 'needs_app') return { kind: 'needs_apps', apps: [result.app], reconnect: result.reconnect };
  if (result.kind !== 'failed') return result;
  const { code, message, status } = result;
  const cause = code === 'denied' || code === 'declined' || code === 'unasked' ? code : undefined;
  return { kind: 'failed', markdown: md`${message}`, cause, status };
}
