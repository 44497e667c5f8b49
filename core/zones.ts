import { IANAZone } from 'luxon';

/** ICU keeps the name that a zone first had, where the IANA database and the people who live there have moved on. */
const RENAMED: Record<string, string> = {
  'Africa/Asmera': 'Africa/Asmara',
  'America/Coral_Harbour': 'America/Atikokan',
  'America/Godthab': 'America/Nuuk',
  'Asia/Calcutta': 'Asia/Kolkata',
  'Asia/Katmandu': 'Asia/Kathmandu',
  'Asia/Rangoon': 'Asia/Yangon',
  'Asia/Saigon': 'Asia/Ho_Chi_Minh',
  'Atlantic/Faeroe': 'Atlantic/Faroe',
  'Europe/Kiev': 'Europe/Kyiv',
  'Pacific/Enderbury': 'Pacific/Kanton',
  'Pacific/Ponape': 'Pacific/Pohnpei',
  'Pacific/Truk': 'Pacific/Chuuk',
};

const currentName = (zone: string): string => RENAMED[zone] ?? zone;

let zones: string[] | undefined;

export function allZones(): readonly string[] {
  zones ??= Intl.supportedValuesOf('timeZone').map(currentName);
  return zones;
}

/** The zone's own spelling, for a name in any case or a bare city such as "new york" or "São Paulo". */
export function zoneNamed(name: string): string | undefined {
  const typed = name.trim().normalize('NFD').replace(/\p{M}/gu, '').replace(/\s+/g, '_').toLowerCase();
  const fits = (zone: string): boolean => `/${zone}`.toLowerCase().endsWith(`/${typed}`);
  const listed = allZones().find(fits) ?? Object.keys(RENAMED).find(fits);
  if (listed) return currentName(listed);
  // Abbreviations are left out: "IST" and "CST" each name several zones.
  if (!/^(utc|gmt)$|\//.test(typed) || !IANAZone.isValidZone(typed)) return undefined;
  return currentName(new Intl.DateTimeFormat('en', { timeZone: typed }).resolvedOptions().timeZone);
}
