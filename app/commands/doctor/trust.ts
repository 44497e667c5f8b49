import type { Config } from '../../../config/load.ts';
import type { OwnerTrust } from '../../operator/trust.ts';
import { ok, skip, type Verdict, warn } from './finding.ts';

const MOST_NAMED = 5;

function named(owners: readonly OwnerTrust[]): string {
  const names = owners.slice(0, MOST_NAMED).map(({ owner }) => owner);
  return names.join(', ') + (owners.length > MOST_NAMED ? ` and ${owners.length - MOST_NAMED} more` : '');
}

export function checkTrust(config: Config, owners: readonly OwnerTrust[] | undefined): Verdict {
  if (config.matrix.appservice) {
    return warn(
      "An application service cannot check devices, so anyone with an owner's Matrix password can act as them.",
      'To close that, run the bot with a login of its own.',
    );
  }
  if (!owners) return skip('It needs the database, upgraded to this version.');
  const reset = owners.filter(({ changed }) => changed);
  if (reset.length > 0) {
    return warn(
      `The Matrix identity of ${named(reset)} has been reset.`,
      'Ask them, outside Matrix, whether they did that. If so, run "connect-bot trust accept OWNER CODE".',
    );
  }
  const exposed = owners.filter(({ protection }) => protection !== 'on');
  if (exposed.length > 0) {
    return warn(
      `The devices of ${named(exposed)} are not checked, so anyone with their Matrix password can act as them.`,
      'Have them verify a device in their Matrix client, and send "!trust on" from it in an encrypted DM.',
    );
  }
  return ok(owners.length > 0 ? 'Only verified devices speak for each owner.' : 'No owner has written to the bot yet.');
}
