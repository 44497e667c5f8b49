import { sizeLabel } from '../../../core/files.ts';
import { counted } from '../../../core/text/plain.ts';
import type { Counts } from '../../operator/counts.ts';
import { ok, skip, type Verdict, warn } from './finding.ts';

const UNKNOWN = 'It needs the database, upgraded to this version.';

export function checkRules(counts: Counts | undefined): Verdict {
  if (!counts) return skip(UNKNOWN);
  const { rules, pausedRules, lateRules } = counts;
  if (lateRules === 0) return ok(`Owners have ${counted(rules, 'rule')}, with ${pausedRules} paused. None is late.`);
  return warn(
    `Of ${counted(rules, 'rule')}, ${lateRules} should have run more than five minutes ago.`,
    'Check that a process with the worker role is running, and look in its log for a service that does not answer.',
  );
}

export function checkFiles(counts: Counts | undefined): Verdict {
  if (!counts) return skip(UNKNOWN);
  return ok(
    counts.fileBytes > 0 ? `Requests and rules hold ${sizeLabel(counts.fileBytes)} in the database.` : 'The database holds none.',
  );
}
