import type { Catalog } from '../catalog/catalog.ts';
import type { Limits } from '../core/limits.ts';
import type { Log } from '../core/log.ts';
import type { People } from '../core/people.ts';
import type { Egress } from '../egress/protocol.ts';
import type { CacheFile } from '../store/cache-file.ts';
import type { Store } from '../store/store.ts';
import type { Caller, CallResult } from './gate/call.ts';

/** The settings and I/O that this folder is given. */
export interface Parts {
  store: Store;
  /** Without one, nothing that is cached survives a restart. */
  cacheFile?: CacheFile;
  log: Log;
  catalog: Catalog;
  egress: Egress;
  people: People;
  limits: Limits;
  appDomains: string[];
  /** An origin, with no slash at the end. */
  publicUrl: string;
  /** The ids of the operator's OAuth clients, by the section under `apps` that holds them. */
  clientIds: Record<string, string>;
  agentWatch?(): AgentWatch;
}

/** Follows the callers that have no request, since any of them may be an outside agent. It is told before they are. */
export interface AgentWatch {
  /** `app` is the connection that was called, if one was. */
  onResult(caller: Caller, result: CallResult, app?: string): Promise<void>;
  /** The caller learns that these are connected, and nothing of their accounts. */
  onAppsShown(caller: Caller, apps: readonly string[]): Promise<void>;
  /** The ids of the open tasks that a call may be for. `named` is the one that the agent says it is for; if that was given up, this throws. */
  openTasks(caller: Caller, named?: string): Promise<string[]>;
}
