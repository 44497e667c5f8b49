import { isIP } from 'node:net';
import { checkName, slugOf } from '../../catalog/names.ts';
import { readSpec } from '../../catalog/spec/read.ts';
import { Refusal } from '../../core/refusal.ts';
import type { Db } from '../../store/store.ts';
import { liveConnections } from '../accounts/connections.ts';
import { checkNameFree } from '../builtin-tools/connections.ts';
import type { Connections } from '../connections.ts';
import type { LinkApp } from '../sign-in/links.ts';

const COMMON_LABEL = /^(mcp|www|api|app|connection|tool|composio|station)$/;

export function startsWithUrl(text: string): boolean {
  return /^[<`"']?https?:\/\//i.test(text);
}

/** A user name, a query or a fragment. */
export function mayHoldSecret(text: string): boolean {
  return /^\S*[?#]|^[^\s/]*\/+[^\s/]*@/.test(text);
}

/** The app for "URL" or "URL NAME", as an owner types it. It has no `spec` if that server is a connection already. */
export async function appAt(connections: Connections, db: Db, workspace: string, text: string): Promise<LinkApp> {
  const [first = '', ...rest] = text.split(/\s+/);
  const url = serverUrl(first.replace(/^[<`"']|[>`"',.]+$/g, ''));
  const given = rest.join(' ').replace(/^as /i, '');
  const wanted = given ? slugOf(given) : undefined;
  const live = await liveConnections(db, workspace);
  const same = live.find((each) => connections.specs.tryOf(each)?.mcp?.url === url.href && (wanted ?? each.name) === each.name);
  if (same) return { name: same.name };

  const taken = (name: string): boolean => Boolean(connections.catalog.get(name) ?? live.find((each) => each.name === name));
  const word = wordOf(url);
  const name = wanted ?? (taken(word) ? slugOf(`${word.slice(0, 27)}-mcp`) : word);
  if (!wanted && taken(name)) throw new Refusal('taken', `The name "${word}" is taken. Add another after the address.`);
  checkName(name);
  await checkNameFree(db, connections.catalog, workspace, name);
  const spec = JSON.stringify({ label: (given || url.host).slice(-80).toWellFormed(), mcp: { url: url.href } });
  readSpec(spec, connections);
  return { name, spec };
}

function serverUrl(typed: string): URL {
  const url = URL.parse(typed);
  if (!url) throw new Refusal('invalid', 'That address does not read. It should look like https://mcp.example.org/mcp.');
  return url;
}

/** `mcp.example.org` gives `example`. */
function wordOf({ hostname }: URL): string {
  const labels = isIP(hostname) ? [] : hostname.split('.').slice(0, -1);
  return slugOf(labels.find((label) => !COMMON_LABEL.test(label)) ?? 'mcp');
}
