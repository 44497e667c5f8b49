import type { Undo } from '../../../actions/calls.ts';
import type { Memory } from '../../../actions/memory.ts';
import type { Means } from '../../../actions/perform-choice.ts';
import type { Stop } from '../../../actions/stop.ts';
import type { Moment } from '../../../actions/time/span.ts';
import type { RuleCalls } from '../../../connections/rules/calls.ts';
import type { Rule } from '../../../connections/rules/rule.ts';
import type { Workspace } from '../../../connections/workspaces.ts';
import type { FileRef } from '../../../core/files.ts';

/** One run of a rule, as its work sees it. */
export interface Occasion {
  rule: Rule;
  workspace: Workspace;
  due: number;
  now: number;
  /** Words about time count from `moment`, or else from now. */
  means(moment?: Moment): Means;
  calls: Pick<RuleCalls, 'isPrivate' | 'tools' | 'arePublic'>;
}

export interface News {
  markdown: string;
  files?: FileRef[];
  memory?: Memory;
  private?: boolean;
  /** It says by itself what it is about, so the rule's title is left out. */
  headed?: boolean;
}

/** What a run came to. */
export type Result =
  | {
      kind: 'ran';
      /** With none, the run leaves no task and no message. */
      news?: News;
      change?: Partial<Pick<Rule, 'watched' | 'work' | 'title'>>;
      /** It runs again then, if its schedule has nothing sooner, and even if that is over. */
      again?: number;
      isLast?: boolean;
      undo?: Undo;
    }
  /** A write for later that is too late to be made unasked. */
  | { kind: 'overdue' }
  | Stop;
