import { Refusal } from '../../core/refusal.ts';
import { own } from '../json.ts';
import { linearPattern } from '../requests/pattern.ts';
import { checkAppHost, normalHost, SLOT, secretUrlsOf, slotsOf, splitUrl } from './address.ts';
import { instanceIn, specAt, usualInstance } from './instance.ts';
import type { Field, Spec } from './spec.ts';

type Fields = Readonly<Record<string, string>>;

const LONGEST_VALUE = 2000;

/** Fills each `{field}` that `fields` has, and leaves the others, such as secrets. What it puts in is never filled again. */
export function fillPlain(format: string, fields: Fields): string {
  return format.replace(SLOT, (slot, name: string) => own(fields, name) ?? slot);
}

/** The hosts that an account's secrets may go to. One that names an empty optional field is left out. */
export function hostsOf(spec: Spec, fields: Fields): string[] {
  const known = specAt(spec, fields).hosts.filter((host) => slotsOf(host).every((name) => own(fields, name)));
  return [...new Set(known.flatMap((host) => normalHost(fillPlain(host, fields)) ?? []))];
}

/** An instance may be left out wherever the app has a usual one. */
export function isOptional(spec: Spec, field: Field): boolean {
  return field.instance ? usualInstance(spec) !== undefined : field.optional;
}

/**
 * The plain fields of an account, from what its owner typed. Empty optional fields and anything that is no plain field are left out.
 * Pass `appDomains` too: only now is it known where a host with a field in it leads.
 */
export function checkPlainFields(
  spec: Spec,
  values: Readonly<Record<string, unknown>>,
  appDomains: readonly string[] = [],
): Record<string, string> {
  const addresses = secretUrlsOf(spec).map(([, url]) => splitUrl(url));
  const hosts = [...spec.hosts, ...addresses.map(({ host }) => host)];
  const fields: Record<string, string> = {};
  for (const [name, field] of Object.entries(spec.fields)) {
    if (field.secret) continue;
    const typed = own(values, name) ?? '';
    if (typeof typed !== 'string') throw wrong(field, 'must be text');
    let value = typed.trim();
    if (!value && isOptional(spec, field)) continue;
    if (!value) throw wrong(field, 'is needed');
    if (value.length > LONGEST_VALUE) throw wrong(field, `has more than ${LONGEST_VALUE} characters`);
    if (/\p{Cc}/u.test(value)) throw wrong(field, 'must be one line of text');
    if (field.instance) {
      value = instanceIn(spec, value, field.label);
      checkAppHost(splitUrl(value).host, appDomains, () => field.label);
    }
    const slot = `{${name}}`;
    for (const host of hosts.filter((format) => format.includes(slot))) value = partOfHost(value, host, slot, field);
    if (addresses.some(({ path }) => path.includes(slot)) && !/^(?!\.\.?$)[\w.~-]+$/.test(value)) {
      throw wrong(field, 'is part of an address, so it may hold only letters, digits, dots, dashes and underscores');
    }
    if (field.pattern && !linearPattern(field.pattern)?.test(value)) throw wrong(field, `must match ${field.pattern}`);
    fields[name] = value;
  }
  for (const format of hosts.filter((host) => slotsOf(host).length > 0 && slotsOf(host).every((name) => own(fields, name)))) {
    const labels = slotsOf(format)
      .map((name) => spec.fields[name]?.label)
      .join(' and ');
    const host = normalHost(fillPlain(format, fields));
    if (!host) throw new Refusal('invalid', `${labels} must make a host name out of ${format}.`);
    checkAppHost(host, appDomains, () => labels);
  }
  return fields;
}

/** People paste the whole address where one word of it is asked for: `https://acme.myshopify.com/` gives `acme`. */
function partOfHost(value: string, format: string, slot: string, field: Field): string {
  const pasted = value
    .toLowerCase()
    .replace(/^https:\/\//, '')
    .replace(/\/$/, '');
  if (format === slot) {
    const host = /[{}]/.test(pasted) ? undefined : normalHost(pasted);
    if (!host) throw wrong(field, 'must be a host name such as app.example.org, with no path');
    return host;
  }
  const [before = '', after = ''] = format.split(slot);
  const whole = pasted.startsWith(before) && pasted.endsWith(after) && `${before}${after}`.includes('.') && pasted.includes('.');
  const word = whole ? pasted.slice(before.length, pasted.length - after.length) : pasted;
  if (!/^[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?$/.test(word)) {
    throw wrong(field, `is one word of the address ${format}, so it may hold only letters, digits and dashes`);
  }
  return word;
}

function wrong(field: Field, message: string): Refusal {
  return new Refusal('invalid', `${field.label} ${message}.`);
}
