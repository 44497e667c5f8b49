// WebDAV's answer about several resources (RFC 4918, 13).
import { DOMParser, type Element, onErrorStopParsing } from '@xmldom/xmldom';
import * as z from 'zod';
import type { Run } from '../../run.ts';

export const NAMESPACES = 'xmlns:d="DAV:" xmlns:c="urn:ietf:params:xml:ns:caldav"';
export const textShape = z.object({ text: z.string().default('') });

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

export function resourcesIn(run: Run, xml: string, asked: string): Resource[] {
  const root = rootOf(xml);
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
