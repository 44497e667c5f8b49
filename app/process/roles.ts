import type { Config } from '../../config/load.ts';
import { Refusal } from '../../core/refusal.ts';

/** `matrix` syncs the device and sends the outbox, `worker` runs jobs, and `web` serves the pages, MCP and the proxy. */
export const ROLES = ['matrix', 'worker', 'web'] as const;
export type Role = (typeof ROLES)[number];

/** `named` holds each `--role` as it was typed, which may be a list. None means all. */
export function rolesOf(named: readonly string[], { database, egress }: Pick<Config, 'database' | 'egress'>): readonly Role[] {
  const words = named.flatMap((list) => list.split(',')).map((word) => word.trim().toLowerCase());
  const unknown = words.find((word) => !ROLES.some((role) => role === word));
  if (unknown !== undefined) throw new Refusal('invalid', `"${unknown}" is not a role. The roles are ${ROLES.join(', ')}.`);
  const roles = ROLES.filter((role) => words.length === 0 || words.includes(role));
  if (roles.length === ROLES.length) return roles;
  if (!database) throw new Refusal('invalid', '--role needs "database: postgres://...", since only one process can use SQLite.');
  if (usesEgress(roles) && !egress.url) {
    throw new Refusal(
      'invalid',
      '--role needs egress.url, so that all processes use one master key. Run "connect-bot egress" with egress.listen and egress.token.',
    );
  }
  return roles;
}

export function usesEgress(roles: readonly Role[]): boolean {
  return roles.includes('worker') || roles.includes('web');
}
