import { bootIdOf, isReady } from '../../api/node.js';
import { JOINING_MS, STALE_READY_MS } from './availability.js';
import { patienceMs } from './drain.js';
import type { NodeFacts, StartFacts, StatusFacts } from './facts.js';
import { MIGRATION_OVERTIME_MS } from './migrations.js';
import { lockExpiresAt } from './outage.js';
import { DEFAULT_POLICY, type Policy } from './policy.js';
import { soaksEndAt } from './stages/hold.js';
import { timeOf } from './time.js';
import { uptimeEndsAt } from './uptime.js';
import { MARKS_TIMEOUT_MS } from './work/advance.js';
import { STALE_POD_STATUS_MS } from './work/after-order.js';
import { BUSY_PATIENCE_MS } from './work/busy-host.js';
import { READY_LAPSES_MS } from './work/drill.js';
import { DRILL_START_MS, rebootAllowanceMs } from './work/escalation.js';
import { disarmedAt, LEASE_RESERVE_MS } from './work/maintenance.js';

// When a decision can change with time alone. A time too many costs one needless look; a missing one stalls a node.

function firstAfter(now: number, times: readonly number[]): number {
  return times.reduce((first, time) => (time > now ? Math.min(first, time) : first), Infinity);
}

/** When the policy's window next opens or closes. */
export function windowChangesAt(policy: Policy | undefined, now: number): number {
  const period = policy?.calendar?.periodAt(now);
  return period ? firstAfter(now, [period.start, period.end]) : Infinity;
}

function joiningEndsAt({ node, status }: NodeFacts): number {
  return status.seenReady || isReady(node) ? Infinity : timeOf(node.metadata.creationTimestamp, JOINING_MS);
}

/** For `availabilityOf`. */
export function availabilityChangesAt(facts: NodeFacts, now: number): number {
  const { node, spec, status, policy, remediations, foreignLease } = facts;
  const fences = remediations.flatMap(({ status }) => status?.fencing ?? []);
  return firstAfter(now, [
    joiningEndsAt(facts),
    timeOf(spec.unlockedAt),
    timeOf(status.returnedAt, policy?.ms.lockReleaseDelay),
    timeOf(foreignLease?.until),
    ...fences.filter(({ bootId }) => bootId === bootIdOf(node)).map(({ fencedAt }) => timeOf(fencedAt, STALE_READY_MS)),
  ]);
}

/** For `obstacles` and `mayStart`. */
export function obstaclesChangeAt(facts: StartFacts, now: number): number {
  const { status, policy, foreignLease, kuredLocks } = facts;
  return firstAfter(now, [
    ...soaksEndAt(facts, now),
    windowChangesAt(policy, now),
    timeOf(status.backOff?.until),
    timeOf(foreignLease?.until),
    ...kuredLocks.map(({ until }) => until),
  ]);
}

function workDeadlines(facts: StatusFacts): number[] {
  const {
    status: { work, downSince },
    workPolicy,
    effectProblem,
    pods,
    watchdogsSince,
  } = facts;
  if (!work) return [];
  const policy = workPolicy ?? DEFAULT_POLICY;
  const deletions = pods.map(({ metadata }) => timeOf(metadata.deletionTimestamp));
  return [
    timeOf(work.deadline),
    timeOf(work.drainDeadline),
    timeOf(work.drainDeadline, MIGRATION_OVERTIME_MS),
    timeOf(work.volumeDeadline),
    timeOf(work.leaseUntil),
    work.maintenance ? timeOf(work.leaseUntil, -LEASE_RESERVE_MS) : Infinity,
    work.maintenance && (!work.claimed || work.handedBackAt) ? disarmedAt(work, watchdogsSince) : Infinity,
    ...(work.drill ? [timeOf(work.orderedAt, DRILL_START_MS), timeOf(work.drill.verdict?.at, READY_LAPSES_MS)] : []),
    timeOf(work.busySince, BUSY_PATIENCE_MS),
    timeOf(work.backAt, STALE_POD_STATUS_MS),
    timeOf(work.stableSince, policy.ms.stableFor),
    timeOf(downSince, rebootAllowanceMs(policy)),
    effectProblem === undefined ? Infinity : timeOf(work.stepSince, MARKS_TIMEOUT_MS),
    ...deletions.flatMap((time) => [time, time + patienceMs(policy, { work })]),
  ];
}

/** For `nextStatus`, and for the marks and the Lease that a status calls for. A quiet node has none but `maxUptime`. */
export function statusChangesAt(facts: StatusFacts, now: number): number {
  const { spec, status } = facts;
  const isQuiet = status.dueSince === undefined && !status.work;
  return firstAfter(now, [
    joiningEndsAt(facts),
    timeOf(spec.unlockedAt),
    timeOf(spec.holdUntil),
    timeOf(status.deadline?.at),
    uptimeEndsAt(facts),
    lockExpiresAt(facts, status.downSince),
    isQuiet ? Infinity : obstaclesChangeAt(facts, now),
    ...workDeadlines(facts),
  ]);
}
