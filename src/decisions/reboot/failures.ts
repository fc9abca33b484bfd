import type { HistoryEntry } from '../../api/node-reboot.js';
import type { RebootPolicy, RebootPolicyStatus } from '../../api/reboot-policy.js';
import { RESUME_ANNOTATION } from '../../api/reboot-vocabulary.js';
import { toTimestamp } from '../../utils/timestamp.js';
import { MEMBER_DELETED } from './deleted-node.js';

const MAX_FAILURES_KEPT = 100;

/** It is kept on the policy, so that it outlives the Nodes that failed. */
export type Tally = Pick<RebootPolicyStatus, 'failures' | 'haltedAt' | 'handledResume'>;

function judged(tally: Tally, maxFailures: number, now: number): Tally {
  const isTooMany = maxFailures > 0 && (tally.failures?.length ?? 0) >= maxFailures;
  return { ...tally, haltedAt: tally.haltedAt ?? (isTooMany ? toTimestamp(now) : undefined) };
}

/** The stored tally, after a resume or a change of `maxFailures` that is not on record yet. */
export function currentTally({ metadata, status }: RebootPolicy, maxFailures: number, now: number): Tally {
  const { failures, haltedAt, handledResume } = status ?? {};
  const resume = metadata.annotations?.[RESUME_ANNOTATION];
  if (resume === undefined || resume === handledResume) {
    return judged({ failures, haltedAt, handledResume }, maxFailures, now);
  }
  return { failures: undefined, haltedAt: undefined, handledResume: resume };
}

/** Counting the same entry twice changes nothing. */
export function withOutcome(tally: Tally, node: string, entry: HistoryEntry, maxFailures: number): Tally {
  const { outcome, reason, finishedAt: at } = entry;
  // A repair or a drill says nothing about the update, whichever way it ends.
  if (entry.repair ?? entry.drill) return tally;
  // Only a clean reboot shows that the update is sound: not a late return, and not a restarted service.
  if (reason === 'Rebooted' && tally.haltedAt === undefined) return { ...tally, failures: undefined };
  const maintenance = entry.type === 'Maintenance' || undefined;
  // An updater that uses maintenance can break a fleet too, so its failures count. A success clears only such failures.
  if (reason === 'Maintained' && tally.haltedAt === undefined) {
    const failures = tally.failures?.filter((failure) => !failure.maintenance);
    return { ...tally, failures: failures?.length ? failures : undefined };
  }
  return withFailure(tally, { id: entry.id, node, reason, at, maintenance }, outcome === 'Failed', maxFailures);
}

function withFailure(
  tally: Tally,
  failure: NonNullable<Tally['failures']>[number],
  hasFailed: boolean,
  maxFailures: number,
): Tally {
  const { reason, at } = failure;
  const id = failure.id.replace(/-failed$/, '');
  const haltsAtOnce = reason === MEMBER_DELETED.reason;
  const others = tally.failures?.filter((other) => other.id !== id) ?? [];
  const isCounted = others.length < (tally.failures?.length ?? 0);
  if (!hasFailed || (isCounted && !haltsAtOnce)) return tally;
  const failures = [...others, { ...failure, id }].slice(-MAX_FAILURES_KEPT);
  return judged({ ...tally, failures }, haltsAtOnce ? Math.min(1, maxFailures) : maxFailures, Date.parse(at));
}
