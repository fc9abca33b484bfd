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
  const id = entry.id.replace(/-failed$/, '');
  const haltsAtOnce = reason === MEMBER_DELETED.reason;
  const others = tally.failures?.filter((failure) => failure.id !== id) ?? [];
  const isCounted = others.length < (tally.failures?.length ?? 0);
  if (outcome !== 'Failed' || (isCounted && !haltsAtOnce)) return tally;
  const failures = [...others, { id, node, reason, at }].slice(-MAX_FAILURES_KEPT);
  return judged({ ...tally, failures }, haltsAtOnce ? Math.min(1, maxFailures) : maxFailures, Date.parse(at));
}
