// WebDAV's answer about several resources (RFC 4918, 13).
import { DOMParser, type Element, onErrorStopParsing } from '@xmldom/xmldom';
import * as z from 'zod';
import { yielder } from '../../../core/concurrency/yielding.ts';
import type { Run } from '../../run.ts';

export const NAMESPACES = 'xmlns:d="DAV:" xmlns:c="urn:ietf:params:xml:ns:caldav"';
export const textShape = z.object({ text: z.string().default('') });

const SLICE = 32 * 1024;
/** Tags and attributes. An event has some 15 of them. */
const MOST_NODES = 300_000;
const MOST_IN_A_RESPONSE = 50_000;
const ROOT = /^.*?<((?:[\w.-]{1,40}:)?multistatus)(?:\s[^<>]*)?>/s;

export interface Resource {
  href: string;
  /** Those that it has, by their local names. */
  properties: Map<string, Element>;
}

export const within = (element: Element | undefined, name: string): Element[] =>
  Array.from(element?.getElementsByTagNameNS('*', name) ?? []);
export const textIn = (element: Element | undefined): string => element?.textContent?.trim() ?? '';

/** An address counts from the one that was asked, which is only a path while it is on the account's own server. */
export function resolved(href: string, asked: string): string {
  const own = 'own.invalid';
  const url = URL.parse(href, URL.parse(asked, `https://${own}/`)?.href);
  return !url ? href : url.host === own ? url.pathname : url.href;
}

/** A long answer is parsed a few resources at a time, and other work goes on in between. */
export async function resourcesIn(run: Run, xml: string, asked: string): Promise<Resource[]> {
  const pause = yielder();
  const resources: Resource[] = [];
  for (const slice of slicesOf(run, xml)) {
    resources.push(...resourcesOf(run, rootOf(slice), asked));
    await pause();
  }
  return resources;
}

/** Whole documents, each with the root's own tags around some of its responses. */
function* slicesOf(run: Run, xml: string): Generator<string> {
  const tooLarge = (): never => run.fail('That calendar server’s answer is too large for me to read. Ask about fewer days.');
  const root = xml.length > SLICE ? ROOT.exec(xml.slice(0, SLICE)) : null;
  const signs = /<!\[CDATA\[|<!--|<\/(?:[\w.-]{1,40}:)?response\s{0,40}>|[<&=]/g;
  let [from, inSlice, inAll] = [0, 0, 0];
  const head = (): string => (from > 0 ? (root?.[0] ?? '') : '');
  for (let sign = signs.exec(xml)?.[0]; sign; sign = signs.exec(xml)?.[0]) {
    // An escape takes time and no memory.
    if (sign !== '&' && ++inAll > MOST_NODES) tooLarge();
    if (++inSlice > MOST_IN_A_RESPONSE) tooLarge();
    if (sign.startsWith('<!')) signs.lastIndex = xml.indexOf(sign === '<!--' ? '-->' : ']]>', signs.lastIndex) + 1 || xml.length;
    if (!root || !sign.startsWith('</') || signs.lastIndex - from < SLICE) continue;
    yield `${head()}${xml.slice(from, signs.lastIndex)}</${root[1]}>`;
    [from, inSlice] = [signs.lastIndex, 0];
  }
  yield head() + xml.slice(from);
}

function resourcesOf(run: Run, root: Element | null, asked: string): Resource[] {
  if (root?.localName !== 'multistatus')
    run.fail(
      'That server does not answer as CalDAV does. Connect it again with the CalDAV address from your calendar’s settings.',
    );
  return within(root, 'response').map((response) => {
    const found = within(response, 'propstat').filter((each) => / 200\b/.test(textIn(within(each, 'status').at(-1))));
    const elements = found.flatMap((each) => Array.from(within(each, 'prop')[0]?.childNodes ?? []));
    const properties = new Map(elements.flatMap((node) => (node.localName ? [[node.localName, node as Element] as const] : [])));
    return { href: resolved(textIn(within(response, 'href')[0]), asked), properties };
  });
}

function rootOf(xml: string): Element | null {
  try {
    // XML 1.1's further line ends would break an event's lines in two.
    const normalizeLineEndings = (text: string): string => text.replace(/\r\n?/g, '\n');
    return new DOMParser({ onError: onErrorStopParsing, normalizeLineEndings }).parseFromString(xml, 'text/xml').documentElement;
  } catch {
    return null;
  }
}
