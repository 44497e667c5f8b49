import { isIP } from 'node:net';
import { isPlaceholder, LeftOut, urlOf } from '../../catalog/directory/servers.ts';
import { type JsonObject, listOf, objectOf, textOf } from '../../catalog/json.ts';
import { classifyAddress } from '../../egress/guard/address.ts';

const INTERNAL_NAME = /^[^.]*$|\.(local|localhost|localdomain|internal|intranet|lan|home|corp|test|invalid|arpa)\.?$/;
/** These hosts give a name to the next customer once its owner has left, and some of the documents are years old. */
const REASSIGNED = /\.(herokuapp\.com|azurewebsites\.net)$/;

/** Judges the spelling alone. Where a public name leads is the egress's to check, each time it dials. */
export function isInternal(url: string): boolean {
  const hostname = URL.parse(url.replace(/^(\w+:)?\/\//, 'https://'))?.hostname.replace(/^\[|\]$/g, '');
  if (hostname === undefined) return false;
  return isIP(hostname) ? classifyAddress(hostname) !== 'public' : INTERNAL_NAME.test(hostname);
}

/** An https URL that is the same for every customer. */
export function isUsable(url: string): boolean {
  const parsed = /^https:\/\/[^\s{}@\\]+$/.test(url) ? URL.parse(url) : null;
  return parsed !== null && !isPlaceholder(parsed.hostname) && !REASSIGNED.test(parsed.hostname);
}

/** The first of the document's servers that a key can be sent to. */
export function baseUrlOf({ servers }: JsonObject): string {
  const server = listOf(servers).find((each) => {
    const { url, variables } = objectOf(each);
    const slots = Array.from(textOf(url).matchAll(/\{([^{}]+)\}/g), ([, name = '']) => name);
    const chosen = (name: string): boolean => /^(basePath|version)$/.test(name) || 'enum' in objectOf(objectOf(variables)[name]);
    return isUsable(urlOf(each)) && slots.every(chosen);
  });
  if (!server) throw new LeftOut('no https server that is the vendor’s own, for every customer');
  const { origin, pathname } = new URL(urlOf(server));
  return origin + pathname.replace(/\/+/g, '/').replace(/\/$/, '');
}
