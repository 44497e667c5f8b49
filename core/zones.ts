import { IANAZone } from 'luxon';

/** The zone's own spelling, for a name in any case or a bare city such as "new york". */
export function zoneNamed(name: string): string | undefined {
  const typed = name.trim().replaceAll(' ', '_').toLowerCase();
  const listed = Intl.supportedValuesOf('timeZone').find((zone) => `/${zone}`.toLowerCase().endsWith(`/${typed}`));
  // Abbreviations are left out: "IST" and "CST" each name several zones.
  if (listed || !/^(utc|gmt)$|\//.test(typed) || !IANAZone.isValidZone(typed)) return listed;
  return new Intl.DateTimeFormat('en', { timeZone: typed }).resolvedOptions().timeZone;
}
