import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import type { Contents } from '../catalog/documents/compiled.ts';
import type { Toolset } from '../catalog/operation.ts';
import { splitUrl } from '../catalog/spec/address.ts';
import { readSpec } from '../catalog/spec/read.ts';
import { toolsetOf } from '../catalog/toolset.ts';
import { DEFAULT_LIMITS as limits } from '../core/limits.ts';

/** A document from the folder that API_CORPUS names, where each is gzipped. */
export function corpusFile(name: string): Buffer {
  if (!process.env.API_CORPUS) throw new Error('Set API_CORPUS to the folder of API documents: see docs/specs.md.');
  return gunzipSync(readFileSync(join(process.env.API_CORPUS, `${name}.gz`)));
}

/** The document's tools under a spec with a bearer key, which lists every host that the document names. Nothing is ever sent. */
export function toolsOf(document: Contents): Toolset {
  const spec = readSpec(
    `label: Service
hosts: [api.service.example]
fields: {key: {label: Key, secret: true}}
headers: [{name: Authorization, format: "Bearer {key}"}]
graphql: {url: /graphql}`,
    { limits, appDomains: [] },
  );
  const servers = new Set(document.operations.flatMap((operation) => (operation.kind === 'http' ? operation.servers : [])));
  const hosts = Array.from(
    servers,
    ({ url, defaults }) => splitUrl(url.replace(/\{([^}]*)\}/g, (_, name) => defaults[name] ?? 'x')).host,
  );
  return toolsetOf(
    { ...spec, hosts: [...spec.hosts, ...new Set(hosts.filter(Boolean).map((host) => host.replace(/:80$/, '')))] },
    limits,
    document,
  );
}
